; Comparisons, carries and shifts, which each target lowers to nodes of its own.

declare {i32, i1} @llvm.sadd.with.overflow.i32(i32, i32)
declare {i32, i1} @llvm.usub.with.overflow.i32(i32, i32)
declare {i32, i1} @llvm.smul.with.overflow.i32(i32, i32)
declare {i32, i1} @llvm.umul.with.overflow.i32(i32, i32)
declare i16 @llvm.fshl.i16(i16, i16, i16)
declare i32 @llvm.cttz.i32(i32, i1)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.abs.i32(i32, i1)

define i32 @choices(i32 %a, i32 %b, i32 %c) {
  %less = icmp slt i32 %a, %b
  %above = icmp ugt i32 %c, %a
  %next = add i32 %b, 1
  %negated = sub i32 0, %c
  %first = select i1 %less, i32 %c, i32 %next
  %second = select i1 %above, i32 %first, i32 %negated
  ret i32 %second
}

define i32 @conjunction(i32 %a, i32 %b, i32 %c) {
  %one = icmp eq i32 %a, -5
  %two = icmp sle i32 %b, -7
  %both = and i1 %one, %two
  %result = select i1 %both, i32 %c, i32 %a
  ret i32 %result
}

define i32 @borrow_mask(i32 %a, i32 %b) {
  %below = icmp ult i32 %a, %b
  %mask = sext i1 %below to i32
  ret i32 %mask
}

define i32 @branches(i32 %a, i32 %b) {
entry:
  %bit = and i32 %a, 4096
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %test, label %out
test:
  %at_most = icmp ule i32 %a, %b
  br i1 %at_most, label %more, label %out
more:
  store volatile i32 %a, i32* inttoptr (i32 65536 to i32*)
  br label %out
out:
  ret i32 %b
}

define i1 @bit_test(i32 %a, i32 %n) {
  %one = shl i32 1, %n
  %bit = and i32 %a, %one
  %set = icmp ne i32 %bit, 0
  ret i1 %set
}

define i32 @overflows(i32 %a, i32 %b) {
  %sum = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %difference = call {i32, i1} @llvm.usub.with.overflow.i32(i32 %a, i32 %b)
  %signed = call {i32, i1} @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %unsigned = call {i32, i1} @llvm.umul.with.overflow.i32(i32 %a, i32 %b)
  %f1 = extractvalue {i32, i1} %sum, 1
  %f2 = extractvalue {i32, i1} %difference, 1
  %f3 = extractvalue {i32, i1} %signed, 1
  %f4 = extractvalue {i32, i1} %unsigned, 1
  %x1 = xor i1 %f1, %f2
  %x2 = xor i1 %f3, %f4
  %x = xor i1 %x1, %x2
  %result = zext i1 %x to i32
  ret i32 %result
}

define i1 @wide_sum_is_less(i128 %a, i64 %b) {
  %wide = zext i64 %b to i128
  %sum = add i128 %a, %wide
  %less = icmp slt i128 %sum, %wide
  ret i1 %less
}

define i64 @wide_shifts(i64 %a, i64 %n) {
  %left = shl i64 %a, %n
  %right = ashr i64 %a, %n
  %half = lshr i64 %a, 1
  %some = xor i64 %left, %right
  %result = add i64 %some, %half
  ret i64 %result
}

define i16 @double_shift(i16 %a, i16 %b, i16 %n) {
  %result = call i16 @llvm.fshl.i16(i16 %a, i16 %b, i16 %n)
  ret i16 %result
}

define i32 @counts(i32 %a, i32 %b) {
  %low = call i32 @llvm.cttz.i32(i32 %a, i1 false)
  %high = call i32 @llvm.ctlz.i32(i32 %b, i1 false)
  %difference = sub i32 %low, %high
  %result = call i32 @llvm.abs.i32(i32 %difference, i1 false)
  ret i32 %result
}

define i32 @clamped(i32 %a) {
  %low = icmp slt i32 %a, 255
  %upper = select i1 %low, i32 %a, i32 255
  %high = icmp sgt i32 %upper, 0
  %result = select i1 %high, i32 %upper, i32 0
  ret i32 %result
}

define i64 @accumulate(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %result = add i64 %product, %c
  ret i64 %result
}

define i32 @floats(float %x, float %y, i32 %a, i32 %b) {
  %less = fcmp olt float %x, %y
  %not_above = fcmp ule float %y, 0.0
  %differ = fcmp one float %x, %y
  %both = and i1 %less, %not_above
  %first = select i1 %both, i32 %a, i32 %b
  %second = select i1 %differ, i32 %first, i32 7
  ret i32 %second
}
