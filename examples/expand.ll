; Expansion: a 64-bit addition on a 16-bit processor
;
; legalize-types halves the addition twice, and glue carries from one part to the next. Switch the
; target to riscv32, which has no carry flag, to see a comparison do that job.
target triple = "msp430"

define i64 @add64(i64 %a, i64 %b) {
entry:
  %sum = add i64 %a, %b
  ret i64 %sum
}
