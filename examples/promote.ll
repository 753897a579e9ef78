; Promotion: an i8 lives in the low bits of an i32
;
; At legalize-types the addition is simply done wider, since its upper bits do not matter. The
; division can see them, so its operands are sign-extended first.
target triple = "riscv32"

define i8 @average(i8 %a, i8 %b, i8 %count) {
entry:
  %sum = add i8 %a, %b
  %mean = sdiv i8 %sum, %count
  ret i8 %mean
}
