; PASSES: whittle-values

@reason = internal global i32 0

declare void @throw() noreturn
declare i32 @personality(...)

define internal i32 @fail() {
  store i32 4, ptr @reason
  call void @throw()
  unreachable
}

; CHECK-LABEL: @a_callee_that_never_returns_may_still_throw(
; CHECK: landingpad
; CHECK: %thrown = icmp eq i32 %why, 4
; CHECK: select i1 false, i32 9
define i32 @a_callee_that_never_returns_may_still_throw() personality ptr @personality {
  %v = invoke i32 @fail() to label %done unwind label %caught
done:
  ret i32 %v
caught:
  landingpad { ptr, i32 } catch ptr null
  %why = load i32, ptr @reason
  %thrown = icmp eq i32 %why, 4
  %other = icmp eq i32 %why, 2
  %code = zext i1 %thrown to i32
  %r = select i1 %other, i32 9, i32 %code
  ret i32 %r
}

; CHECK-LABEL: @phis_in_funclets_see_every_edge(
; CHECK: %hit = icmp eq i8 %stage, 3
; CHECK: ret i1 %hit
define i1 @phis_in_funclets_see_every_edge() personality ptr @personality {
entry:
  invoke void @work() to label %second unwind label %dispatch
second:
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %stage = phi i8 [ 1, %entry ], [ 3, %second ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch []
  %hit = icmp eq i8 %stage, 3
  catchret from %pad to label %caught
caught:
  ret i1 %hit
done:
  ret i1 false
}
declare void @work()

; CHECK-LABEL: @assembly_may_take_each_label(
; CHECK: ret i8 %r
define i8 @assembly_may_take_each_label() {
entry:
  callbr void asm "", "!i"() to label %join [label %jumped]
jumped:
  br label %join
join:
  %r = phi i8 [ 1, %entry ], [ 2, %jumped ]
  ret i8 %r
}
