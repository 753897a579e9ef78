; LLVM 19 masks the count with 6, as if 7 were a power of two.
define i7 @zeros_or_nothing(i7 %x) {
  %zeros = call i7 @llvm.cttz.i7(i7 %x, i1 false)
  %is_zero = icmp eq i7 %x, 0
  %result = select i1 %is_zero, i7 0, i7 %zeros
  ret i7 %result
}

declare i7 @llvm.cttz.i7(i7, i1)
