; PASSES: print<whittle-values>
target datalayout = "e"
target triple = "x86_64-unknown-linux-gnu"

declare ptr @malloc(i64)
declare void @keep(ptr)
declare void @inspect(ptr readonly captures(none))
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
@a = internal global i32 1
@b = internal global i32 2

; CHECK: field @named:%object+8 = {3}
; CHECK: function @named
define void @named() {
  %object = call ptr @malloc(i64 16)
  %field = getelementptr i8, ptr %object, i64 8
  store i32 3, ptr %field
  ret void
}

; CHECK-LABEL: function @a_wider_store_gives_its_parts
; CHECK: %low = {5}
; CHECK: %high = {7}
define i32 @a_wider_store_gives_its_parts() {
  %pair = alloca i64
  store i64 u0x700000005, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 4
  %low = load i32, ptr %pair
  %high = load i32, ptr %second
  ret i32 %high
}

; CHECK-LABEL: function @a_narrower_store_hides_only_what_it_overlaps
; CHECK-NOT: %hit =
; CHECK: %spared = {2}
define void @a_narrower_store_hides_only_what_it_overlaps() {
  %pair = alloca [2 x i32]
  store <2 x i32> <i32 1, i32 2>, ptr %pair
  store i8 9, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 4
  %hit = load i32, ptr %pair
  %spared = load i32, ptr %second
  ret void
}

; CHECK-LABEL: function @lanes_are_fields
; CHECK: %found = {@b}
define void @lanes_are_fields() {
  %pair = alloca [2 x ptr]
  %one = insertelement <2 x ptr> poison, ptr @b, i64 0
  %both = insertelement <2 x ptr> %one, ptr @a, i64 1
  %swapped = shufflevector <2 x ptr> %both, <2 x ptr> poison, <2 x i32> <i32 1, i32 0>
  store <2 x ptr> %swapped, ptr %pair
  %second = getelementptr i8, ptr %pair, i64 8
  %found = load ptr, ptr %second
  ret void
}

; CHECK-LABEL: function @a_copy_of_unknown_length_may_end_inside_a_field
; CHECK-NOT: %torn =
; CHECK: %whole = {1, 256}
define void @a_copy_of_unknown_length_may_end_inside_a_field(i64 %n) {
  %from = alloca i32
  %bytes = alloca i32
  %words = alloca i32
  store i32 256, ptr %from
  store i32 1, ptr %bytes
  store i32 1, ptr %words
  call void @llvm.memcpy.p0.p0.i64(ptr %bytes, ptr %from, i64 %n, i1 false)
  %length = shl i64 %n, 2
  call void @llvm.memcpy.p0.p0.i64(ptr %words, ptr %from, i64 %length, i1 false)
  %torn = load i32, ptr %bytes
  %whole = load i32, ptr %words
  ret void
}

; CHECK-LABEL: function @outside_code_loses_what_it_reaches
; CHECK-NOT: %given =
; CHECK-NOT: %reached =
; CHECK: %only_read = {@outside_code_loses_what_it_reaches:%inner}
; CHECK: %apart = {4}
define void @outside_code_loses_what_it_reaches() {
  %kept = alloca i32
  %outer = alloca ptr
  %inner = alloca i32
  %other = alloca i32
  store i32 4, ptr %kept
  store ptr %inner, ptr %outer
  store i32 4, ptr %inner
  store i32 4, ptr %other
  call void @keep(ptr %kept)
  call void @inspect(ptr %outer)
  %given = load i32, ptr %kept
  %reached = load i32, ptr %inner
  %only_read = load ptr, ptr %outer
  %apart = load i32, ptr %other
  ret void
}

; CHECK-LABEL: function @a_store_counts_even_if_it_is_found_late
; CHECK: %next = {8}
define void @a_store_counts_even_if_it_is_found_late(i1 %first) {
  %slot = alloca i32
  br i1 %first, label %set, label %get
set:
  store i32 7, ptr %slot
  br label %get
get:
  %value = load i32, ptr %slot
  %next = add i32 %value, 1
  ret void
}
