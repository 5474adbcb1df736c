; EXIT: 7
; LINK: hazard_odr_table_other_copy.other.ll
; The copy of an ODR table that prevails holds equivalent functions at other addresses, as it does
; across shared objects under -fvisibility-inlines-hidden. The comparison with @add then fails, and
; the last target, which nothing guards, must not be taken for granted.
@ops = linkonce_odr constant [2 x ptr] [ptr @add, ptr @mul]
@in = global i64 0
define linkonce_odr hidden i32 @add(i32 %a, i32 %b) unnamed_addr {
  %r = add i32 %a, %b
  ret i32 %r
}
define linkonce_odr hidden i32 @mul(i32 %a, i32 %b) unnamed_addr {
  %r = mul i32 %a, %b
  ret i32 %r
}
define internal i32 @run(ptr %entry) noinline {
  %f = load ptr, ptr %entry
  %r = call i32 %f(i32 3, i32 4)
  ret i32 %r
}
; Calls both entries, so that the order of the targets does not matter.
define i32 @main() {
  %i = load volatile i64, ptr @in
  %first = getelementptr inbounds ptr, ptr @ops, i64 %i
  %second = getelementptr inbounds ptr, ptr %first, i64 1
  %sum = call i32 @run(ptr %first)
  %product = call i32 @run(ptr %second)
  %right = icmp eq i32 %product, 12
  %r = select i1 %right, i32 %sum, i32 99
  ret i32 %r
}
