define i32 @masked(i32 %v) {
  %set = or i32 %v, 65536
  %out = and i32 1520220788, %set
  ret i32 %out
}
