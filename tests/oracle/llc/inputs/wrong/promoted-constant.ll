define i32 @above() {
  %n = sub i8 -66, 0
  %is = icmp ugt i8 -31, %n
  %out = select i1 %is, i32 1, i32 0
  ret i32 %out
}
