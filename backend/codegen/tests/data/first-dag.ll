; Straight-line functions that llc's IR passes leave alone. first-dag.txt holds the first DAG of
; each, from `llc -mattr=+m -debug-only=isel` of an LLVM 14 with assertions.
target triple = "riscv32"

%record = type { i32, i16, i8 }

@table = dso_local global [8 x i32] zeroinitializer
@elsewhere = external global [8 x i32]
@counter = global i64 0

declare void @pause()
declare i32 @nine(i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare i64 @wide(i32, i64, i64, i64, i64, i64)
declare [2 x i32] @pair([2 x i32])
declare void @fill(%record* sret(%record), i32)
declare void @consume(%record* byval(%record) align 4)
declare i32 @printf(i8*, ...)
declare dso_local signext i8 @narrow(i8 signext, i1, i16 zeroext)
declare void @llvm.memcpy.p0i8.p0i8.i32(i8*, i8*, i32, i1)
declare void @llvm.memmove.p0i8.p0i8.i32(i8*, i8*, i32, i1)
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i1)
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare i64 @llvm.fshl.i64(i64, i64, i64)
declare i32 @llvm.smax.i32(i32, i32)
declare void @llvm.trap()

define i32 @globals(i32 %i) {
  %slot = getelementptr inbounds [8 x i32], [8 x i32]* @table, i32 0, i32 %i
  %a = load i32, i32* %slot
  %b = load i32, i32* getelementptr inbounds ([8 x i32], [8 x i32]* @table, i32 0, i32 2)
  %c = load volatile i32, i32* getelementptr inbounds ([8 x i32], [8 x i32]* @elsewhere, i32 0, i32 3)
  %ab = sub i32 %a, %b
  %abc = xor i32 %ab, %c
  ret i32 %abc
}

define i64 @wide_values(i64 %a) {
  %old = load i64, i64* @counter, align 8
  %sum = add i64 %old, 4294967297
  %top = lshr i64 %sum, 40
  store i64 %top, i64* @counter, align 8
  %product = mul nuw i64 %top, %a
  ret i64 %product
}

define i64 @wide_constant() {
  ret i64 81985529216486895
}

define i32 @too_many_for_a_tail_call(i32 %a) {
  %r = tail call i32 @nine(i32 %a, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8)
  ret i32 %r
}

define i64 @split_between_register_and_stack(i64 %a) {
  %r = call i64 @wide(i32 1, i64 %a, i64 2, i64 -1, i64 %a, i64 5)
  ret i64 %r
}

define i32 @stack_arguments(i64 %a, i64 %b, i64 %c, i32 %d, i64 %split, i64 %aligned, i8 zeroext %last) {
  %sum = add i64 %split, %aligned
  %low = trunc i64 %sum to i32
  %byte = zext i8 %last to i32
  %r = or i32 %low, %byte
  ret i32 %r
}

define i32 @arguments_as_allocas(i64 %a, i64 %b, i64 %c, i64 %d, i32 %e, i32 %f) {
  %e.addr = alloca i32
  %f.addr = alloca i32
  store i32 %e, i32* %e.addr
  store i32 %f, i32* %f.addr
  call void @pause()
  ret i32 %e
}

define i32 @variadic(i8* %format, i64 %x) {
  %r = call i32 (i8*, ...) @printf(i8* %format, i64 %x, i32 1, i64 %x, i32 3, i64 %x)
  ret i32 %r
}

define signext i8 @extensions(i8 signext %a, i1 %b, i16 %c) {
  %r = tail call signext i8 @narrow(i8 signext %a, i1 %b, i16 zeroext %c)
  ret i8 %r
}

define i32 @aggregates(i32 %a) {
  %first = insertvalue [2 x i32] undef, i32 %a, 0
  %both = insertvalue [2 x i32] %first, i32 7, 1
  %back = call [2 x i32] @pair([2 x i32] %both)
  %r = extractvalue [2 x i32] %back, 1
  ret i32 %r
}

define void @structs(%record* sret(%record) %out, i32 %a) {
  call void @consume(%record* byval(%record) align 4 %out)
  tail call void @fill(%record* sret(%record) %out, i32 %a)
  ret void
}

define zeroext i1 @comparisons(i32 %a, i64 %b, i8* %p) {
  %small = icmp ult i32 5, %a
  %positive = icmp sgt i64 %b, -1
  %null = icmp eq i8* %p, null
  %both = and i1 %small, %positive
  %r = select i1 %both, i1 true, i1 %null
  ret i1 %r
}

define void @memory(i8* %a, i8* %b, i8 %byte) {
  call void @llvm.memcpy.p0i8.p0i8.i32(i8* align 4 %a, i8* align 4 %b, i32 10, i1 false)
  call void @llvm.memmove.p0i8.p0i8.i32(i8* align 4 %a, i8* align 4 %b, i32 8, i1 false)
  call void @llvm.memset.p0i8.i32(i8* align 4 %a, i8 0, i32 12, i1 false)
  call void @llvm.memset.p0i8.i32(i8* align 4 %b, i8 %byte, i32 6, i1 false)
  tail call void @llvm.memcpy.p0i8.p0i8.i32(i8* %a, i8* %b, i32 100, i1 false)
  ret void
}

define i32 @overflow(i32 %a, i32 %b) {
  %checked = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %wrapped = extractvalue { i32, i1 } %checked, 1
  %sum = extractvalue { i32, i1 } %checked, 0
  %safe = select i1 %wrapped, i32 0, i32 %sum
  %r = call i32 @llvm.smax.i32(i32 3, i32 %safe)
  ret i32 %r
}

define i64 @funnel_shifts(i64 %a, i64 %b) {
  %rotated = call i64 @llvm.fshl.i64(i64 %a, i64 %a, i64 %b)
  %r = call i64 @llvm.fshl.i64(i64 %rotated, i64 %b, i64 7)
  ret i64 %r
}

define i32 @absolute(i32 %a) {
  %negated = sub nsw i32 0, %a
  %negative = icmp slt i32 %a, 0
  %r = select i1 %negative, i32 %negated, i32 %a
  ret i32 %r
}

define i32 @indirect(i32 (i32)* %f, i8* %p, i16 %i) {
  %q = getelementptr i8, i8* %p, i16 %i
  %address = ptrtoint i8* %q to i64
  %low = trunc i64 %address to i32
  %frozen = freeze i32 %low
  %r = call i32 %f(i32 %frozen)
  ret i32 %r
}

define void @dies() {
  %byte = alloca i8
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %byte)
  store volatile i8 1, i8* %byte
  call void @llvm.trap()
  unreachable
}
