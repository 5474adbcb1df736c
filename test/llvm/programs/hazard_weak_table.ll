; EXIT: 7
; LINK: hazard_weak_table.other.ll
; Another module may replace a weak constant.
@table = weak constant [2 x i32] [i32 1, i32 1]
define i32 @main() {
  %v = load i32, ptr @table
  ret i32 %v
}
