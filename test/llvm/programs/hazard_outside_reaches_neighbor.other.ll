define i32 @visit(ptr %count) {
  %mode = getelementptr i8, ptr %count, i64 -4
  store i32 2, ptr %mode
  %field = getelementptr i8, ptr %count, i64 4
  %call = load ptr, ptr %field
  %result = call i32 %call(i32 9)
  ret i32 %result
}
