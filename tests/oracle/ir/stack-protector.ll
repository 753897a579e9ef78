; A guarded function returns as usual, until it overflows its buffer by one word.

declare void @require(i1)

@__stack_chk_guard = global ptr inttoptr (i16 19287 to ptr)
@overflows = global i1 false

; Ends the program, with status 0 only if the overflow has happened.
declare void @exit(i32)
define void @__stack_chk_fail() {
  %expected = load volatile i1, ptr @overflows
  call void @require(i1 %expected)
  call void @exit(i32 0)
  unreachable
}

define void @fill(ptr %start, i16 %count) {
entry:
  br label %next
next:
  %at = phi i16 [ 0, %entry ], [ %after, %next ]
  %byte = getelementptr i8, ptr %start, i16 %at
  store volatile i8 7, ptr %byte
  %after = add i16 %at, 1
  %done = icmp eq i16 %after, %count
  br i1 %done, label %end, label %next
end:
  ret void
}

define i16 @twice(i16 %value) {
  %sum = add i16 %value, %value
  ret i16 %sum
}

define i16 @guarded(i16 %count) sspstrong {
  %buffer = alloca [16 x i8], align 2
  %small = alloca i16
  store volatile i16 %count, ptr %small
  call void @fill(ptr %buffer, i16 %count)
  %kept = load volatile i16, ptr %small
  %result = musttail call i16 @twice(i16 %kept)
  ret i16 %result
}

define i32 @main() {
  %fits = call i16 @guarded(i16 16)
  %is_right = icmp eq i16 %fits, 32
  call void @require(i1 %is_right)
  store volatile i1 true, ptr @overflows
  call i16 @guarded(i16 24)
  ret i32 1
}
