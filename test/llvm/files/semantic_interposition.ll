; PASSES: whittle-values

define i32 @preemptible() {
  ret i32 1
}
define dso_local i32 @bound() {
  ret i32 2
}

; CHECK-LABEL: @caller(
; CHECK: add i32 %a, 2
define i32 @caller() {
  %a = call i32 @preemptible()
  %b = call i32 @bound()
  %r = add i32 %a, %b
  ret i32 %r
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
