; EXIT: 4
; Poison that a select does not choose is harmless, and says nothing of its operands.
@in = global i32 1
define i32 @main() {
  %n = load volatile i32, ptr @in
  %yes = icmp ne i32 %n, 0
  %x = select i1 %yes, i32 4, i32 6
  %big = shl i32 %x, 40
  %junk = icmp eq i32 %big, poison
  %go = select i1 %yes, i1 true, i1 %junk
  br i1 %go, label %use, label %skip
use:
  ret i32 %x
skip:
  ret i32 99
}
