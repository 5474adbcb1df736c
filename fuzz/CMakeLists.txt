function(add_fuzzer name)
  add_executable(fuzz-${name} ${name}.cpp)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
endfunction()

add_library(validated_run STATIC validated_run.cpp)
target_link_libraries(validated_run PUBLIC whittle_static whittle_spirv_tools)

add_fuzzer(sil whittle_sil)
add_fuzzer(spirv validated_run)
add_fuzzer(flags validated_run whittle_cli)

find_program(WHITTLE_GLSLANG glslang REQUIRED)
add_custom_command(OUTPUT flags_shader.inc
  COMMAND ${WHITTLE_GLSLANG} --quiet --target-env vulkan1.1 -x -o flags_shader.inc
          ${CMAKE_CURRENT_SOURCE_DIR}/flags_shader.frag
  DEPENDS flags_shader.frag
  VERBATIM)
add_custom_target(flags_shader DEPENDS flags_shader.inc)
add_dependencies(fuzz-flags flags_shader)
target_include_directories(fuzz-flags PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
