; PASSES: whittle-values<always-promote>

declare i32 @north(i32)
declare i32 @south(i32)
declare i64 @wider(i64)
declare fastcc i32 @fast(i32)
declare extern_weak i32 @optional(i32)
declare i32 @personality(...)

; CHECK-LABEL: @two_targets(
; CHECK: icmp eq ptr %f, @north
; CHECK: call i32 @north(i32 %x)
; CHECK: call i32 @south(i32 %x)
define i32 @two_targets(i1 %c, i32 %x) {
  %f = select i1 %c, ptr @north, ptr @south
  %r = call i32 %f(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: @null_is_no_target(
; CHECK-NEXT: call i32 @north(i32 1)
define i32 @null_is_no_target(i1 %c) {
  %f = select i1 %c, ptr @north, ptr null
  %r = call i32 %f(i32 1)
  ret i32 %r
}

; CHECK-LABEL: @invoked(
; CHECK: invoke i32 @north
; CHECK: invoke i32 @south
; CHECK: landingpad
define i32 @invoked(i1 %c) personality ptr @personality {
  %f = select i1 %c, ptr @north, ptr @south
  %r = invoke i32 %f(i32 1) to label %done unwind label %thrown
done:
  ret i32 %r
thrown:
  landingpad { ptr, i32 } cleanup
  ret i32 0
}

; CHECK-LABEL: @tail_called(
; CHECK: musttail call i32 @north
; CHECK: musttail call i32 @south
define i32 @tail_called(i32 %x) {
  %c = icmp eq i32 %x, 0
  %f = select i1 %c, ptr @north, ptr @south
  %r = musttail call i32 %f(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: @calls_that_must_stay(
; CHECK: call i32 %other_type(
; CHECK-NEXT: call i32 %other_convention(
; CHECK-NEXT: call i32 %f(i32 1)
; CHECK-NEXT: call i32 %f(i32 2)
; CHECK-NEXT: call i32 %f(i32 3)
define void @calls_that_must_stay(i1 %c) {
  %other_type = select i1 %c, ptr @north, ptr @wider
  %other_convention = select i1 %c, ptr @north, ptr @fast
  %f = select i1 %c, ptr @north, ptr @south
  call i32 %other_type(i32 0)
  call i32 %other_convention(i32 0)
  call i32 %f(i32 1) convergent
  call i32 %f(i32 2) noduplicate
  call i32 %f(i32 3) [ "kcfi"(i32 7) ]
  ret void
}

define i32 @defined_here(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @distinct_functions_differ(
; CHECK: ret i1 false
define i1 @distinct_functions_differ(i1 %c) {
  %f = select i1 %c, ptr @north, ptr null
  %same = icmp eq ptr %f, @defined_here
  ret i1 %same
}

; CHECK-LABEL: @a_weak_function_may_be_null(
; CHECK: ret i1 %absent
define i1 @a_weak_function_may_be_null(i1 %c) {
  %f = select i1 %c, ptr @north, ptr @optional
  %absent = icmp eq ptr %f, null
  ret i1 %absent
}

define internal void @twin() unnamed_addr {
  ret void
}
define internal void @other_twin() unnamed_addr {
  ret void
}

; CHECK-LABEL: @unnamed_functions_may_be_merged(
; CHECK: ret i1 %same
define i1 @unnamed_functions_may_be_merged(i1 %c) {
  %f = select i1 %c, ptr @twin, ptr null
  %same = icmp eq ptr %f, @other_twin
  ret i1 %same
}
