; Vectors of floats, which are split and then softened. Not on msp430 or mips32.
@a = global <3 x float> <float 1.5, float -4.0, float 9.0>
@b = global <3 x float> <float 2.0, float 0.5, float 0x7FF8000000000000>
@halves = global <2 x half> <half 1.5, half -3.0>

define <3 x double> @widened_root(<3 x float> %a) {
  %size = call <3 x float> @llvm.fabs.v3f32(<3 x float> %a)
  %square = fmul <3 x float> %size, %size
  %root = call <3 x float> @llvm.sqrt.v3f32(<3 x float> %square)
  %wide = fpext <3 x float> %root to <3 x double>
  ret <3 x double> %wide
}

define signext i16 @main() {
  %a = load volatile <3 x float>, ptr @a
  %b = load volatile <3 x float>, ptr @b
  %less = fcmp olt <3 x float> %a, %b
  %mask = bitcast <3 x i1> %less to i3
  call void @is.i3(i3 %mask, i3 3)
  %quotient = fdiv <3 x float> %a, %b
  %negated = fneg <3 x float> %a
  %chosen = select <3 x i1> %less, <3 x float> %quotient, <3 x float> %negated
  %integers = fptosi <3 x float> %chosen to <3 x i8>
  %packed = bitcast <3 x i8> %integers to i24
  call void @is.i24(i24 %packed, i24 u0xF7F800)
  %back = sitofp <3 x i8> %integers to <3 x float>
  %least = call float @llvm.vector.reduce.fmin.v3f32(<3 x float> %back)
  %least.integer = fptosi float %least to i32
  call void @is.i32(i32 %least.integer, i32 -9)
  %greatest = call float @llvm.vector.reduce.fmax.v3f32(<3 x float> %b)
  %greatest.integer = fptosi float %greatest to i32
  call void @is.i32(i32 %greatest.integer, i32 2)

  %roots = call <3 x double> @widened_root(<3 x float> %a)
  %product = call double @llvm.vector.reduce.fmul.v3f64(double 2.0, <3 x double> %roots)
  %product.integer = fptoui double %product to i32
  call void @is.i32(i32 %product.integer, i32 108)
  ; In order, each term is rounded to an even number: 2^53 + 2, + 6, + 16.
  %sum = call double @llvm.vector.reduce.fadd.v3f64(double 0x4340000000000000, <3 x double> %roots)
  %sum.integer = fptoui double %sum to i64
  call void @is.i64(i64 %sum.integer, i64 9007199254741008)

  %halves = load volatile <2 x half>, ptr @halves
  %doubled = fadd <2 x half> %halves, %halves
  %doubled.bits = bitcast <2 x half> %doubled to i32
  call void @is.i32(i32 %doubled.bits, i32 u0xC6004200)
  ret i16 0
}

define void @is.i3(i3 %actual, i3 %expected) {
  %holds = icmp eq i3 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i24(i24 %actual, i24 %expected) {
  %holds = icmp eq i24 %actual, %expected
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

declare void @require(i1 zeroext)
