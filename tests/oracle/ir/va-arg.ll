; The `va_arg` instruction, which clang expands itself for RISC-V.
define i64 @weigh(i16 %count, ...) {
  %list = alloca ptr
  %copy = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %small = va_arg ptr %list, i32
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %pointer = va_arg ptr %list, ptr
  %wide = va_arg ptr %list, i64
  %again = va_arg ptr %copy, ptr
  call void @llvm.va_end.p0(ptr %copy)
  call void @llvm.va_end.p0(ptr %list)
  call void @is.i32(i32 %small, i32 -70000)
  call void @is.ptr(ptr %pointer, ptr @weigh)
  call void @is.ptr(ptr %again, ptr @weigh)
  ret i64 %wide
}

define signext i16 @main() {
  %wide = call i64 (i16, ...) @weigh(i16 3, i32 -70000, ptr @weigh, i64 81985529216486895)
  call void @is.i64(i64 %wide, i64 81985529216486895)
  ret i16 0
}

define void @is.i32(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.ptr(ptr %actual, ptr %expected) {
  %holds = icmp eq ptr %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i64(i64 %actual, i64 %expected) {
  %holds = icmp eq i64 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
