; Something for most patterns of RISC-V and MSP430 to match.

@table = global [8 x i16] zeroinitializer

declare void @sink(i16)
declare void @take(ptr, ptr)
declare i16 @llvm.bswap.i16(i16)

define void @words(i32 %a, i32 %b, ptr %out) {
  %v0 = add i32 %a, %b
  store volatile i32 %v0, ptr %out
  %v1 = sub i32 %a, %b
  store volatile i32 %v1, ptr %out
  %v2 = and i32 %a, %b
  store volatile i32 %v2, ptr %out
  %v3 = or i32 %a, %b
  store volatile i32 %v3, ptr %out
  %v4 = xor i32 %a, %b
  store volatile i32 %v4, ptr %out
  %v5 = shl i32 %a, %b
  store volatile i32 %v5, ptr %out
  %v6 = lshr i32 %a, %b
  store volatile i32 %v6, ptr %out
  %v7 = ashr i32 %a, %b
  store volatile i32 %v7, ptr %out
  %v8 = mul i32 %a, %b
  store volatile i32 %v8, ptr %out
  %v9 = sdiv i32 %a, %b
  store volatile i32 %v9, ptr %out
  %v10 = udiv i32 %a, %b
  store volatile i32 %v10, ptr %out
  %v11 = srem i32 %a, %b
  store volatile i32 %v11, ptr %out
  %v12 = urem i32 %a, %b
  store volatile i32 %v12, ptr %out
  ret void
}

define void @immediates(i32 %a, ptr %out) {
  %v0 = add i32 %a, 3000
  store volatile i32 %v0, ptr %out
  %v1 = add i32 %a, -7
  store volatile i32 %v1, ptr %out
  %v2 = and i32 %a, 65535
  store volatile i32 %v2, ptr %out
  %v3 = or i32 %a, 2048
  store volatile i32 %v3, ptr %out
  %v4 = xor i32 %a, 21
  store volatile i32 %v4, ptr %out
  %v5 = ashr i32 %a, 3
  store volatile i32 %v5, ptr %out
  %v6 = lshr i32 %a, 5
  store volatile i32 %v6, ptr %out
  %v7 = mul i32 %a, 305420031
  store volatile i32 %v7, ptr %out
  ret void
}

define void @halves(i16 %a, i16 %b, ptr %out) {
  %v0 = sub i16 %a, %b
  store volatile i16 %v0, ptr %out
  %v1 = or i16 %a, %b
  store volatile i16 %v1, ptr %out
  %v2 = xor i16 %a, %b
  store volatile i16 %v2, ptr %out
  %v3 = shl i16 %a, %b
  store volatile i16 %v3, ptr %out
  %v4 = ashr i16 %a, %b
  store volatile i16 %v4, ptr %out
  %v5 = ashr i16 %a, 1
  store volatile i16 %v5, ptr %out
  %v6 = lshr i16 %a, 1
  store volatile i16 %v6, ptr %out
  %v7 = and i16 %a, 255
  store volatile i16 %v7, ptr %out
  %v8 = call i16 @llvm.bswap.i16(i16 %a)
  store volatile i16 %v8, ptr %out
  ret void
}

define void @comparisons(i32 %a, i32 %b, ptr %out) {
  %v0 = icmp eq i32 %a, %b
  store volatile i1 %v0, ptr %out
  %v1 = icmp ne i32 %a, %b
  store volatile i1 %v1, ptr %out
  %v2 = icmp slt i32 %a, %b
  store volatile i1 %v2, ptr %out
  %v3 = icmp sgt i32 %a, %b
  store volatile i1 %v3, ptr %out
  %v4 = icmp sge i32 %a, %b
  store volatile i1 %v4, ptr %out
  %v5 = icmp ule i32 %a, %b
  store volatile i1 %v5, ptr %out
  %v6 = icmp eq i32 %a, 0
  store volatile i1 %v6, ptr %out
  %v7 = icmp eq i32 %a, 77
  store volatile i1 %v7, ptr %out
  ret void
}

define void @long(i64 %a, i64 %b, ptr %out) {
  %v0 = add i64 %a, %b
  store volatile i64 %v0, ptr %out
  %v1 = sub i64 %a, %b
  store volatile i64 %v1, ptr %out
  %v2 = mul i64 %a, %b
  store volatile i64 %v2, ptr %out
  ret void
}

define i16 @cleared(i16 %a, i16 %b) {
  %not = xor i16 %b, -1
  %r = and i16 %a, %not
  ret i16 %r
}

define i32 @masked(i32 %a, i32 %b) {
  %count = and i32 %b, 15
  %r = shl i32 %a, %count
  ret i32 %r
}

define i16 @chosen(i16 %a, i16 %b) {
  %less = icmp slt i16 %a, %b
  %r = select i1 %less, i16 %a, i16 7
  ret i16 %r
}

define i16 @widened(i8 %a, i8 %b) {
  %sum = add i8 %a, %b
  %signed = sext i8 %sum to i16
  %unsigned = zext i8 %sum to i16
  %r = sub i16 %signed, %unsigned
  ret i16 %r
}

define void @loads(ptr %p, ptr %out) {
  %n0 = load volatile i8, ptr %p
  %w0 = sext i8 %n0 to i32
  store volatile i32 %w0, ptr %out
  %n1 = load volatile i8, ptr %p
  %w1 = zext i8 %n1 to i32
  store volatile i32 %w1, ptr %out
  %n2 = load volatile i16, ptr %p
  %w2 = sext i16 %n2 to i32
  store volatile i32 %w2, ptr %out
  %n3 = load volatile i16, ptr %p
  %w3 = zext i16 %n3 to i32
  store volatile i32 %w3, ptr %out
  ret void
}

define void @copies(ptr %p, ptr %q, ptr %r, ptr %s, i8 %byte, i16 %half) {
  %word = load i32, ptr %p
  store i32 %word, ptr %q
  store i8 %byte, ptr %r
  store i16 %half, ptr %s
  ret void
}

define void @addresses() {
  %slot = alloca [4 x i16]
  %third = getelementptr i16, ptr %slot, i16 2
  call void @take(ptr %third, ptr @table)
  ret void
}

define void @branches(i32 %a, i32 %b) {
  %c0 = icmp eq i32 %a, %b
  br i1 %c0, label %yes0, label %no0
yes0:
  call void @sink(i16 0)
  br label %no0
no0:
  %c1 = icmp slt i32 %a, %b
  br i1 %c1, label %yes1, label %no1
yes1:
  call void @sink(i16 1)
  br label %no1
no1:
  %c2 = icmp uge i32 %a, %b
  br i1 %c2, label %yes2, label %no2
yes2:
  call void @sink(i16 2)
  br label %no2
no2:
  %c3 = icmp sle i32 %a, %b
  br i1 %c3, label %yes3, label %no3
yes3:
  call void @sink(i16 3)
  br label %no3
no3:
  %c4 = icmp ule i32 %a, %b
  br i1 %c4, label %yes4, label %no4
yes4:
  call void @sink(i16 4)
  br label %no4
no4:
  ret void
}
