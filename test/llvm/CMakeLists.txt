find_package(GTest REQUIRED)

# The one part of the plug-in that needs nothing of LLVM.
add_executable(offsets_test offsets_test.cpp ${PROJECT_SOURCE_DIR}/src/llvm/memory/offsets.cpp)
target_link_libraries(offsets_test PRIVATE whittle_core GTest::gtest_main)
add_test(NAME offsets COMMAND offsets_test)
