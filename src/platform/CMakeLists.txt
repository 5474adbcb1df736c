# whittle_usage is all that the library asks of the system. The rest serves the programs.
if(WIN32)
  set(system windows)
  set(sources windows/win32.cpp)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(system posix)
  set(sources posix/whole_write.cpp linux/extensions.cpp linux/heap.cpp linux/process.cpp
    linux/temporary_folder.cpp)
else()
  set(system posix)
  set(sources posix/whole_write.cpp posix/no_extensions.cpp)
endif()
foreach(name IN ITEMS console file_identity files folders interrupts threads)
  list(APPEND sources ${system}/${name}.cpp)
endforeach()
if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
endif()

add_library(whittle_usage OBJECT ${system}/usage.cpp)

add_library(whittle_platform STATIC EXCLUDE_FROM_ALL contents.cpp ${sources})
if(NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
  target_link_libraries(whittle_platform PUBLIC Threads::Threads)
endif()

# A program that links this defines `program_main`.
add_library(whittle_main OBJECT EXCLUDE_FROM_ALL ${system}/main.cpp)
target_link_libraries(whittle_main PUBLIC whittle_platform)
# On Windows the program gets the 8 MiB of stack that it has on Linux.
if(MSVC)
  target_link_options(whittle_main INTERFACE /STACK:8388608 wsetargv.obj)
elseif(WIN32)
  target_link_options(whittle_main INTERFACE -municode LINKER:--stack,8388608)
elseif(EMSCRIPTEN)
  target_link_options(whittle_main INTERFACE -sNODERAWFS -sENVIRONMENT=node -sEXIT_RUNTIME)
endif()
