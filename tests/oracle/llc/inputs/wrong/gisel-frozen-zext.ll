define i32 @last_digit(i64 %v) {
  %low = trunc i64 %v to i32
  %fixed = freeze i32 %low
  %wide = zext i32 %fixed to i64
  %rest = urem i64 %wide, 7
  %out = trunc i64 %rest to i32
  ret i32 %out
}
