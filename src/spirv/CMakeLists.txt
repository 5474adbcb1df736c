# Writes a source that includes the others. That inlines across files as link-time optimization
# would, but once, not for each program and library. It also parses their headers only once.
function(whittle_translation_unit unit)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n"
       OUTPUT_VARIABLE lines)
  string(JOIN "" includes ${lines})
  file(CONFIGURE OUTPUT ${unit} CONTENT "@includes@" @ONLY)
endfunction()

# All that -O and the usual lists of flags run.
file(GLOB optimizer_parts CONFIGURE_DEPENDS grammar/*.cpp ir/*.cpp binary/*.cpp analysis/*.cpp
     simplify/*.cpp transforms/*.cpp transforms/calls/*.cpp transforms/loops/*.cpp
     context.cpp function_runner.cpp pipeline.cpp)
file(GLOB validator_parts CONFIGURE_DEPENDS validate/*.cpp)
file(GLOB lowering_parts CONFIGURE_DEPENDS lowering/*.cpp)
file(GLOB stages_parts CONFIGURE_DEPENDS stages/*.cpp)
file(GLOB rest_parts CONFIGURE_DEPENDS *.cpp interface/*.cpp link/*.cpp prepared/*.cpp)
list(REMOVE_ITEM rest_parts ${optimizer_parts})

# A sanitized build verifies after every step. Unoptimized, that would be most of its time.
if(WHITTLE_SANITIZE)
  set(verifier ir/type_check.cpp ir/verify.cpp)
  list(TRANSFORM verifier PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(REMOVE_ITEM optimizer_parts ${verifier})
  set_source_files_properties(${verifier} PROPERTIES COMPILE_OPTIONS -O1)
endif()

foreach(part IN ITEMS optimizer validator lowering stages rest)
  set(${part}_unit ${CMAKE_CURRENT_BINARY_DIR}/${part}_unit.cpp)
  whittle_translation_unit(${${part}_unit} ${${part}_parts})
  add_library(whittle_${part} OBJECT ${${part}_unit})
endforeach()
if(WHITTLE_SANITIZE)
  target_sources(whittle_optimizer PRIVATE ${verifier})
endif()
add_subdirectory(../training ${PROJECT_BINARY_DIR}/src/training)
