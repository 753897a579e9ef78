declare {i2, i1} @llvm.smul.with.overflow.i2(i2, i2)
define i1 @too_big(i2 %v) {
  %pair = call {i2, i1} @llvm.smul.with.overflow.i2(i2 %v, i2 -2)
  %flag = extractvalue {i2, i1} %pair, 1
  ret i1 %flag
}
