# How whittle's own sources are compiled. These flags follow those of a project that includes it, and
# undo the ones that would change its results: without them, floats fold differently from one
# compiler or processor to the next.
if(MSVC)
  add_compile_options(/EHsc /fp:precise /utf-8 /permissive- /bigobj)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
  if(NOT PROJECT_IS_TOP_LEVEL)
    add_compile_options(/w /WX-)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_compile_options(/clang:-ffp-contract=off)
  endif()
else()
  add_compile_options(-fno-fast-math -ffp-contract=off -fsigned-char)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_SYSTEM_PROCESSOR MATCHES "86|AMD64|amd64"
     AND NOT EMSCRIPTEN)
    add_compile_options(-msse2 -mfpmath=sse)
  endif()
  if(NOT EMSCRIPTEN)
    add_compile_options(-fexceptions)
  endif()
  # Another project's -Werror is for its own code.
  if(PROJECT_IS_TOP_LEVEL)
    add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
  else()
    add_compile_options(-w)
  endif()
endif()

if(EMSCRIPTEN)
  add_compile_options(-fwasm-exceptions)
  add_link_options(-fwasm-exceptions -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB)
elseif(MINGW)
  # Each inline function has a section, and one object may by default hold only 32,767.
  add_compile_options(-Wa,-mbig-obj)
elseif(UNIX AND NOT ANDROID)
  add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()

if(WHITTLE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
    -D_GLIBCXX_ASSERTIONS -DWHITTLE_VERIFY_ALWAYS)
  # GCC 12's own std::stable_sort calls a function that it marks deprecated.
  add_compile_options(-Wno-deprecated-declarations)
  add_link_options(-fsanitize=address,undefined)
endif()
