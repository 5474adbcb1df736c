; Without a profile, a chain is made only if it pays when all targets are equally likely.
; PASSES: whittle-values

declare i32 @far(i32, i32)
declare i32 @farther(i32, i32)
define internal i32 @first(i32 %a, i32 %b) { ret i32 %a }
define internal i32 @second(i32 %a, i32 %b) { ret i32 %b }
define internal i32 @sum(i32 %a, i32 %b) { %r = add i32 %a, %b  ret i32 %r }
define internal i32 @product(i32 %a, i32 %b) { %r = mul i32 %a, %b  ret i32 %r }
define internal i32 @kept(i32 %a, i32 %b) noinline { ret i32 %a }
define internal i32 @wrapper(i32 %a, i32 %b) { %r = call i32 @far(i32 %b, i32 %a)  ret i32 %r }
define internal i32 @zero(i32 %a, i32 %b) { ret i32 0 }
define internal i32 @one(i32 %a, i32 %b) { ret i32 1 }
define internal i32 @two(i32 %a, i32 %b) { ret i32 2 }

@small = internal constant [2 x ptr] [ptr @first, ptr @second]
@distant = internal constant [2 x ptr] [ptr @far, ptr @farther]
@one_kept = internal constant [2 x ptr] [ptr @first, ptr @kept]
@one_wrapper = internal constant [2 x ptr] [ptr @first, ptr @wrapper]
@many = internal constant [4 x ptr] [ptr @first, ptr @second, ptr @sum, ptr @product]
@constants = internal constant [3 x ptr] [ptr @zero, ptr @one, ptr @two]
@odr = linkonce_odr constant [2 x ptr] [ptr @far, ptr @far]

; CHECK-LABEL: @one_target_needs_no_saving(
; CHECK-NEXT: call i32 @far(
define i32 @one_target_needs_no_saving(i1 %c, i32 %x) cold optsize {
  %f = select i1 %c, ptr @far, ptr null
  %r = call i32 %f(i32 %x, i32 %x)
  ret i32 %r
}

; CHECK-LABEL: @inlining_pays_for_a_comparison(
; CHECK-DAG: call i32 @first(
; CHECK-DAG: call i32 @second(
define i32 @inlining_pays_for_a_comparison(i64 %i, i32 %x) {
  %entry = getelementptr inbounds ptr, ptr @small, i64 %i
  %f = load ptr, ptr %entry
  %r = call i32 %f(i32 %x, i32 %x)
  ret i32 %r
}

; CHECK-LABEL: @a_branch_replaces_a_select(
; CHECK-DAG: call i32 @far(
; CHECK-DAG: call i32 @farther(
define i32 @a_branch_replaces_a_select(i1 %c, i32 %x) {
  %f = select i1 %c, ptr @far, ptr @farther
  %r = call i32 %f(i32 %x, i32 %x)
  ret i32 %r
}

; CHECK-LABEL: @known_results_pay_for_a_third_target(
; CHECK: %untested = call i32 %f(
; CHECK-NOT: call i32 %f(
define i1 @known_results_pay_for_a_third_target(i64 %i, i32 %x) {
  %entry = getelementptr inbounds ptr, ptr @constants, i64 %i
  %f = load ptr, ptr %entry
  %untested = call i32 %f(i32 %x, i32 %x)
  %tested = call i32 %f(i32 %untested, i32 %x)
  %is_zero = icmp eq i32 %tested, 0
  ret i1 %is_zero
}

; CHECK-LABEL: @keeps_calls_that_would_get_slower(
; CHECK-NOT: icmp
; CHECK: ret void
define void @keeps_calls_that_would_get_slower(i64 %i, i32 %x) {
  %distant.entry = getelementptr inbounds ptr, ptr @distant, i64 %i
  %distant = load ptr, ptr %distant.entry
  call i32 %distant(i32 %x, i32 %x)
  %one_kept.entry = getelementptr inbounds ptr, ptr @one_kept, i64 %i
  %one_kept = load ptr, ptr %one_kept.entry
  call i32 %one_kept(i32 %x, i32 %x)
  %one_wrapper.entry = getelementptr inbounds ptr, ptr @one_wrapper, i64 %i
  %one_wrapper = load ptr, ptr %one_wrapper.entry
  call i32 %one_wrapper(i32 %x, i32 %x)
  %many.entry = getelementptr inbounds ptr, ptr @many, i64 %i
  %many = load ptr, ptr %many.entry
  call i32 %many(i32 %x, i32 %x)
  %twin.entry = getelementptr inbounds ptr, ptr @odr, i64 %i
  %twin = load ptr, ptr %twin.entry
  call i32 %twin(i32 %x, i32 %x)
  ret void
}

; CHECK-LABEL: @keeps_a_cold_function_small(
; CHECK: call i32 %f(
define i32 @keeps_a_cold_function_small(i1 %c, i32 %x) cold {
  %f = select i1 %c, ptr @first, ptr @second
  %r = call i32 %f(i32 %x, i32 %x)
  ret i32 %r
}

; CHECK-LABEL: @keeps_a_small_function_small(
; CHECK: call i32 %f(
define i32 @keeps_a_small_function_small(i1 %c, i32 %x) optsize {
  %f = select i1 %c, ptr @first, ptr @second
  %r = call i32 %f(i32 %x, i32 %x)
  ret i32 %r
}
