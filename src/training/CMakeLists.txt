# Profile-guided optimization: instrumented copies of the optimizer and validator run on the shaders
# here, and GCC lays out the real ones by what it counted.
option(WHITTLE_PROFILE_GUIDED "Train the optimizer, given GCC and glslang" ${WHITTLE_EXTRAS})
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

add_executable(whittle-training train.cpp)
set_target_properties(whittle-training PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(whittle-training PRIVATE
  whittle_core whittle_lowering whittle_platform whittle_rest whittle_support -fprofile-generate)
add_custom_command(
  OUTPUT optimizer.gcda validator.gcda
  COMMAND ${CMAKE_COMMAND} -E rm -f optimizer.gcda validator.gcda
  COMMAND whittle-training ${modules}
  DEPENDS whittle-training ${modules}
  VERBATIM)
add_custom_target(whittle_spirv_profile DEPENDS optimizer.gcda validator.gcda)

foreach(part IN ITEMS optimizer validator)
  # GCC names the profile, and the private functions in it, after this base, so both builds share it.
  set(base ${CMAKE_CURRENT_BINARY_DIR}/${part})
  set(instrumented whittle_instrumented_${part})
  add_library(${instrumented} OBJECT ${${part}_unit})
  target_compile_options(${instrumented} PRIVATE -fprofile-generate -dumpbase ${base})
  target_link_libraries(whittle-training PRIVATE ${instrumented})

  add_dependencies(whittle_${part} whittle_spirv_profile)
  set_source_files_properties(${${part}_unit} TARGET_DIRECTORY whittle_${part} PROPERTIES
    OBJECT_DEPENDS ${base}.gcda)
  # With partial training, what the shaders do not reach is still compiled for speed.
  target_compile_options(whittle_${part} PRIVATE
    -fprofile-use -fprofile-partial-training -dumpbase ${base})
  # A compiler cache may respell the paths of sources, which the profile holds.
  set_target_properties(${instrumented} whittle_${part} PROPERTIES CXX_COMPILER_LAUNCHER "")
endforeach()
