; The outgoing arguments take the places of the incoming ones, from which they are read.
; Not on msp430.
define i32 @rotate(i32 %left, i32 %p1, i32 %p2, i32 %p3, i32 %p4, i32 %p5, i32 %p6, i32 %p7, i32 %a, i32 %b, i32 %c) {
  %is.done = icmp eq i32 %left, 0
  br i1 %is.done, label %end, label %again
again:
  %less = sub i32 %left, 1
  %result = musttail call i32 @rotate(i32 %less, i32 %p1, i32 %p2, i32 %p3, i32 %p4, i32 %p5, i32 %p6, i32 %p7, i32 %b, i32 %c, i32 %a)
  ret i32 %result
end:
  %high = shl i32 %a, 8
  %middle = shl i32 %b, 4
  %both = or i32 %high, %middle
  %all = or i32 %both, %c
  ret i32 %all
}

define signext i16 @main() {
  %result = call i32 @rotate(i32 1000000, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 1, i32 2, i32 3)
  call void @is.i32(i32 %result, i32 561)
  ret i16 0
}

define void @is.i32(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
