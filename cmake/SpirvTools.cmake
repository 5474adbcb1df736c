# The target whittle_spirv_tools: Khronos's validator and assembler as a shared library, if found.
find_path(WHITTLE_SPIRV_TOOLS_INCLUDE_DIR spirv-tools/optimizer.hpp)
find_library(WHITTLE_SPIRV_TOOLS_LIBRARY libSPIRV-Tools.so)
if(NOT WHITTLE_SPIRV_TOOLS_INCLUDE_DIR OR NOT WHITTLE_SPIRV_TOOLS_LIBRARY)
  message(STATUS "libSPIRV-Tools.so was not found: --validate, .spvasm files and the "
                 "replacement for libSPIRV-Tools-opt.so are left out")
  return()
endif()
add_library(whittle_spirv_tools SHARED IMPORTED)
set_target_properties(whittle_spirv_tools PROPERTIES
  IMPORTED_LOCATION ${WHITTLE_SPIRV_TOOLS_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${WHITTLE_SPIRV_TOOLS_INCLUDE_DIR})
