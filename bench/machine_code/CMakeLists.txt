if(TARGET whittle_check)
  add_executable(machine-code-statistics statistics.cpp)
  target_link_libraries(machine-code-statistics PRIVATE whittle_check)
endif()
