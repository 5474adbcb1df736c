if(NOT (Boost_FOUND AND CLI11_FOUND AND fmt_FOUND AND nlohmann_json_FOUND))
  message(STATUS "whittle-sil is left out: it needs Boost 1.81, CLI11, fmt 9 and nlohmann_json")
  return()
endif()

file(GLOB_RECURSE sil_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sil_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(whittle_sil STATIC ${sil_sources})
target_link_libraries(whittle_sil PUBLIC whittle_core whittle_platform fmt::fmt
                      PRIVATE nlohmann_json::nlohmann_json)

# Its headers take most of the time of each source, so it is built in batches.
set_target_properties(whittle_sil PROPERTIES UNITY_BUILD ON)

add_executable(whittle-sil main.cpp)
target_link_libraries(whittle-sil PRIVATE whittle_sil CLI11::CLI11)

file(GLOB whittle_diff_sources CONFIGURE_DEPENDS autodiff/WhittleDiff/*)
add_custom_command(OUTPUT whittle_diff_source.h
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=whittle_diff_source.h -P ${CMAKE_CURRENT_SOURCE_DIR}/autodiff/embed.cmake
  DEPENDS autodiff/embed.cmake ${whittle_diff_sources})
target_sources(whittle_sil PRIVATE whittle_diff_source.h)
set_property(SOURCE autodiff/library.cpp PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
