add_subdirectory(compat)
add_subdirectory(core)
add_subdirectory(llvm)
add_subdirectory(spirv)
add_subdirectory(support)

# Programs that the sanitize preset does not build. This target tells clang-tidy how to read them.
if(WHITTLE_SANITIZE)
  add_library(only_linted OBJECT EXCLUDE_FROM_ALL
    ${PROJECT_SOURCE_DIR}/examples/specialize/main.cpp
    ${PROJECT_SOURCE_DIR}/src/training/train.cpp)
  target_include_directories(only_linted SYSTEM PRIVATE ${WHITTLE_VULKAN_INCLUDE_DIR})
  target_link_libraries(only_linted PRIVATE whittle::library)
endif()
