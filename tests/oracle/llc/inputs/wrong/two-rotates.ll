declare i13 @llvm.fshr.i13(i13, i13, i13)
declare i13 @llvm.fshl.i13(i13, i13, i13)
define i13 @there_and_back(i13 %v) {
  %there = call i13 @llvm.fshr.i13(i13 %v, i13 %v, i13 9)
  %back = call i13 @llvm.fshl.i13(i13 %there, i13 %there, i13 7)
  ret i13 %back
}
