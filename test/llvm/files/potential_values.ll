; The seven tests of the analysis's original proposal, in one module and without inlining.
; PASSES: whittle-values,function(instsimplify)

define internal i32 @is_zero(i32 %x) {
  %zero = icmp eq i32 %x, 0
  %r = zext i1 %zero to i32
  ret i32 %r
}
define internal i32 @both_signs(i32 %x) {
  %a = call i32 @is_zero(i32 %x)
  %minus = sub nsw i32 0, %x
  %b = call i32 @is_zero(i32 %minus)
  %r = add nsw i32 %a, %b
  ret i32 %r
}
define internal i32 @below_two(i32 %x) {
  %below = icmp slt i32 %x, 2
  %r = zext i1 %below to i32
  ret i32 %r
}
define internal i32 @one_or_three(i32 %x) {
  %zero = icmp eq i32 %x, 0
  %r = select i1 %zero, i32 1, i32 3
  ret i32 %r
}
define internal i32 @two_or_four(i32 %x) {
  %zero = icmp eq i32 %x, 0
  %r = select i1 %zero, i32 2, i32 4
  ret i32 %r
}
define internal i32 @three_or_four(i32 %x) {
  %zero = icmp eq i32 %x, 0
  %r = select i1 %zero, i32 3, i32 4
  ret i32 %r
}

; CHECK-LABEL: define i32 @test1(
; CHECK: ret i32 0
define i32 @test1(i32 %x) {
  %zero = icmp eq i32 %x, 0
  %sign = select i1 %zero, i32 -1, i32 1
  %r = call i32 @is_zero(i32 %sign)
  ret i32 %r
}

; CHECK-LABEL: define i32 @test2(
; CHECK: ret i32 0
define i32 @test2(i32 %x) {
  %a = call i32 @both_signs(i32 1)
  %b = call i32 @both_signs(i32 -1)
  %r = add nsw i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: define i32 @test3(
; CHECK: ret i32 2
define i32 @test3(i32 %x) {
  %a = call i32 @is_zero(i32 0)
  %b = call i32 @below_two(i32 %a)
  %c = call i32 @is_zero(i32 1)
  %d = call i32 @below_two(i32 %c)
  %r = add nsw i32 %b, %d
  ret i32 %r
}

; CHECK-LABEL: define i32 @test4(
; CHECK: ret i32 0
define i32 @test4(i32 %x) {
  %a = call i32 @one_or_three(i32 %x)
  %same = icmp eq i32 %a, 2
  %r = zext i1 %same to i32
  ret i32 %r
}

; CHECK-LABEL: define i32 @test5(
; CHECK: ret i32 0
define i32 @test5(i32 %x) {
  %a = call i32 @one_or_three(i32 %x)
  %b = call i32 @two_or_four(i32 %x)
  %same = icmp eq i32 %a, %b
  %r = zext i1 %same to i32
  ret i32 %r
}

; CHECK-LABEL: define i32 @test6(
; CHECK: ret i32 %r
define i32 @test6(i32 %x) {
  %a = call i32 @one_or_three(i32 %x)
  %same = icmp eq i32 %a, 3
  %r = zext i1 %same to i32
  ret i32 %r
}

; CHECK-LABEL: define i32 @test7(
; CHECK: ret i32 %r
define i32 @test7(i32 %x) {
  %a = call i32 @one_or_three(i32 %x)
  %b = call i32 @three_or_four(i32 %x)
  %same = icmp eq i32 %a, %b
  %r = zext i1 %same to i32
  ret i32 %r
}
