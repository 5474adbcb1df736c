; PASSES: whittle-values

; CHECK-LABEL: @cases_and_default_go_and_weights_follow(
; CHECK: switch i8 %x, label %default.unreachable [
; CHECK-NEXT: i8 1, label %join
; CHECK-NEXT: i8 9, label %other
; CHECK-NEXT: ], !prof [[WEIGHTS:![0-9]+]]
; CHECK: phi i8 [ 0, %other ], [ %y, %entry ]{{$}}
define i8 @cases_and_default_go_and_weights_follow(i1 %c, i8 %y) {
entry:
  %x = select i1 %c, i8 1, i8 9
  switch i8 %x, label %join [ i8 1, label %join
                              i8 5, label %join
                              i8 9, label %other ], !prof !0
other:
  br label %join
join:
  %r = phi i8 [ %y, %entry ], [ %y, %entry ], [ %y, %entry ], [ 0, %other ]
  ret i8 %r
}

; CHECK-LABEL: @the_default_learns_what_the_cases_took(
; CHECK: rest:
; CHECK-NEXT: ret i128 18446744073709551617
define i128 @the_default_learns_what_the_cases_took(i1 %c) {
  %x = select i1 %c, i128 0, i128 18446744073709551616
  switch i128 %x, label %rest [ i128 0, label %zero ]
zero:
  ret i128 7
rest:
  %r = add i128 %x, 1
  ret i128 %r
}

; CHECK-LABEL: @code_that_cannot_be_reached_may_be_cyclic(
; CHECK: ret i8 3
define i8 @code_that_cannot_be_reached_may_be_cyclic() {
entry:
  br label %join
dead:
  %self = add i8 %self, 1
  br label %join
join:
  %r = phi i8 [ 3, %entry ], [ %self, %dead ]
  ret i8 %r
}

; CHECK: [[WEIGHTS]] = !{!"branch_weights", i32 0, i32 20, i32 40}
!0 = !{!"branch_weights", i32 10, i32 20, i32 30, i32 40}
