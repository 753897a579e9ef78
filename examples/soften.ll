; Softening: floats without a floating-point unit
;
; In legalize-types each float becomes an integer of its size. The product and the comparison turn
; into calls, while the negation only flips a bit.
target triple = "riscv32"

define float @shrink(float %x) {
entry:
  %half = fmul float %x, 5.000000e-01
  %is.negative = fcmp olt float %half, 0.000000e+00
  %negated = fneg float %half
  %size = select i1 %is.negative, float %negated, float %half
  ret float %size
}
