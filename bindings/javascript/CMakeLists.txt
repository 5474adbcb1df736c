# The npm package, which `cmake --install` lays out.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(whittle_module ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
set_target_properties(whittle_module PROPERTIES OUTPUT_NAME native RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(whittle_module PRIVATE whittle::static)
set(exports _malloc _free _whittle_specialize _whittle_validate _whittle_result_warnings
  _whittle_result_free _whittle_version)
list(JOIN exports , exports)
# Without dynamic execution, it runs under a content security policy that forbids `eval`.
target_link_options(whittle_module PRIVATE --no-entry -sMODULARIZE -sEXPORT_ES6 -sFILESYSTEM=0
  -sDYNAMIC_EXECUTION=0 -sASSERTIONS=0 -sEXPORTED_FUNCTIONS=${exports}
  -sEXPORTED_RUNTIME_METHODS=HEAPU8,HEAPU32,UTF8ToString)

target_link_options(whittle PRIVATE --extern-pre-js=${CMAKE_CURRENT_SOURCE_DIR}/command_start.js)
file(CONFIGURE OUTPUT bin/package.json CONTENT "{\"type\": \"commonjs\"}\n")
configure_file(package.json.in package.json @ONLY)

set(built ${CMAKE_CURRENT_BINARY_DIR})
install(FILES index.js index.d.ts README.md ${built}/package.json ${built}/native.js
  ${built}/native.wasm ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/packaging/NOTICE
  DESTINATION .)
install(PROGRAMS $<TARGET_FILE:whittle> DESTINATION bin)
install(FILES $<TARGET_FILE_DIR:whittle>/whittle.wasm ${built}/bin/package.json DESTINATION bin)
