define i32 @good(i32 %x) {
entry:
  ret i32 %x
}

define void @bad() {
entry:
  call void @llvm.x86.sse2.pause()
  ret void
}

define i32 @also_good(i32 %x) {
entry:
  ret i32 0
}
