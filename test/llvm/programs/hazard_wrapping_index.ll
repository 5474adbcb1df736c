; EXIT: 2
; Without inbounds an index may wrap, so a stride of 12 only promises a multiple of 4.
@in = global i64 3074457345618258603
@table = internal constant [2 x [3 x i32]] [[3 x i32] [i32 1, i32 2, i32 3], [3 x i32] [i32 1, i32 2, i32 3]]
define i32 @main() {
  %i = load volatile i64, ptr @in
  %p = getelementptr [3 x i32], ptr @table, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}
