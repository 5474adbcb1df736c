; One function may have two addresses, and one address two names.
; The second run must add nothing to what the first did.
; PASSES: whittle-values<always-promote>,whittle-values<always-promote>

@own = internal constant [2 x ptr] [ptr @north, ptr @south]
@bound = dso_local constant [2 x ptr] [ptr @north, ptr @south]
@odr = linkonce_odr hidden constant [2 x ptr] [ptr @north, ptr @south]
@elsewhere = available_externally constant [2 x ptr] [ptr @north, ptr @south]
@odr_of_one = linkonce_odr constant [2 x ptr] [ptr @north, ptr @north]
@odr_of_tables = linkonce_odr constant [2 x ptr] [ptr @own, ptr @own]
@odr_numbers = linkonce_odr constant [2 x i32] [i32 2, i32 4]
@thunks = internal constant [2 x ptr] [ptr @imported, ptr @south]
@hook = internal global ptr @imported

declare dllimport void @imported()
declare void @declared()
declare void @also_declared()
define linkonce_odr hidden void @north() { ret void }
define internal void @south() { ret void }

; CHECK-LABEL: @our_own_tables_need_no_fallback(
; CHECK-NOT: call void %
define void @our_own_tables_need_no_fallback(i1 %c, i64 %i) {
  %table = select i1 %c, ptr @own, ptr @bound
  %entry = getelementptr inbounds ptr, ptr %table, i64 %i
  %f = load ptr, ptr %entry
  call void %f()
  ret void
}

; CHECK-LABEL: @an_odr_table(
; CHECK-DAG: icmp eq ptr %f, @north
; CHECK-DAG: call void @north()
; CHECK-DAG: icmp eq ptr %f, @south
; CHECK-DAG: call void @south()
; CHECK-NOT: icmp
; CHECK: call void %f()
define void @an_odr_table(i64 %i) {
  %entry = getelementptr inbounds ptr, ptr @odr, i64 %i
  %f = load ptr, ptr %entry
  call void %f()
  ret void
}

; CHECK-LABEL: @a_table_of_another_module(
; CHECK: call void %f()
define void @a_table_of_another_module(i64 %i) {
  %entry = getelementptr inbounds ptr, ptr @elsewhere, i64 %i
  %f = load ptr, ptr %entry
  call void %f()
  ret void
}

; CHECK-LABEL: @a_table_behind_an_odr_table(
; CHECK: call void %f()
define void @a_table_behind_an_odr_table(i64 %i) {
  %row = getelementptr inbounds ptr, ptr @odr_of_tables, i64 %i
  %table = load ptr, ptr %row
  %entry = getelementptr inbounds ptr, ptr %table, i64 %i
  %f = load ptr, ptr %entry
  call void %f()
  ret void
}

; CHECK-LABEL: @an_imported_function(
; CHECK: call void %f()
define void @an_imported_function(i64 %i) {
  %entry = getelementptr inbounds ptr, ptr @thunks, i64 %i
  %f = load ptr, ptr %entry
  call void %f()
  ret void
}

; CHECK-LABEL: @a_thunk_may_differ_from_its_function(
; CHECK: ret i1 %is_null
define i1 @a_thunk_may_differ_from_its_function() {
  %f = load ptr, ptr @hook
  store ptr null, ptr @hook
  %same = icmp eq ptr %f, @imported
  br i1 %same, label %equal, label %unequal
equal:
  ret i1 true
unequal:
  %is_null = icmp eq ptr %f, null
  ret i1 %is_null
}

; CHECK-LABEL: @a_twin_may_differ_but_is_not_null(
; CHECK: and i1 %same, true
define i1 @a_twin_may_differ_but_is_not_null(i64 %i) {
  %entry = getelementptr inbounds ptr, ptr @odr_of_one, i64 %i
  %f = load ptr, ptr %entry
  %same = icmp eq ptr %f, @north
  %exists = icmp ne ptr %f, null
  %both = and i1 %same, %exists
  ret i1 %both
}

; CHECK-LABEL: @no_room_for_a_fallback(
; CHECK-NOT: icmp
; CHECK: call void %f()
define void @no_room_for_a_fallback(i64 %i) optsize {
  %entry = getelementptr inbounds ptr, ptr @odr_of_one, i64 %i
  %f = load ptr, ptr %entry
  call void %f()
  ret void
}

define { i32, ptr } @preemptible() {
  ret { i32, ptr } { i32 3, ptr @south }
}

; CHECK-LABEL: @another_copy_returns_its_own_addresses(
; CHECK: select i1 %same, i32 3, i32 0
define i32 @another_copy_returns_its_own_addresses() {
  %pair = call { i32, ptr } @preemptible()
  %n = extractvalue { i32, ptr } %pair, 0
  %f = extractvalue { i32, ptr } %pair, 1
  %same = icmp eq ptr %f, @south
  %r = select i1 %same, i32 %n, i32 0
  ret i32 %r
}

; CHECK-LABEL: @every_copy_has_the_same_numbers(
; CHECK: ret i1 false
define i1 @every_copy_has_the_same_numbers(i64 %i) {
  %entry = getelementptr inbounds i32, ptr @odr_numbers, i64 %i
  %n = load i32, ptr %entry
  %is_odd = icmp eq i32 %n, 3
  ret i1 %is_odd
}

; CHECK-LABEL: @declarations_may_be_aliases(
; CHECK: ret i1 %same
define i1 @declarations_may_be_aliases(i1 %c) {
  %f = select i1 %c, ptr @declared, ptr null
  %same = icmp eq ptr %f, @also_declared
  ret i1 %same
}
