; Register allocation with too few registers
;
; Nine words must survive the call, and the MSP430 has seven registers that do. Step through
; regalloc to see each hint, assignment and spill, and prologepilog to see the frame appear.
target triple = "msp430"

declare i16 @pause()

define i64 @survive(i64 %a, ptr %place) {
entry:
  %b = load i64, ptr %place, align 2
  %late = call i16 @pause()
  %wide = zext i16 %late to i64
  %sum = add i64 %b, %wide
  store i64 %sum, ptr %place, align 2
  ret i64 %a
}
