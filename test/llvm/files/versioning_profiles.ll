; A profile tells how often a loop goes round, and is shared out among the versions.
; PASSES: whittle-values

declare void @work(i32)

define internal void @many_trips(i32 %mode, i32 %n) !prof !0 {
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
  br i1 %more, label %loop, label %done, !prof !2
done:
  ret void
}

define internal void @one_trip(i32 %mode, i32 %n) !prof !0 {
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
  br i1 %more, label %loop, label %done, !prof !3
done:
  ret void
}

define internal void @never_called(i32 %mode, i32 %n) !prof !1 {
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
  br i1 %more, label %loop, label %done, !prof !2
done:
  ret void
}

; CHECK-LABEL: define void @caller(
; CHECK: call void @[[PLAIN:many_trips.version[.0-9]*]](i32 0
; CHECK: call void @[[PLAIN]](i32 %mode
; CHECK: call void @[[FANCY:many_trips.version[.0-9]*]](i32 %mode
; CHECK: call void @one_trip(
; CHECK-NEXT: call void @never_called(
define void @caller(i1 %c, i32 %n) !prof !4 {
  %mode = select i1 %c, i32 0, i32 2
  call void @many_trips(i32 0, i32 %n)
  call void @many_trips(i32 %mode, i32 %n)
  call void @one_trip(i32 %mode, i32 %n)
  call void @never_called(i32 %mode, i32 %n)
  ret void
}

; CHECK: define internal void @[[PLAIN]]({{.*}} !prof ![[MORE:[0-9]+]]
; CHECK: define internal void @[[FANCY]]({{.*}} !prof ![[FEWER:[0-9]+]]
; CHECK: ![[MORE]] = !{!"function_entry_count", i64 750}
; CHECK: ![[FEWER]] = !{!"function_entry_count", i64 250}
!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"function_entry_count", i64 0}
!2 = !{!"branch_weights", i32 99000, i32 1000}
!3 = !{!"branch_weights", i32 0, i32 1000}
!4 = !{!"function_entry_count", i64 500}
