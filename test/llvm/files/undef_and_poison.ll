; PASSES: whittle-values

; CHECK-LABEL: @frozen_poison_is_anything(
; CHECK: ret i1 %hit
define i1 @frozen_poison_is_anything(i1 noundef %c) {
  %x = select i1 %c, i8 127, i8 0
  %sum = add nsw i8 %x, 1
  %frozen = freeze i8 %sum
  %hit = icmp eq i8 %frozen, 5
  ret i1 %hit
}

; CHECK-LABEL: @a_poison_condition_makes_a_poison_select(
; CHECK: ret i1 %hit
define i1 @a_poison_condition_makes_a_poison_select(i1 %c) {
  %x = select i1 %c, i8 1, i8 3
  %frozen = freeze i8 %x
  %hit = icmp eq i8 %frozen, 2
  ret i1 %hit
}

; CHECK-LABEL: @freezing_a_defined_value_keeps_its_set(
; CHECK: ret i1 false
define i1 @freezing_a_defined_value_keeps_its_set(i1 noundef %c) {
  %x = select i1 %c, i8 1, i8 3
  %frozen = freeze i8 %x
  %hit = icmp eq i8 %frozen, 2
  ret i1 %hit
}

; CHECK-LABEL: @a_select_does_not_refine_undef(
; CHECK: ret i1 %hit
define i1 @a_select_does_not_refine_undef(i8 %maybe_undef) {
  %x = and i8 %maybe_undef, 4
  %zero = icmp eq i8 %x, 0
  %r = select i1 %zero, i8 1, i8 %x
  %hit = icmp eq i8 %r, 0
  ret i1 %hit
}

; CHECK-LABEL: @undef_in_a_phi_takes_a_member(
; CHECK: ret i1 false
define i1 @undef_in_a_phi_takes_a_member(i1 %c) {
entry:
  br i1 %c, label %set, label %join
set:
  br label %join
join:
  %x = phi i8 [ undef, %entry ], [ 1, %set ]
  %hit = icmp eq i8 %x, 2
  ret i1 %hit
}

; CHECK-LABEL: @only_division_by_zero_leads_here(
; CHECK: udiv
; CHECK: unreachable
; CHECK-NOT: ret
; CHECK: }
define i8 @only_division_by_zero_leads_here(i8 %x) {
  %q = udiv i8 %x, 0
  %big = icmp ugt i8 %q, 3
  br i1 %big, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 0
}

; CHECK-LABEL: @an_undef_arm_takes_the_other(
; CHECK: ret i8 3
define i8 @an_undef_arm_takes_the_other(i1 %c) {
  %x = select i1 %c, i8 3, i8 undef
  ret i8 %x
}

; CHECK-LABEL: @a_broken_promise_takes_a_member(
; CHECK: ret i8 4
define i8 @a_broken_promise_takes_a_member(i1 %c) {
  %poison = sub nuw i8 0, 1
  %x = select i1 %c, i8 4, i8 %poison
  ret i8 %x
}

; CHECK-LABEL: @a_kept_promise_is_a_member(
; CHECK: ret i8 %x
define i8 @a_kept_promise_is_a_member(i1 %c) {
  %minus_one = sub nsw i8 0, 1
  %x = select i1 %c, i8 4, i8 %minus_one
  ret i8 %x
}

; CHECK-LABEL: @frozen_memory_that_may_be_unset_is_anything(
; CHECK: ret i1 %hit
define i1 @frozen_memory_that_may_be_unset_is_anything(i1 %c) {
  %slot = alloca i8
  br i1 %c, label %set, label %get
set:
  store i8 1, ptr %slot
  br label %get
get:
  %x = load i8, ptr %slot
  %frozen = freeze i8 %x
  %hit = icmp eq i8 %frozen, 2
  ret i1 %hit
}
