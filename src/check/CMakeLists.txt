find_path(WHITTLE_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
find_path(WHITTLE_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp11)
if(NOT WHITTLE_VULKAN_INCLUDE_DIR OR NOT WHITTLE_SPIRV_INCLUDE_DIR OR NOT CLI11_FOUND
   OR NOT fmt_FOUND)
  message(STATUS "whittle-check is left out: it needs CLI11, fmt 9, and the Vulkan and SPIR-V headers")
  return()
endif()

# Vulkan is loaded at run time. These two are tried as well as what the system has by then.
find_file(WHITTLE_VULKAN_LOADER libvulkan.so.1 PATH_SUFFIXES lib)
find_file(WHITTLE_LAVAPIPE_MANIFEST lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json
  PATH_SUFFIXES share/vulkan/icd.d NO_CMAKE_SYSTEM_PATH)

add_library(whittle_check STATIC
  block.cpp
  compare.cpp
  comparison.cpp
  descriptors.cpp
  device.cpp
  harness_shaders.cpp
  images.cpp
  inputs.cpp
  interface.cpp
  isolation.cpp
  module.cpp
  module_editor.cpp
  pipelines.cpp
  placement.cpp
  resources.cpp
  runner.cpp
  stage_io.cpp
  stage_matching.cpp
  types.cpp
  undefined_values.cpp
  whole_pipeline.cpp)
# Headers take most of the time of each source, so they are compiled as one.
set_target_properties(whittle_check PROPERTIES UNITY_BUILD ON)
target_include_directories(whittle_check SYSTEM
  PUBLIC ${WHITTLE_VULKAN_INCLUDE_DIR} ${WHITTLE_SPIRV_INCLUDE_DIR})
target_compile_definitions(whittle_check PUBLIC SPV_ENABLE_UTILITY_CODE VK_NO_PROTOTYPES)
set_source_files_properties(device.cpp PROPERTIES COMPILE_DEFINITIONS
  "WHITTLE_VULKAN_LOADER=\"${WHITTLE_VULKAN_LOADER}\";WHITTLE_LAVAPIPE_MANIFEST=\"${WHITTLE_LAVAPIPE_MANIFEST}\"")
target_link_libraries(whittle_check PUBLIC whittle_platform ${CMAKE_DL_LIBS} PRIVATE fmt::fmt-header-only)
# A driver may bring a newer C++ library than the system's, which then must not be loaded already.
target_link_options(whittle_check PUBLIC -static-libstdc++ -static-libgcc)

add_executable(whittle-check main.cpp options.cpp)
target_link_libraries(whittle-check PRIVATE whittle_check CLI11::CLI11)
