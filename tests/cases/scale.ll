define i32 @scale(i32 %n) {
entry:
  %times = mul i32 %n, 8
  %sum = add i32 %times, 4096
  ret i32 %sum
}
