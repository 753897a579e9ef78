; Each function is named after a combine rule, and makes it fire. A test holds that every rule has
; one. They are compiled for riscv32, and for msp430 if the rule did not fire there.

@table = external global [8 x i32]

define i32 @fold(i32 %x) {
  %zero = sub i32 %x, %x
  %r = add i32 %zero, 5
  ret i32 %r
}

define i32 @constant-right(i32 %x, i32 %y) {
  %zero = sub i32 %x, %x
  %five = add i32 %zero, 5
  %r = add i32 %five, %y
  ret i32 %r
}

define i32 @reassociate(i32 %x) {
  %a = add i32 %x, 1
  %r = add i32 %a, 2
  ret i32 %r
}

define i32 @constant-outwards(i32 %x, i32 %y) {
  %a = add i32 %x, 1
  %r = add i32 %a, %y
  ret i32 %r
}

define ptr @global-offset() {
  ret ptr getelementptr (i32, ptr @table, i32 2)
}

define i32 @add-negation(i32 %x, i32 %y) {
  %a = sub i32 0, %y
  %r = add i32 %x, %a
  ret i32 %r
}

define i32 @sub-constant(i32 %x) {
  %r = sub i32 %x, 3
  ret i32 %r
}

define i32 @cancel-self(i32 %x) {
  %r = xor i32 %x, %x
  ret i32 %r
}

define i32 @mul-zero(i32 %x) {
  %r = mul i32 %x, 0
  ret i32 %r
}

define i32 @mul-pow2(i32 %x) {
  %r = mul i32 %x, 8
  ret i32 %r
}

define i32 @mul-negative-pow2(i32 %x) {
  %r = mul i32 %x, -4
  ret i32 %r
}

define i32 @mul-shift-add(i32 %x) {
  %r = mul i32 %x, 10
  ret i32 %r
}

define i32 @udiv-pow2(i32 %x) {
  %r = udiv i32 %x, 8
  ret i32 %r
}

define i32 @urem-pow2(i32 %x) {
  %r = urem i32 %x, 8
  ret i32 %r
}

define i32 @sdiv-pow2(i32 %x) {
  %r = sdiv i32 %x, 8
  ret i32 %r
}

define i32 @srem-pow2(i32 %x) {
  %r = srem i32 %x, 8
  ret i32 %r
}

define i32 @same-operands(i32 %x) {
  %r = or i32 %x, %x
  ret i32 %r
}

define i32 @non-negative-division(i32 %x) {
  %a = lshr i32 %x, 1
  %r = sdiv i32 %a, 7
  ret i32 %r
}

define i32 @known-constant(i32 %x) {
  %a = shl i32 %x, 8
  %r = and i32 %a, 255
  ret i32 %r
}

define i32 @redundant-and(i32 %x) {
  %a = lshr i32 %x, 24
  %r = and i32 %a, 255
  ret i32 %r
}

define i32 @unused-high-bits(i32 %x) {
  %a = and i32 %x, 65535
  %r = shl i32 %a, 20
  ret i32 %r
}

define i32 @shift-of-shift(i32 %x) {
  %a = shl i32 %x, 2
  %r = shl i32 %a, 3
  ret i32 %r
}

define i32 @shifts-to-mask(i32 %x) {
  %a = lshr i32 %x, 4
  %r = shl i32 %a, 4
  ret i32 %r
}

define i32 @shifts-to-sext(i32 %x) {
  %a = shl i32 %x, 24
  %r = ashr i32 %a, 24
  ret i32 %r
}

define i32 @non-negative-sign(i32 %x) {
  %a = and i32 %x, 255
  %r = ashr i32 %a, 2
  ret i32 %r
}

define i32 @extend-truncate(i32 %x) {
  %a = trunc i32 %x to i8
  %r = zext i8 %a to i32
  ret i32 %r
}

define i32 @redundant-sext(i8 signext %x) {
  %r = sext i8 %x to i32
  ret i32 %r
}

define i1 @compare-constant-right(i32 %x) {
  %r = icmp ult i32 5, %x
  ret i1 %r
}

define i1 @compare-settled(i32 %x) {
  %r = icmp uge i32 %x, 0
  ret i1 %r
}

define i1 @compare-with-zero(i32 %x) {
  %r = icmp sgt i32 %x, -1
  ret i1 %r
}

define i1 @compare-difference(i32 %x, i32 %y) {
  %a = sub i32 %x, %y
  %r = icmp eq i32 %a, 0
  ret i1 %r
}

define i1 @compare-comparison(i32 %x, i32 %y) {
  %a = icmp slt i32 %x, %y
  %b = zext i1 %a to i32
  %r = icmp eq i32 %b, 0
  ret i1 %r
}

define i1 @invert-comparison(i32 %x, i32 %y) {
  %a = icmp slt i32 %x, %y
  %r = xor i1 %a, true
  ret i1 %r
}

define i32 @select-of-bits(i1 %c) {
  %r = select i1 %c, i32 1, i32 0
  ret i32 %r
}

define i1 @select-of-flags(i1 %c, i1 %d) {
  %r = select i1 %c, i1 %d, i1 false
  ret i1 %r
}

define i16 @branch-never-taken() {
  br i1 true, label %yes, label %no
yes:
  ret i16 1
no:
  ret i16 0
}

define i16 @branch-on-flipped(i1 zeroext %c) {
  br i1 %c, label %yes, label %no
yes:
  ret i16 1
no:
  ret i16 0
}

define i16 @branch-on-comparison(i16 %x) {
  %c = icmp slt i16 %x, 7
  br i1 %c, label %yes, label %no
yes:
  ret i16 1
no:
  ret i16 0
}

define i16 @select-on-comparison(i16 %x) {
  %c = icmp slt i16 %x, 7
  %r = select i1 %c, i16 %x, i16 7
  ret i16 %r
}

define void @token-factor(ptr %p) {
  %a = load i32, ptr %p
  %b = load i8, ptr %p
  store i8 0, ptr %p
  ret void
}

define void @dead-load(ptr %p) {
  %a = load i32, ptr %p
  store i32 0, ptr %p
  ret void
}

define i32 @forward-store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @extending-load(ptr %p) {
  %a = load i8, ptr %p
  %r = sext i8 %a to i32
  ret i32 %r
}

define i32 @extending-load-in-place(ptr %p) {
  %a = load i32, ptr %p
  %r = and i32 %a, 255
  ret i32 %r
}

define i32 @narrow-load(ptr %p) {
  %a = load i64, ptr %p
  %r = trunc i64 %a to i32
  ret i32 %r
}

define void @store-undef(ptr %p) {
  store i32 undef, ptr %p
  ret void
}

define void @dead-store(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define void @store-low-bits(ptr %p, i32 %x) {
  %a = and i32 %x, 65535
  %b = zext i32 %a to i64
  %c = add i64 %b, 1
  %d = trunc i64 %c to i16
  store i16 %d, ptr %p
  ret void
}

define i32 @narrow-product(i64 %a, i64 %b) {
  %p = mul i64 %a, %b
  %r = trunc i64 %p to i32
  ret i32 %r
}

define i32 @cancel-addend(i32 %a, i32 %b) {
  %s = add i32 %a, %b
  %r = sub i32 %s, %a
  ret i32 %r
}

define i32 @exact-division(i32 %a) {
  %r = sdiv exact i32 %a, 12
  ret i32 %r
}

define i32 @udiv-by-reciprocal(i32 %a) {
  %r = udiv i32 %a, 7
  ret i32 %r
}

define i32 @sdiv-by-reciprocal(i32 %a) {
  %r = sdiv i32 %a, 7
  ret i32 %r
}

define i32 @rem-by-quotient(i32 %a) {
  %r = urem i32 %a, 10
  ret i32 %r
}

define i32 @redundant-or(i32 %a) {
  %o = or i32 %a, 1
  %s = shl i32 %o, 1
  %r = or i32 %s, 2
  ret i32 %r
}

define i32 @scale-constant(i32 %a) {
  %s = add i32 %a, 1
  %r = shl i32 %s, 2
  ret i32 %r
}

define i32 @unused-low-bits(i32 %a) {
  %o = or i32 %a, 3
  %r = lshr i32 %o, 2
  ret i32 %r
}

define i32 @narrow-shifted-load(ptr %p) {
  %v = load i32, ptr %p
  %r = lshr i32 %v, 16
  ret i32 %r
}

define i1 @compare-narrow(i16 %a) {
  %w = zext i16 %a to i64
  %r = icmp slt i64 %w, 9
  ret i1 %r
}

define i1 @compare-flag-with-one(i32 %a) {
  %b = and i32 %a, 1
  %r = icmp eq i32 %b, 1
  ret i1 %r
}

define i1 @compare-flag(i32 %a) {
  %b = and i32 %a, 1
  %r = icmp ne i32 %b, 0
  ret i1 %r
}

define i32 @select-of-neighbours(i1 %c) {
  %r = select i1 %c, i32 8, i32 7
  ret i32 %r
}
