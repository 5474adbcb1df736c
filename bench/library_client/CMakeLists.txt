if(TARGET whittle_compat)
  add_executable(library-client client.cpp)
  # Any library of this name will do: the benchmark preloads the one that it measures.
  target_link_libraries(library-client PRIVATE whittle_platform whittle_compat whittle_spirv_tools)
  add_executable(validator-client validator_client.cpp)
  target_link_libraries(validator-client PRIVATE whittle::library whittle_spirv_tools whittle_platform)
endif()
