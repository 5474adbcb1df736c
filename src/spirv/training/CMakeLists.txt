# Profile-guided optimization: an instrumented copy of the optimizer runs on the shaders here, and
# GCC lays out the real one by what it counted.
option(WHITTLE_PROFILE_GUIDED "Train the optimizer, given GCC and glslang" ${PROJECT_IS_TOP_LEVEL})
find_program(WHITTLE_GLSLANG glslang)
if(NOT (WHITTLE_PROFILE_GUIDED AND WHITTLE_GLSLANG AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
        AND CMAKE_BUILD_TYPE STREQUAL "Release") OR CMAKE_CROSSCOMPILING OR CMAKE_UNITY_BUILD)
  return()
endif()

file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.vert *.frag *.comp)
foreach(shader IN LISTS shaders)
  add_custom_command(
    OUTPUT ${shader}.spv
    COMMAND ${WHITTLE_GLSLANG} --quiet -V ${CMAKE_CURRENT_SOURCE_DIR}/${shader} -o ${shader}.spv
    DEPENDS ${shader}
    VERBATIM)
endforeach()
list(TRANSFORM shaders APPEND .spv OUTPUT_VARIABLE modules)

# GCC names the profile, and the private functions in it, after this base, so both builds share it.
set(base ${CMAKE_CURRENT_BINARY_DIR}/optimizer)
add_library(whittle_instrumented OBJECT ${optimizer_unit})
target_compile_options(whittle_instrumented PRIVATE -fprofile-generate -dumpbase ${base})
target_link_libraries(whittle_instrumented PUBLIC whittle_spirv_headers)
add_executable(whittle-training train.cpp)
set_target_properties(whittle-training PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(whittle-training PRIVATE whittle_instrumented whittle_spirv_rest
                      -fprofile-generate)

add_custom_command(
  OUTPUT ${base}.gcda
  COMMAND ${CMAKE_COMMAND} -E rm -f ${base}.gcda
  COMMAND whittle-training ${modules}
  DEPENDS whittle-training ${modules}
  VERBATIM)
add_custom_target(whittle_spirv_profile DEPENDS ${base}.gcda)
add_dependencies(whittle_optimizer whittle_spirv_profile)
set_source_files_properties(${optimizer_unit} TARGET_DIRECTORY whittle_optimizer PROPERTIES
  OBJECT_DEPENDS ${base}.gcda)
# With partial training, what the shaders do not reach is still compiled for speed.
target_compile_options(whittle_optimizer PRIVATE
  -fprofile-use -fprofile-partial-training -dumpbase ${base})
# A compiler cache may respell the paths of sources, which the profile holds.
set_target_properties(whittle_instrumented whittle_optimizer PROPERTIES CXX_COMPILER_LAUNCHER "")
