; Dividing without a division
;
; combine1 turns the division by ten into a multiplication by its reciprocal. Nothing divides 128
; bits on this target, so that division gets a loop of its own while the DAGs are built.
target triple = "riscv32"

define i32 @tenth(i32 %n) {
entry:
  %tenth = udiv i32 %n, 10
  ret i32 %tenth
}

define void @divide128(ptr %n, ptr %d) {
entry:
  %dividend = load i128, ptr %n, align 4
  %divisor = load i128, ptr %d, align 4
  %quotient = udiv i128 %dividend, %divisor
  store i128 %quotient, ptr %n, align 4
  ret void
}
