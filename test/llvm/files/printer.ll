; PASSES: print<whittle-values>

; CHECK: global @state = {0, 4}
; CHECK-NEXT: global @pairs+4+8n = {-1, 0}
; CHECK-NEXT: global @per_thread = {0, 4}
@state = internal global i32 0
@pairs = internal global [9 x { i32, i32 }] zeroinitializer
@per_thread = internal thread_local global i32 0

; CHECK-NEXT: function @unused never runs
define internal void @unused() {
  store i32 5, ptr @state
  ret void
}

; CHECK-NEXT: function @entry
; CHECK-NEXT: %mine = {@per_thread}
; CHECK-NEXT: %x = {-1, 3}
; CHECK-NEXT: %f = {@entry, null}
; CHECK-NEXT: %ranged = {2, 3}
; CHECK-NEXT: %order = {-1, 0, 1}
; CHECK-NEXT: %two = {0}
; CHECK-NEXT: block %never never runs
; CHECK-NEXT: result = {-1, 3}
define i32 @entry(i1 %c, i64 %i, ptr %p) {
  store i32 4, ptr @state
  %second = getelementptr inbounds { i32, i32 }, ptr @pairs, i64 %i, i32 1
  store i32 -1, ptr %second
  %mine = call ptr @llvm.threadlocal.address(ptr @per_thread)
  store i32 4, ptr %mine
  %x = select i1 %c, i32 3, i32 -1
  %f = select i1 %c, ptr @entry, ptr null
  %ranged = load i8, ptr %p, !range !{i8 2, i8 4}
  %order = call i8 @llvm.scmp(i64 %i, i64 9)
  %two = icmp eq i32 %x, 2
  br i1 %two, label %never, label %done
never:
  ret i32 9
done:
  ret i32 %x
}
