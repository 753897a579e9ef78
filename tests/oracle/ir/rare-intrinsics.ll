; Intrinsics that need no float library, and that the generators do not make.
@splat = global <4 x i16> splat (i16 513)
@relative = constant [1 x i32] [i32 4]

define void @saturating_shifts(i8 %n, i8 %count, i8 %signed, i8 %unsigned) noinline {
  %s = call i8 @llvm.sshl.sat.i8(i8 %n, i8 %count)
  call void @is.i8(i8 %s, i8 %signed)
  %u = call i8 @llvm.ushl.sat.i8(i8 %n, i8 %count)
  call void @is.i8(i8 %u, i8 %unsigned)
  ret void
}

define void @extremes(float %a, float %b, float %least, float %greatest) noinline {
  %min = call float @llvm.minimumnum.f32(float %a, float %b)
  call void @is.float(float %min, float %least)
  %max = call float @llvm.maximumnum.f32(float %a, float %b)
  call void @is.float(float %max, float %greatest)
  ret void
}

define void @brain_float(bfloat %x, float %expected) noinline {
  %negated = fneg bfloat %x
  %wide = fpext bfloat %negated to float
  call void @is.float(float %wide, float %expected)
  ret void
}

define ptr @caller_address() noinline {
  %address = call ptr @llvm.returnaddress(i32 0)
  ret ptr %address
}

define ptr @own_frame() noinline {
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  ret ptr %frame
}

define signext i16 @main() {
  call void @saturating_shifts(i8 3, i8 2, i8 12, i8 12)
  call void @saturating_shifts(i8 3, i8 6, i8 127, i8 192)
  call void @saturating_shifts(i8 -3, i8 5, i8 -96, i8 255)
  call void @saturating_shifts(i8 -3, i8 6, i8 -128, i8 255)
  call void @extremes(float -2.0, float -3.0, float -3.0, float -2.0)
  call void @extremes(float 0.0, float -0.0, float -0.0, float 0.0)
  call void @extremes(float 0x7FF8000000000000, float 1.0, float 1.0, float 1.0)
  call void @extremes(float 1.0, float 0xFFF8000000000000, float 1.0, float 1.0)
  call void @brain_float(bfloat 1.5, float -1.5)

  ; Two calls return to two places, the second a few instructions after the first.
  %first = call ptr @caller_address()
  %second = call ptr @caller_address()
  %near = getelementptr i8, ptr %first, i16 32
  call void @is.below(ptr %first, ptr %second)
  call void @is.below(ptr %second, ptr %near)

  %local = alloca i16
  %callee = call ptr @own_frame()
  %own = call ptr @llvm.frameaddress.p0(i32 0)
  %reach = getelementptr i8, ptr %local, i16 -128
  call void @is.below(ptr %callee, ptr %own)
  call void @is.below(ptr %reach, ptr %callee)

  %entry = call ptr @llvm.load.relative.i32(ptr @relative, i32 0)
  %is.there = icmp eq ptr %entry, getelementptr (i8, ptr @relative, i16 4)
  call void @require(i1 zeroext %is.there)

  %last = load volatile i16, ptr getelementptr (i8, ptr @splat, i16 6)
  %last.low = trunc i16 %last to i8
  call void @is.i8(i8 %last.low, i8 1)
  ret i16 0
}

define void @is.below(ptr %low, ptr %high) noinline {
  %holds = icmp ult ptr %low, %high
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i8(i8 %actual, i8 %expected) {
  %holds = icmp eq i8 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.float(float %actual, float %expected) {
  %bits = bitcast float %actual to i32
  %wanted = bitcast float %expected to i32
  %holds = icmp eq i32 %bits, %wanted
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
