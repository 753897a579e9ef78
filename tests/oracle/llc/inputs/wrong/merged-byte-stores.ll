define void @put12(i8* %dst, i16 %v) {
  %lo = trunc i16 %v to i8
  %twelve = trunc i16 %v to i12
  %top = lshr i12 %twelve, 8
  %hi = trunc i12 %top to i8
  %next = getelementptr i8, i8* %dst, i64 1
  store i8 %lo, i8* %dst
  store i8 %hi, i8* %next
  ret void
}
