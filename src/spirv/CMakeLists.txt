find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_path(SPIRV_HEADERS_DIR spirv/unified1/spirv.core.grammar.json REQUIRED)

set(gen ${PROJECT_SOURCE_DIR}/gen)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(tables ${CMAKE_CURRENT_SOURCE_DIR}/grammar)
set(effects ${tables}/effects.txt)
set(rules ${CMAKE_CURRENT_SOURCE_DIR}/simplify/rules.txt)
file(GLOB generators CONFIGURE_DEPENDS ${gen}/*.py)
add_custom_command(
  OUTPUT ${generated}/tables.stamp
  BYPRODUCTS ${generated}/opcodes.inc ${generated}/tables.inc ${generated}/enumerants.inc
             ${generated}/operand_kinds.inc ${generated}/forms.inc ${generated}/rule_names.inc
  COMMAND Python3::Interpreter -B -m gen.grammar ${SPIRV_HEADERS_DIR}/spirv/unified1
          ${CMAKE_CURRENT_SOURCE_DIR} ${generated}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/tables.stamp
  DEPENDS ${generators} ${tables}/newer.txt ${tables}/newer_enumerants.txt ${effects}
          ${CMAKE_CURRENT_SOURCE_DIR}/validate/signatures.txt
          ${SPIRV_HEADERS_DIR}/spirv/unified1/spirv.core.grammar.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)
add_custom_command(
  OUTPUT ${generated}/rules.inc
  COMMAND Python3::Interpreter -B -m gen.rules ${rules} ${effects} ${generated}/rules.inc
  DEPENDS ${gen}/rules.py ${gen}/grammar.py ${rules} ${effects}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  VERBATIM)

add_custom_target(whittle_spirv_tables DEPENDS ${generated}/tables.stamp ${generated}/rules.inc)

# Writes a source that includes the others. That inlines across files as link-time optimization
# would, but once, not for each program and library.
function(whittle_translation_unit unit)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n"
       OUTPUT_VARIABLE lines)
  string(JOIN "" includes ${lines})
  file(CONFIGURE OUTPUT ${unit} CONTENT "@includes@" @ONLY)
endfunction()

# All that -O and the usual lists of flags run.
file(GLOB parts CONFIGURE_DEPENDS grammar/*.cpp ir/*.cpp binary/*.cpp analysis/*.cpp simplify/*.cpp
     transforms/*.cpp transforms/loops/*.cpp context.cpp pipeline.cpp)
set(optimizer_unit ${generated}/optimizer_unit.cpp)
whittle_translation_unit(${optimizer_unit} ${parts})

file(GLOB validator_parts CONFIGURE_DEPENDS validate/*.cpp)
set(validator_unit ${generated}/validator_unit.cpp)
whittle_translation_unit(${validator_unit} ${validator_parts})

add_library(whittle_spirv_headers INTERFACE)
add_dependencies(whittle_spirv_headers whittle_spirv_tables)
target_include_directories(whittle_spirv_headers INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(whittle_spirv_headers SYSTEM INTERFACE ${SPIRV_HEADERS_DIR})
target_link_libraries(whittle_spirv_headers INTERFACE whittle_core)

add_library(whittle_optimizer OBJECT ${optimizer_unit})
target_link_libraries(whittle_optimizer PRIVATE whittle_spirv_headers)

add_library(whittle_validator OBJECT ${validator_unit})
target_link_libraries(whittle_validator PRIVATE whittle_spirv_headers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp interface/*.cpp link/*.cpp lowering/*.cpp)
list(REMOVE_ITEM sources ${parts})
add_library(whittle_spirv_rest OBJECT ${sources})
target_link_libraries(whittle_spirv_rest PRIVATE whittle_spirv_headers)
add_subdirectory(training)

add_library(whittle_spirv STATIC $<TARGET_OBJECTS:whittle_optimizer>
                                 $<TARGET_OBJECTS:whittle_validator>
                                 $<TARGET_OBJECTS:whittle_spirv_rest>)
target_link_libraries(whittle_spirv PUBLIC whittle_spirv_headers)
# Parsing these takes longer than compiling most of the files.
target_precompile_headers(
  whittle_spirv_rest PRIVATE <algorithm> <array> <bit> <cmath> <functional> <memory> 
  <optional> <span> <string> <vector> <boost/unordered/unordered_flat_map.hpp>
  <spirv/unified1/spirv.hpp11>)
