; Float constants as operands, and operations that the compiler may fold.
; Not on msp430.
@one = global double 1.0

define signext i16 @main() {
  %one = load volatile double, ptr @one
  %half = fptrunc double %one to half
  %half.sum = fadd half %half, 0xH3555
  %half.bits = bitcast half %half.sum to i16
  call void @is.i16(i16 %half.bits, i16 15701)
  %quad = fpext double %one to fp128
  %quad.product = fmul fp128 %quad, 0xL0000000000000001C000800000000000
  %quad.bits = bitcast fp128 %quad.product to i128
  call void @is.i128(i128 %quad.bits, i128 -85067995581805348452029386609777442815)
  %folded = fdiv float 1.0, 3.0
  %folded.bits = bitcast float %folded to i32
  call void @is.i32(i32 %folded.bits, i32 1051372203)
  ; Adding zero is not nothing: it makes a negative zero positive.
  %zero = fsub double %one, %one
  %negative = fneg double %zero
  %positive = fadd double %negative, 0.0
  %positive.bits = bitcast double %positive to i64
  call void @is.i64(i64 %positive.bits, i64 0)
  %least = call double @llvm.minimum.f64(double %zero, double %negative)
  %least.bits = bitcast double %least to i64
  call void @is.i64(i64 %least.bits, i64 -9223372036854775808)
  %greatest = call double @llvm.maximum.f64(double %one, double 0x7FF8000000000000)
  %is.nan = fcmp uno double %greatest, 0.0
  call void @is.i1(i1 %is.nan, i1 true)
  ret i16 0
}

define void @is.i16(i16 %actual, i16 %expected) {
  %holds = icmp eq i16 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i128(i128 %actual, i128 %expected) {
  %holds = icmp eq i128 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i32(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i64(i64 %actual, i64 %expected) {
  %holds = icmp eq i64 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i1(i1 %actual, i1 %expected) {
  %holds = icmp eq i1 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
