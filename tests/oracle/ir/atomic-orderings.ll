; The library is told each ordering, in C's numbering. Not on msp430.
@word = global i32 1
@float = global float 1.5
@last_order = external global i32
@last_failure_order = external global i32

define void @order_was(i32 %expected) {
  %order = load volatile i32, ptr @last_order
  call void @is.i32(i32 %order, i32 %expected)
  ret void
}

define signext i16 @main() {
  %relaxed = load atomic i32, ptr @word monotonic, align 4
  call void @order_was(i32 0)
  %acquired = load atomic i32, ptr @word acquire, align 4
  call void @order_was(i32 2)
  store atomic i32 2, ptr @word release, align 4
  call void @order_was(i32 3)
  %both = atomicrmw add ptr @word, i32 1 acq_rel
  call void @order_was(i32 4)
  %pair = cmpxchg ptr @word, i32 3, i32 4 seq_cst acquire
  call void @order_was(i32 5)
  %failure = load volatile i32, ptr @last_failure_order
  call void @is.i32(i32 %failure, i32 2)
  fence acquire
  fence release
  fence acq_rel
  fence seq_cst
  fence syncscope("singlethread") seq_cst
  %old = atomicrmw fadd ptr @float, float 2.0 seq_cst
  %bits = load i32, ptr @float
  call void @is.i32(i32 %bits, i32 1080033280)
  ret i16 0
}

define void @is.i32(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
