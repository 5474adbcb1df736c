cmake_minimum_required(VERSION 3.25)
project(whittle VERSION 0.1.0 LANGUAGES CXX)

option(WHITTLE_TESTS "Build the unit tests" ${PROJECT_IS_TOP_LEVEL})
option(WHITTLE_SANITIZE "Build with sanitizers, and the fuzz targets too; needs Clang" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

if(WHITTLE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
    -D_GLIBCXX_ASSERTIONS -DWHITTLE_VERIFY_ALWAYS)
  # GCC 12's own std::stable_sort calls a function that it marks deprecated.
  add_compile_options(-Wno-deprecated-declarations)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Boost 1.81 REQUIRED)
include(cmake/SpirvTools.cmake)
include(cmake/WhittleOptimizeShaders.cmake)

add_subdirectory(src/support)
add_subdirectory(src/core)
add_subdirectory(src/spirv)
add_subdirectory(src/api)
add_subdirectory(src/cli)

# A project that fetches whittle for its shaders builds only the above.
if(PROJECT_IS_TOP_LEVEL)
  find_package(fmt 9 REQUIRED)
  add_subdirectory(src/sil)
  add_subdirectory(src/llvm)
  add_subdirectory(src/check)
  add_subdirectory(src/compat)
  add_subdirectory(bench/library_client)
  add_subdirectory(bench/machine_code)
  add_subdirectory(packaging)
endif()

if(WHITTLE_SANITIZE)
  add_subdirectory(fuzz)
endif()

if(WHITTLE_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

if(CMAKE_UNITY_BUILD)
  include(cmake/BatchByFolder.cmake)
  whittle_batch_by_folder(${PROJECT_SOURCE_DIR})
endif()
