; LLVM 22 merges two of these stores after types are legal, with an i16 that AArch64 lacks.

define void @emit(i64 %v, ptr %tmp, ptr noalias %spare) {
  %first = load ptr, ptr null
  %moved = lshr i64 %v, 8
  %hi = trunc i64 %moved to i8
  store i8 %hi, ptr %tmp
  %hi2 = load i8, ptr %tmp
  store i8 %hi2, ptr %first
  %lo = trunc i64 %v to i8
  store i8 %lo, ptr %spare
  %again = load ptr, ptr null
  %second = getelementptr i8, ptr %again, i64 1
  %lo2 = load i8, ptr %spare
  store i8 %lo2, ptr %second
  store i8 0, ptr %tmp
  ret void
}
