; EXIT: 5
; An alias is another way into a function and into a global.
@cell = internal global i32 1
@other_cell = alias i32, ptr @cell
@other_grade = alias i32 (i32), ptr @grade
define internal i32 @grade(i32 %k) noinline {
  %e = icmp eq i32 %k, 2
  %r = select i1 %e, i32 4, i32 1
  ret i32 %r
}
define i32 @main() {
  %a = call i32 @grade(i32 1)
  %b = call i32 @other_grade(i32 2)
  store i32 %b, ptr @other_cell
  %c = load i32, ptr @cell
  %s = add i32 %a, %c
  ret i32 %s
}
