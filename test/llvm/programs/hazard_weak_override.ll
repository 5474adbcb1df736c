; EXIT: 33
; LINK: hazard_weak_override.other.ll (link first, after optimising this file alone)
; The visible body returns {1,3}; the definition that wins returns 2.
define weak i32 @level(i32 %n) noinline {
  %c = icmp eq i32 %n, 0
  %r = select i1 %c, i32 1, i32 3
  ret i32 %r
}
define i32 @main(i32 %argc) {
  %v = call i32 @level(i32 %argc)
  %e = icmp eq i32 %v, 2
  %r = select i1 %e, i32 33, i32 99
  ret i32 %r
}
