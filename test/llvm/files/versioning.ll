; PASSES: whittle-values

declare void @work(i32)

; CHECK-NOT: define {{.*}}@tested_in_a_loop(
define internal void @tested_in_a_loop(i32 %mode, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_plain = icmp eq i32 %mode, 0
  br i1 %is_plain, label %latch, label %fancy
fancy:
  call void @work(i32 %i)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal void @small_code_wanted(i32 %mode, i32 %n) optsize {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_plain = icmp eq i32 %mode, 0
  br i1 %is_plain, label %latch, label %fancy
fancy:
  call void @work(i32 %i)
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal void @not_to_be_copied(i32 %mode, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is_plain = icmp eq i32 %mode, 0
  br i1 %is_plain, label %latch, label %fancy
fancy:
  call void @work(i32 %i) noduplicate
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define internal void @tested_once(i32 %mode, i32 %n) {
  %is_plain = icmp eq i32 %mode, 0
  br i1 %is_plain, label %done, label %fancy
fancy:
  call void @work(i32 %n)
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK: call void @[[PLAIN:tested_in_a_loop.version[.0-9]*]](i32 0, i32 %n)
; CHECK-NEXT: alloca
; CHECK-NEXT: [[FROZEN:%[0-9]+]] = freeze i32 %mode
; CHECK-NEXT: switch i32 [[FROZEN]]
; CHECK: call void @[[PLAIN]](i32 %mode
; CHECK: call void @[[FANCY:tested_in_a_loop.version[.0-9]*]](i32 %mode
; CHECK: call void @small_code_wanted(
; CHECK-NEXT: call void @not_to_be_copied(
; CHECK-NEXT: call void @tested_once(
define void @caller(i1 %c, i32 %n) {
  %mode = select i1 %c, i32 0, i32 2
  call void @tested_in_a_loop(i32 0, i32 %n)
  call void @tested_in_a_loop(i32 %mode, i32 %n)
  %slot = alloca i32
  call void @small_code_wanted(i32 %mode, i32 %n)
  call void @not_to_be_copied(i32 %mode, i32 %n)
  call void @tested_once(i32 %mode, i32 %n)
  ret void
}

; CHECK: define internal void @[[PLAIN]](
; CHECK-NOT: @work
; CHECK: define internal void @[[FANCY]](
; CHECK-NOT: %is_plain
; CHECK: call void @work
