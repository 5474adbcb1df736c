# whittle_optimize_shaders(<target>
#   SHADERS <file>...            Relative to the source folder if there, else to the binary folder.
#   OUTPUT_DIRECTORY <folder>    Relative to the current binary folder.
#   [BASE_DIRECTORY <folder>]    Outputs keep their paths below it. Default: either of those two.
#   [FLAGS <flag>...]            Default: -O.
#   [OUTPUT_VARIABLE <name>])    Gets the list of outputs.
#
# Adds a target, built by default, with one rule a shader. A rule runs again when its shader, the
# flags, a file of -Oconfig=FILE or whittle itself changes.
function(whittle_optimize_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY;BASE_DIRECTORY;OUTPUT_VARIABLE"
    "SHADERS;FLAGS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_OUTPUT_DIRECTORY)
    message(FATAL_ERROR "whittle_optimize_shaders: expected a target, SHADERS and OUTPUT_DIRECTORY")
  endif()
  if(NOT DEFINED arg_FLAGS)
    set(arg_FLAGS -O)
  endif()
  if(DEFINED arg_BASE_DIRECTORY)
    cmake_path(ABSOLUTE_PATH arg_BASE_DIRECTORY NORMALIZE OUTPUT_VARIABLE bases)
  else()
    # Either may lie inside the other, and must not show in an output's path: the inner comes first.
    set(bases "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
    list(SORT bases ORDER DESCENDING)
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  set(program whittle::whittle)
  get_target_property(is_installed whittle::whittle IMPORTED)
  if(WHITTLE_HOST_PROGRAM OR (CMAKE_CROSSCOMPILING AND NOT is_installed))
    find_program(WHITTLE_HOST_PROGRAM whittle NO_CMAKE_FIND_ROOT_PATH
      DOC "A whittle that runs on this machine")
    if(WHITTLE_HOST_PROGRAM)
      set(program "${WHITTLE_HOST_PROGRAM}")
    elseif(NOT CMAKE_CROSSCOMPILING_EMULATOR)
      message(FATAL_ERROR "whittle_optimize_shaders: a whittle that is built for "
        "${CMAKE_SYSTEM_NAME} cannot run here. Put one that can on the PATH, or name it in "
        "WHITTLE_HOST_PROGRAM")
    endif()
  endif()

  set(flag_files "")
  foreach(flag IN LISTS arg_FLAGS)
    if(flag MATCHES "^-Oconfig=(.+)")
      cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 OUTPUT_VARIABLE flag_file)
      list(APPEND flag_files "${flag_file}")
    endif()
  endforeach()

  # Appending to a variable copies it, which tens of thousands of shaders cannot afford.
  set(outputs_property "whittle_outputs_of_${target}")
  foreach(shader IN LISTS arg_SHADERS)
    _whittle_locate_shader(shader place "${bases}")
    cmake_path(SET output NORMALIZE "${arg_OUTPUT_DIRECTORY}/${place}")
    if(output STREQUAL shader)
      message(FATAL_ERROR "whittle_optimize_shaders: ${shader} would be its own output")
    elseif(DEFINED "is_taken ${output}")
      message(FATAL_ERROR "whittle_optimize_shaders: two shaders would be written to ${output}")
    endif()
    set("is_taken ${output}" ON)
    # Given a folder, whittle makes it, and keeps the file's name.
    cmake_path(GET output PARENT_PATH folder)
    add_custom_command(OUTPUT "${output}"
      COMMAND "${program}" ${arg_FLAGS} "${shader}" -o "${folder}/"
      DEPENDS "${program}" "${shader}" ${flag_files}
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Optimizing ${place}"
      VERBATIM)
    set_property(DIRECTORY APPEND PROPERTY "${outputs_property}" "${output}")
  endforeach()

  get_property(outputs DIRECTORY PROPERTY "${outputs_property}")
  add_custom_target(${target} ALL DEPENDS ${outputs})
  if(DEFINED arg_OUTPUT_VARIABLE)
    set(${arg_OUTPUT_VARIABLE} "${outputs}" PARENT_SCOPE)
  endif()
endfunction()

# Makes the path in `shader_variable` absolute, and sets `place_variable` to its path below the first
# of `bases` that holds it, or else to its file name.
function(_whittle_locate_shader shader_variable place_variable bases)
  cmake_path(ABSOLUTE_PATH ${shader_variable} NORMALIZE OUTPUT_VARIABLE path)
  if(NOT EXISTS "${path}")
    cmake_path(ABSOLUTE_PATH ${shader_variable} BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
      NORMALIZE OUTPUT_VARIABLE path)
  endif()
  cmake_path(GET path FILENAME place)
  foreach(base IN LISTS bases)
    cmake_path(IS_PREFIX base "${path}" is_below)
    if(is_below)
      cmake_path(RELATIVE_PATH path BASE_DIRECTORY "${base}" OUTPUT_VARIABLE place)
      break()
    endif()
  endforeach()
  set(${shader_variable} "${path}" PARENT_SCOPE)
  set(${place_variable} "${place}" PARENT_SCOPE)
endfunction()
