; Types that have no sets pass through untouched, beside fields that have.
; PASSES: whittle-values

@lanes = internal global <2 x i32> <i32 1, i32 2>
@far = internal addrspace(1) constant [2 x i32] [i32 1, i32 2]

define internal { double, i8, {}, [1 x i8] } @mixed({} %empty, <2 x i32> %v, [2 x i64] %pair, double %d) {
  %second = extractvalue [2 x i64] %pair, 1
  %byte = trunc i64 %second to i8
  %a = insertvalue { double, i8, {}, [1 x i8] } poison, double %d, 0
  %b = insertvalue { double, i8, {}, [1 x i8] } %a, i8 %byte, 1
  %c = insertvalue { double, i8, {}, [1 x i8] } %b, {} %empty, 2
  ret { double, i8, {}, [1 x i8] } %c
}

; CHECK-LABEL: @fields(
; CHECK: ret i8 5
define i8 @fields(<2 x i32> %v, double %d) {
  %all = call { double, i8, {}, [1 x i8] } @mixed({} undef, <2 x i32> %v, [2 x i64] [i64 9, i64 261], double %d)
  %byte = extractvalue { double, i8, {}, [1 x i8] } %all, 1
  ret i8 %byte
}

; CHECK-LABEL: @vectors(
; CHECK: ret i32 %r
define i32 @vectors(<2 x i1> %c, <2 x i64> %i, <vscale x 2 x i32> %s, ptr %p) {
  %v = load <2 x i32>, ptr @lanes
  %w = select <2 x i1> %c, <2 x i32> %v, <2 x i32> splat (i32 7)
  %checked = call { <2 x i32>, <2 x i1> } @llvm.sadd.with.overflow(<2 x i32> %w, <2 x i32> %w)
  %sum = extractvalue { <2 x i32>, <2 x i1> } %checked, 0
  %frozen = freeze <2 x i32> %sum
  store <2 x i32> %frozen, ptr @lanes
  %many = getelementptr i32, ptr addrspace(1) @far, <2 x i64> %i
  %scaled = getelementptr <vscale x 2 x i32>, ptr %p, i64 1
  store <vscale x 2 x i32> %s, ptr %scaled
  %r = load i32, ptr @lanes
  ret i32 %r
}

%Empty = type { {}, [0 x ptr] }
@pointee = internal global i32 0
@around_nothing = internal global { ptr, [2 x %Empty], ptr }
    { ptr @pointee, [2 x %Empty] [%Empty { {} undef, [0 x ptr] zeroinitializer }, %Empty zeroinitializer], ptr @pointee }

; CHECK-LABEL: @addresses_beside_empty_types_escape(
; CHECK: ret i32 %after
define i32 @addresses_beside_empty_types_escape(ptr %out) {
  %bytes = load <2 x double>, ptr @around_nothing
  store <2 x double> %bytes, ptr %out
  %after = load i32, ptr @pointee
  ret i32 %after
}
