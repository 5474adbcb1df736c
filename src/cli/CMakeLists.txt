file(READ report.html report_page)
file(CONFIGURE OUTPUT report_page.inc CONTENT "R\"page(@report_page@)page\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report.html)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(FILTER sources EXCLUDE REGEX "/(main|no_siblings)\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/(main|siblings|check_result)\\.cpp$")
endif()
add_library(whittle_cli STATIC EXCLUDE_FROM_ALL ${sources})
# Headers take most of the time of each source, so they are compiled as one.
set_target_properties(whittle_cli PROPERTIES UNITY_BUILD ON)
target_compile_definitions(whittle_cli PUBLIC WHITTLE_VERSION="${PROJECT_VERSION}")
target_include_directories(whittle_cli PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(whittle_cli PUBLIC whittle_static whittle_platform)

add_executable(whittle main.cpp)
add_executable(whittle::whittle ALIAS whittle)
set_target_properties(whittle PROPERTIES MACOSX_BUNDLE OFF WIN32_EXECUTABLE OFF)
target_link_libraries(whittle PRIVATE whittle_main whittle_cli)
# A game that is built for a phone or a console wants the library alone.
if(CMAKE_CROSSCOMPILING AND NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(whittle PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Loading shared libraries takes longer than optimizing a usual shader. An including project may
# have options that rule a static program out, such as a sanitizer.
option(WHITTLE_STATIC "Link the program statically, where the system can" ${PROJECT_IS_TOP_LEVEL})
if(WHITTLE_STATIC AND (MINGW OR CMAKE_SYSTEM_NAME STREQUAL "Linux")
   AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  include(CheckLinkerFlag)
  check_linker_flag(CXX -static WHITTLE_CAN_LINK_STATICALLY)
  if(WHITTLE_CAN_LINK_STATICALLY)
    target_link_options(whittle PRIVATE -static LINKER:--gc-sections)
  endif()
endif()
