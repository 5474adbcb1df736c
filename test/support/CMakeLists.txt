find_package(GTest REQUIRED)

add_executable(support_test support_test.cpp)
target_link_libraries(support_test PRIVATE whittle_support GTest::gtest_main)
add_test(NAME support COMMAND support_test)
