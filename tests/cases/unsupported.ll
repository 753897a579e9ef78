define i32 @good(i32 %x) {
entry:
  ret i32 %x
}

define void @bad() personality i8* null {
entry:
  resume i32 0
}

define i32 @also_good(i32 %x) {
entry:
  ret i32 0
}
