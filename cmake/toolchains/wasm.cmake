# conda-forge's emscripten, whose programs must be on the PATH.
execute_process(COMMAND em-config EMSCRIPTEN_ROOT OUTPUT_VARIABLE emscripten_root
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include(${emscripten_root}/cmake/Modules/Platform/Emscripten.cmake)
# It comes with a wasm-opt that is too old for it, and linking at -O1 does without that.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-O1 -Wno-version-check")
