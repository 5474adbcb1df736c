; Companion module, not a case.
@table = constant [2 x i32] [i32 7, i32 7]
