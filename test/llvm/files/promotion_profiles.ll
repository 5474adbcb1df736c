; A value profile orders and chooses the targets, and is shared out among the new calls.
; PASSES: whittle-values,whittle-values

declare i32 @far(i32, i32)
declare i32 @farther(i32, i32)
define dso_local i32 @small(i32 %a, i32 %b) { ret i32 %a }

@two = internal constant [2 x ptr] [ptr @far, ptr @small]
@three = internal constant [3 x ptr] [ptr @far, ptr @farther, ptr @small]

; CHECK-LABEL: @the_frequent_target_comes_first(
; CHECK: icmp eq ptr %f, @small
; CHECK-NEXT: br {{.*}} !prof ![[BRANCH:[0-9]+]]
; CHECK: call i32 @small({{.*}} !prof ![[FREQUENT:[0-9]+]]
; CHECK: call i32 @far({{.*}} !prof ![[RARE:[0-9]+]]
define i32 @the_frequent_target_comes_first(i64 %i, i32 %x) !prof !0 {
  %entry = getelementptr inbounds ptr, ptr @two, i64 %i
  %f = load ptr, ptr %entry
  %r = call i32 %f(i32 %x, i32 %x), !prof !2
  ret i32 %r
}

; CHECK-LABEL: @rare_targets_stay_indirect(
; CHECK: icmp eq ptr %f, @small
; CHECK-NOT: icmp
; CHECK: call i32 %f({{.*}} !prof ![[REST:[0-9]+]]
define i32 @rare_targets_stay_indirect(i64 %i, i32 %x) !prof !0 {
  %entry = getelementptr inbounds ptr, ptr @three, i64 %i
  %f = load ptr, ptr %entry
  %r = call i32 %f(i32 %x, i32 %x), !prof !2
  ret i32 %r
}

; CHECK-LABEL: @keeps_a_call_whose_frequent_target_saves_nothing(
; CHECK-NOT: icmp
; CHECK: call i32 %f(
define i32 @keeps_a_call_whose_frequent_target_saves_nothing(i64 %i, i32 %x) !prof !0 {
  %entry = getelementptr inbounds ptr, ptr @two, i64 %i
  %f = load ptr, ptr %entry
  %r = call i32 %f(i32 %x, i32 %x), !prof !3
  ret i32 %r
}

; CHECK-LABEL: @keeps_a_call_that_never_ran(
; CHECK-NEXT: select
; CHECK-NEXT: call i32 %f(
define i32 @keeps_a_call_that_never_ran(i1 %c, i32 %x) !prof !1 {
  %f = select i1 %c, ptr @far, ptr @small
  %r = call i32 %f(i32 %x, i32 %x)
  ret i32 %r
}

; CHECK-DAG: ![[BRANCH]] = !{!"branch_weights", i32 900, i32 100}
; CHECK-DAG: ![[FREQUENT]] = !{!"branch_weights", i32 900}
; CHECK-DAG: ![[RARE]] = !{!"branch_weights", i32 100}
; CHECK-DAG: ![[REST]] = !{!"VP", i32 0, i64 100, i64 8006679392365697303, i64 100}
!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"function_entry_count", i64 0}
; The hashes are those of "small" and "far", in the order of their counts.
!2 = !{!"VP", i32 0, i64 1000, i64 2027026276230061291, i64 900, i64 8006679392365697303, i64 100}
!3 = !{!"VP", i32 0, i64 1000, i64 8006679392365697303, i64 900, i64 2027026276230061291, i64 100}
