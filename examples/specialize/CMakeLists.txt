cmake_minimum_required(VERSION 3.25)
project(specialize_example LANGUAGES CXX)

set(WHITTLE_GIT_URL "" CACHE STRING "Build whittle from this repository, not from a package")
if(WHITTLE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(whittle GIT_REPOSITORY ${WHITTLE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(whittle)
else()
  find_package(whittle 0.1 REQUIRED)
endif()
find_package(Vulkan REQUIRED)
find_program(GLSLANG glslang REQUIRED)

# At build time: all that does not depend on the constants.
set(compiled ${CMAKE_CURRENT_BINARY_DIR}/blur.spv)
add_custom_command(OUTPUT ${compiled}
  COMMAND ${GLSLANG} -V --quiet ${CMAKE_CURRENT_SOURCE_DIR}/blur.comp -o ${compiled}
  DEPENDS blur.comp
  VERBATIM)
whittle_optimize_shaders(shaders SHADERS ${compiled} BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  OUTPUT_DIRECTORY optimized)

# At run time: the rest, for each pipeline.
add_executable(specialize main.cpp)
target_compile_features(specialize PRIVATE cxx_std_20)
target_link_libraries(specialize PRIVATE whittle::library Vulkan::Vulkan)
