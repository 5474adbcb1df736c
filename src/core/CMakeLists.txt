add_library(whittle_core STATIC
  branch_refiner.cpp
  dominators.cpp
  flow_program.cpp
  graph.cpp
  liveness.cpp
  loops.cpp
  phi_congruence.cpp
  ssa_builder.cpp
  value_samples.cpp
  value_sets.cpp
  wide_integers.cpp)
target_link_libraries(whittle_core PUBLIC whittle_support)
