find_package(GTest REQUIRED)

add_executable(core_test graph_analyses_test.cpp known_bits_test.cpp ssa_test.cpp value_sets_test.cpp)
target_link_libraries(core_test PRIVATE whittle_core GTest::gtest_main)
set_target_properties(core_test PROPERTIES UNITY_BUILD ON)
add_test(NAME core COMMAND core_test)
