find_package(GTest REQUIRED)

add_executable(spirv_test ir/verify_test.cpp simplify/elementary_test.cpp)
target_link_libraries(spirv_test PRIVATE whittle_static GTest::gtest_main)
add_test(NAME spirv COMMAND spirv_test)
