; EXIT: 6
; A select refines like a branch where its arms cannot be undef; so do assume and ranges.
@in = global i32 1
declare void @should_be_gone()
define internal i32 @nonzero(i32 noundef %x) noinline {
  %zero = icmp eq i32 %x, 0
  %r = select i1 %zero, i32 -2, i32 %x
  ret i32 %r
}
define i32 @main() {
  %n = load volatile i32, ptr @in
  %small = icmp ult i32 %n, 3
  call void @llvm.assume(i1 %small)
  %x = mul i32 %n, 6
  %v = call i32 @nonzero(i32 %x)
  %bad = icmp eq i32 %v, 0
  br i1 %bad, label %gone, label %done
gone:
  call void @should_be_gone()
  br label %done
done:
  ret i32 %v
}
