; The atomic operations that have no library call of their own, and so become loops.
@byte = global i8 -5, align 8
@word = global i32 70000, align 8
@wide = global i64 -1, align 8
@float = global float 1.5, align 8

define signext i16 @main() {
  %max = atomicrmw max ptr @byte, i8 3 seq_cst
  call void @is.i8(i8 %max, i8 -5)
  %umax = atomicrmw umax ptr @byte, i8 -7 monotonic
  call void @is.i8(i8 %umax, i8 3)
  %min = atomicrmw min ptr @byte, i8 1 acquire
  call void @is.i8(i8 %min, i8 -7)
  %umin = atomicrmw umin ptr @word, i32 -1 release
  call void @is.i32(i32 %umin, i32 70000)
  %wrapped = atomicrmw uinc_wrap ptr @word, i32 70000 seq_cst
  %unwrapped = atomicrmw udec_wrap ptr @word, i32 9 seq_cst
  call void @is.i32(i32 %unwrapped, i32 0)
  %word = load atomic i32, ptr @word unordered, align 4
  call void @is.i32(i32 %word, i32 9)
  %wide.max = atomicrmw max ptr @wide, i64 4294967296 seq_cst
  %pair = cmpxchg weak volatile ptr @wide, i64 0, i64 1 acq_rel monotonic
  %found = extractvalue { i64, i1 } %pair, 0
  %is.stored = extractvalue { i64, i1 } %pair, 1
  call void @is.i64(i64 %found, i64 4294967296)
  call void @is.i1(i1 %is.stored, i1 false)
  %old = atomicrmw xchg ptr @float, float 2.0 seq_cst
  %new = load atomic float, ptr @float acquire, align 4
  %old.bits = bitcast float %old to i32
  %new.bits = bitcast float %new to i32
  call void @is.i32(i32 %old.bits, i32 1069547520)
  call void @is.i32(i32 %new.bits, i32 1073741824)
  ; A misaligned one goes through the calls that take a size.
  store atomic i32 -2, ptr getelementptr (i8, ptr @wide, i16 1) seq_cst, align 1
  %misaligned = load atomic i32, ptr getelementptr (i8, ptr @wide, i16 1) seq_cst, align 1
  call void @is.i32(i32 %misaligned, i32 -2)
  ret i16 0
}

define void @is.i8(i8 %actual, i8 %expected) {
  %holds = icmp eq i8 %actual, %expected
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
