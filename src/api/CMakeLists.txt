add_library(whittle_api OBJECT admission.cpp arguments.cpp assembly_map.cpp link.cpp observer.cpp
                               pass_through.cpp prepared_shader.cpp reflection.cpp request.cpp run.cpp spec_names.cpp
                               stages.cpp time_report.cpp validation.cpp)
# Headers take most of the time of each source, so they are compiled as one.
set_target_properties(whittle_api PROPERTIES UNITY_BUILD ON)

set(objects api core_objects lowering optimizer rest stages support usage validator)
list(TRANSFORM objects REPLACE "(.+)" "$<TARGET_OBJECTS:whittle_\\1>")

function(whittle_add_library target kind)
  add_library(${target} ${kind} c_interface.cpp ${objects})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME whittle ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_compile_definitions(${target} PRIVATE WHITTLE_VERSION="${PROJECT_VERSION}")
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

# Our own programs link it too, and reach past its C interface.
whittle_add_library(whittle_static STATIC)
add_library(whittle::static ALIAS whittle_static)
set_target_properties(whittle_static PROPERTIES EXPORT_NAME static)
if(EMSCRIPTEN)
  target_link_options(whittle_static INTERFACE -fwasm-exceptions)
elseif(NOT MSVC)
  # A project in C links with its C compiler, which leaves the C++ library out.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  list(REMOVE_DUPLICATES runtime)
  target_link_libraries(whittle_static INTERFACE "$<$<LINK_LANGUAGE:C>:${runtime}>")
  set_target_properties(whittle_static PROPERTIES WHITTLE_RUNTIME "${runtime}")
endif()

if((BUILD_SHARED_LIBS OR WHITTLE_PACKAGE) AND NOT EMSCRIPTEN)
  whittle_add_library(whittle_shared SHARED)
  target_compile_definitions(whittle_shared PRIVATE WHITTLE_BUILDS_SHARED)
  set_target_properties(whittle_shared PROPERTIES
    EXPORT_NAME library VERSION ${PROJECT_VERSION} SOVERSION 0)
  if(WIN32)
    # The import library must not take the archive's name, nor the DLL that of whittle.exe's .pdb.
    set_target_properties(whittle_shared PROPERTIES PREFIX "" PDB_NAME whittle.dll)
    if(MSVC)
      set_target_properties(whittle_shared PROPERTIES IMPORT_SUFFIX .dll.lib)
    else()
      target_link_options(whittle_shared PRIVATE -static)
    endif()
  elseif(NOT APPLE)
    target_link_options(whittle_shared PRIVATE
      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  endif()
endif()

if(BUILD_SHARED_LIBS AND TARGET whittle_shared)
  add_library(whittle::library ALIAS whittle_shared)
else()
  add_library(whittle::library ALIAS whittle_static)
endif()
