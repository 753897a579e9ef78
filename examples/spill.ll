; Register allocation with too few registers
;
; Ten words must survive the call, and the MSP430 has seven registers that do. Step through
; regalloc to see each hint, assignment and spill, and prologepilog to see the frame appear.
target triple = "msp430"

declare void @pause()

define i64 @survive(i64 %a, ptr %b, ptr %c) {
entry:
  %second = load i64, ptr %b, align 2
  %third = load i32, ptr %c, align 2
  call void @pause()
  %wide = zext i32 %third to i64
  %mixed = xor i64 %a, %second
  %result = xor i64 %mixed, %wide
  ret i64 %result
}
