# Writes the source of the WhittleDiff module into a header, so that whittle-sil needs no file
# beside it. Usage: cmake -DOUTPUT=whittle_diff_source.h -P embed.cmake

set(folder ${CMAKE_CURRENT_LIST_DIR}/WhittleDiff)
file(GLOB parts ${folder}/*.swift)
foreach(part IN LISTS parts)
  file(READ ${part} text)
  string(APPEND source "${text}\n")
endforeach()

function(append_operators arity Types names point ones Tangents Results)
  string(REGEX REPLACE "([TUV])" "\\1: BinaryFloatingPoint" Scalars "${Types}")
  file(READ ${folder}/Operators.swift.in template)
  string(CONFIGURE "${template}" text @ONLY)
  set(source "${source}${text}\n" PARENT_SCOPE)
endfunction()

append_operators(1 "T" "x" "x: T" "1" "T" "R")
append_operators(2 "T, U" "x, y" "x: T, _ y: U" "1, 1" "T, T, U, U" "R, R")
append_operators(3 "T, U, V" "x, y, z" "x: T, _ y: U, _ z: V" "1, 1, 1"
  "T, T, T, U, U, U, V, V, V" "R, R, R")

file(WRITE ${OUTPUT} "constexpr const char* kWhittleDiffSource = R\"swift(\n${source})swift\";\n")
