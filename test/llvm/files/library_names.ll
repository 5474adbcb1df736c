; The code generator turns llvm.memset into a call of whatever is named memset.
; PASSES: whittle-values

target triple = "x86_64-unknown-linux-gnu"

declare void @fill(ptr, i32, i64)

; CHECK: call void @fill(ptr %to, i32 %byte, i64 %size)
define internal ptr @memset(ptr %to, i32 %byte, i64 %size) {
  call void @fill(ptr %to, i32 %byte, i64 %size)
  ret ptr %to
}

define void @clear(ptr %to, i64 %size) {
  call ptr @memset(ptr %to, i32 1, i64 8)
  call void @llvm.memset(ptr %to, i8 0, i64 %size, i1 false)
  ret void
}
