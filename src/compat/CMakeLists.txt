if(NOT TARGET whittle_spirv_tools)
  return()
endif()

add_library(whittle_compat SHARED c_functions.cpp factories.cpp optimizer.cpp run_options.cpp)
set_target_properties(whittle_compat PROPERTIES
  OUTPUT_NAME SPIRV-Tools-opt
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/compat
  CXX_VISIBILITY_PRESET default)
target_link_libraries(whittle_compat PRIVATE whittle_static whittle_spirv_tools)
target_link_options(whittle_compat PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
