; EXIT: 1
; In LLVM IR an index may leave its array for any part of the object. No tag here promises more.
%S = type { i32, [7 x i32], [8 x i32] }
@in = global i64 -8
define i32 @main() {
  %s = alloca %S
  store i32 1, ptr %s
  %items = getelementptr inbounds %S, ptr %s, i32 0, i32 2
  %i = load volatile i64, ptr @in
  %item = getelementptr inbounds [8 x i32], ptr %items, i64 0, i64 %i
  store i32 2, ptr %item
  %mode = load i32, ptr %s
  %changed = icmp eq i32 %mode, 2
  %status = zext i1 %changed to i32
  ret i32 %status
}
