; A million calls, which would overflow the stack if any kept its frame.
; Not on msp430.
@pointer = global ptr @ping

define i32 @ping(i32 %left, i32 %a, i32 %b) {
  %is.done = icmp eq i32 %left, 0
  br i1 %is.done, label %end, label %again
again:
  %less = sub i32 %left, 1
  %result = musttail call i32 @pong(i32 %less, i32 %b, i32 %a)
  ret i32 %result
end:
  %difference = sub i32 %a, %b
  ret i32 %difference
}

; It has a frame to take down first.
define i32 @pong(i32 %left, i32 %a, i32 %b) {
  %slot = alloca [40 x i32]
  store volatile i32 %a, ptr %slot
  %callee = load volatile ptr, ptr @pointer
  %more = add i32 %b, 1
  %result = musttail call i32 %callee(i32 %left, i32 %more, i32 %a)
  ret i32 %result
}

define signext i16 @main() {
  %result = call i32 @ping(i32 500000, i32 7, i32 2)
  call void @is.i32(i32 %result, i32 500005)
  ret i16 0
}

define void @is.i32(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
