; What the module does not control is unknown, so none of these loads and calls may fold.
; PASSES: whittle-values

@visible = global i32 1
@external_start = internal externally_initialized global i32 1
@sectioned = internal global i32 1, section "knobs"
@kept = internal global i32 1
@unset = internal global i32 undef
@common = common global i32 0
@volatile = internal global i32 1
@llvm.used = appending global [2 x ptr] [ptr @kept, ptr @kept_function]

; CHECK-LABEL: @read_visible(
; CHECK: ret i32 %v
define i32 @read_visible() {
  %v = load i32, ptr @visible
  ret i32 %v
}

; CHECK-LABEL: @read_external_start(
; CHECK: ret i32 %v
define i32 @read_external_start() {
  %v = load i32, ptr @external_start
  ret i32 %v
}

; CHECK-LABEL: @read_sectioned(
; CHECK: ret i32 %v
define i32 @read_sectioned() {
  %v = load i32, ptr @sectioned
  ret i32 %v
}

; CHECK-LABEL: @read_kept(
; CHECK: ret i32 %v
define i32 @read_kept() {
  %v = load i32, ptr @kept
  ret i32 %v
}

; CHECK-LABEL: @read_unset(
; CHECK: ret i32 %v
define i32 @read_unset() {
  %v = load i32, ptr @unset
  ret i32 %v
}

; CHECK-LABEL: @read_common(
; CHECK: ret i32 %v
define i32 @read_common() {
  %v = load i32, ptr @common
  ret i32 %v
}

; CHECK-LABEL: @read_volatile(
; CHECK: ret i32 %v
define i32 @read_volatile() {
  %v = load volatile i32, ptr @volatile
  ret i32 %v
}

define available_externally i32 @available() {
  ret i32 1
}
; CHECK-LABEL: @call_available(
; CHECK: ret i32 %v
define i32 @call_available() {
  %v = call i32 @available()
  ret i32 %v
}

define linkonce i32 @linkonce() {
  ret i32 1
}
; CHECK-LABEL: @call_linkonce(
; CHECK: ret i32 %v
define i32 @call_linkonce() {
  %v = call i32 @linkonce()
  ret i32 %v
}

define weak_odr i32 @weak_odr() {
  ret i32 1
}
; CHECK-LABEL: @call_weak_odr(
; CHECK: ret i32 %v
define i32 @call_weak_odr() {
  %v = call i32 @weak_odr()
  ret i32 %v
}

define internal i32 @naked() naked {
  ret i32 1
}
; CHECK-LABEL: @call_naked(
; CHECK: ret i32 %v
define i32 @call_naked() {
  %v = call i32 @naked()
  ret i32 %v
}

define internal i32 @coroutine() presplitcoroutine {
  ret i32 1
}
; CHECK-LABEL: @call_coroutine(
; CHECK: ret i32 %v
define i32 @call_coroutine() {
  %v = call i32 @coroutine()
  ret i32 %v
}

; CHECK-LABEL: define internal i32 @kept_function(
; CHECK-NEXT: ret i32 %x
define internal i32 @kept_function(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: define i32 @visible_function(
; CHECK-NEXT: ret i32 %x
define i32 @visible_function(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: define internal i32 @speculatable_function(
; CHECK-NEXT: ret i32 %x
define internal i32 @speculatable_function(i32 %x) speculatable {
  ret i32 %x
}

; CHECK-LABEL: define internal i32 @optnone_function(
; CHECK-NEXT: ret i32 %x
define internal i32 @optnone_function(i32 %x) noinline optnone {
  ret i32 %x
}

define void @pass_one() {
  call i32 @kept_function(i32 1)
  call i32 @visible_function(i32 1)
  call i32 @speculatable_function(i32 1)
  call i32 @optnone_function(i32 1)
  ret void
}
