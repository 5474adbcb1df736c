# LLVM's CMake package needs a C compiler and the development files of all that LLVM links.
# The plug-in needs only the headers: the program that loads it provides the symbols.
find_program(WHITTLE_LLVM_CONFIG llvm-config-22 DOC "llvm-config of LLVM 22, for the plug-in")
if(WHITTLE_LLVM_CONFIG)
  execute_process(COMMAND ${WHITTLE_LLVM_CONFIG} --includedir
    OUTPUT_VARIABLE llvm_include_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT EXISTS "${llvm_include_dir}/llvm/Plugins/PassPlugin.h" OR NOT Boost_FOUND)
  message(STATUS "whittle-llvm.so is left out: it needs Boost 1.81 and the headers of LLVM 22")
  return()
endif()

add_library(whittle-llvm MODULE unity.cpp)
set_target_properties(whittle-llvm PROPERTIES PREFIX "")
target_include_directories(whittle-llvm SYSTEM PRIVATE ${llvm_include_dir})
target_link_libraries(whittle-llvm PRIVATE whittle_core)
target_compile_definitions(whittle-llvm PRIVATE WHITTLE_VERSION="${PROJECT_VERSION}")
# LLVM is built without RTTI by default, as rustc's is, and then has no typeinfo for a subclass to name.
target_compile_options(whittle-llvm PRIVATE -fno-rtti)
