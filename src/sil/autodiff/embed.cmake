# Writes the source of the WhittleDiff module into a header, so that whittle-sil needs no file
# beside it. Usage: cmake -DOUTPUT=whittle_diff_source.h -P embed.cmake

set(folder ${CMAKE_CURRENT_LIST_DIR}/WhittleDiff)
file(GLOB parts ${folder}/*.swift)
foreach(part IN LISTS parts)
  file(READ ${part} text)
  string(APPEND source "${text}\n")
endforeach()

macro(append_template name)
  file(READ ${folder}/${name}.swift.in template)
  string(CONFIGURE "${template}" text @ONLY)
  string(APPEND source "${text}\n")
endmacro()

function(append_operators arity Types names point ones Tangents Results)
  string(REGEX REPLACE "([TUV])" "\\1: BinaryFloatingPoint" Scalars "${Types}")
  string(REGEX REPLACE "([TUV])" "\\1: FloatingPoint" Reals "${Types}")
  string(REGEX REPLACE "([TUV])" "\\1: Differentiable" Differentiables "${Types}")
  string(REGEX REPLACE "([TUV])" "\\1.TangentVector" Vectors "${Types}")
  string(REGEX REPLACE "([TUV])" "\\1.TangentVector == \\1" OwnVectors "${Types}")
  string(REPLACE "1" ".zero" zeros "${ones}")
  append_template(Operators)
  append_template(TangentOperators)
  append_template(ScalarOperators)
  set(wherePoint "where ${Differentiables}, ${OwnVectors}")
  set(whereResult "where R: Differentiable, R.TangentVector == R")
  append_template(ScalarOperators)
  set(source "${source}" PARENT_SCOPE)
endfunction()

append_operators(1 "T" "x" "x: T" "1" "T" "R")
append_operators(2 "T, U" "x, y" "x: T, _ y: U" "1, 1" "T, T, U, U" "R, R")
append_operators(3 "T, U, V" "x, y, z" "x: T, _ y: U, _ z: V" "1, 1, 1"
  "T, T, T, U, U, U, V, V, V" "R, R, R")

file(WRITE ${OUTPUT} "constexpr const char* kWhittleDiffSource = R\"swift(\n${source})swift\";\n")
