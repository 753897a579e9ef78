define i8 @second_byte(<4 x i32> %v) {
start:
  %bytes = trunc <4 x i32> %v to <4 x i8>
  br label %rest
rest:
  %out = extractelement <4 x i8> %bytes, i32 1
  ret i8 %out
}
