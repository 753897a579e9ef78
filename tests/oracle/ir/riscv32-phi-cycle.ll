; main returns 0. The PHIs of one block take their values at the same time, and the exit reads
; the values from before the last edge's copies.
target triple = "riscv32"

define i32 @rotate(i32 %rounds) noinline {
entry:
  br label %loop

loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %c, %loop ]
  %c = phi i32 [ 3, %entry ], [ %a, %loop ]
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %round, 1
  %again = icmp ult i32 %round, %rounds
  br i1 %again, label %loop, label %exit

exit:
  %a.digit = shl i32 %a, 12
  %b.digit = shl i32 %b, 8
  %c.digit = shl i32 %c, 4
  %high = or i32 %a.digit, %b.digit
  %low = or i32 %c.digit, %round
  %digits = or i32 %high, %low
  ret i32 %digits
}

define i32 @main() {
entry:
  %got = call i32 @rotate(i32 4)
  %wrong = icmp ne i32 %got, 8980 ; 0x2314
  %status = zext i1 %wrong to i32
  ret i32 %status
}
