add_library(whittle_core_objects OBJECT
  branch_refiner.cpp
  dominators.cpp
  flow_program.cpp
  graph.cpp
  known_bits.cpp
  liveness.cpp
  loops.cpp
  phi_congruence.cpp
  ssa_builder.cpp
  value_samples.cpp
  value_sets.cpp)

add_library(whittle_core STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:whittle_core_objects>)

# Only LLVM has integers of more than 64 bits, so only it needs Boost for them.
if(WHITTLE_EXTRAS AND Boost_FOUND)
  target_sources(whittle_core PRIVATE wide_integers.cpp)
  target_link_libraries(whittle_core PUBLIC Boost::headers)
endif()
