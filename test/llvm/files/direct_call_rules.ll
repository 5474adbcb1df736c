; A direct call, and a branch around one, must meet rules that an indirect call need not.
; PASSES: whittle-values<always-promote>

$group = comdat any

declare void @north()
declare void @south()
declare void @forbidden() "dontcall-error"
declare tailcc void @jump_north(i1)
declare tailcc void @jump_south(i1)

define internal void @forced_inline() alwaysinline { ret void }
define internal void @forced_inline_wide() alwaysinline "target-features"="+avx2" { ret void }
define internal void @in_a_group() comdat($group) { ret void }
define internal void @described() !dbg !4 { ret void }

; CHECK-LABEL: @targets_that_may_not_be_named(
; CHECK: call void %other_processor()
; CHECK-NEXT: call void %diagnosed()
; CHECK-NEXT: call void %discardable()
; CHECK: call void @forced_inline()
define void @targets_that_may_not_be_named(i1 %c) {
  %other_processor = select i1 %c, ptr @north, ptr @forced_inline_wide
  %diagnosed = select i1 %c, ptr @north, ptr @forbidden
  %discardable = select i1 %c, ptr @north, ptr @in_a_group
  %same_processor = select i1 %c, ptr @north, ptr @forced_inline
  call void %other_processor()
  call void %diagnosed()
  call void %discardable()
  call void %same_processor()
  ret void
}

; CHECK-LABEL: @a_promised_tail_call_stays_last(
; CHECK: tail call tailcc void %f(
; CHECK-NEXT: ret void
define tailcc void @a_promised_tail_call_stays_last(i1 %c) {
  %f = select i1 %c, ptr @jump_north, ptr @jump_south
  tail call tailcc void %f(i1 %c)
  ret void
}

; CHECK-LABEL: @the_entry_block_keeps_its_slots(
; CHECK: alloca
; CHECK-NEXT: @llvm.localescape
; CHECK: br i1
define void @the_entry_block_keeps_its_slots(i1 %c) {
  %f = select i1 %c, ptr @north, ptr @south
  call void %f()
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}

; CHECK-LABEL: @a_direct_call_gets_a_location(
; CHECK: call void @described(), !dbg
define void @a_direct_call_gets_a_location(i1 %c) !dbg !5 {
  %f = select i1 %c, ptr @described, ptr null
  call void %f()
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "described", type: !3, unit: !0, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "caller", type: !3, unit: !0, spFlags: DISPFlagDefinition)
