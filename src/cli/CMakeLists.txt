find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

file(READ report.html report_page)
file(CONFIGURE OUTPUT report_page.inc CONTENT "R\"page(@report_page@)page\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.html)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(whittle_cli STATIC ${sources})
target_compile_definitions(whittle_cli PUBLIC WHITTLE_VERSION="${PROJECT_VERSION}")
target_include_directories(whittle_cli PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(whittle_cli PUBLIC whittle_api nlohmann_json::nlohmann_json Threads::Threads)

add_executable(whittle main.cpp)
add_executable(whittle::whittle ALIAS whittle)
target_link_libraries(whittle PRIVATE whittle_cli)

# Loading shared libraries takes longer than optimizing a usual shader.
option(WHITTLE_STATIC "Link the whittle program statically" ON)
if(WHITTLE_STATIC AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(whittle PRIVATE -static LINKER:--gc-sections)
endif()

if(TARGET whittle_spirv_tools)
  add_executable(whittle-khronos khronos/main.cpp)
  target_link_libraries(whittle-khronos PRIVATE whittle_support whittle_spirv_tools)
  add_dependencies(whittle whittle-khronos)
endif()
