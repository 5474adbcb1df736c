; EXIT: 44
; LINK: hazard_odr_refined.other.ll (link first, after optimising this file alone)
; Two legal refinements of one function that picks any value, stores it and returns it.
@last = global i32 0
define linkonce_odr i32 @choose() noinline {
  store i32 5, ptr @last
  ret i32 5
}
define i32 @main() {
  %v = call i32 @choose()
  %s = load volatile i32, ptr @last
  %e = icmp eq i32 %v, %s
  %r = select i1 %e, i32 44, i32 99
  ret i32 %r
}
