; EXIT: 9
; A byval parameter does not point into the table that was passed.
@table = internal constant [2 x i32] [i32 1, i32 1]
define internal i32 @change(ptr byval([2 x i32]) %copy) noinline {
  store volatile i32 9, ptr %copy
  %v = load i32, ptr %copy
  ret i32 %v
}
define i32 @main() {
  %v = call i32 @change(ptr byval([2 x i32]) @table)
  ret i32 %v
}
