; Vectors without vector registers
;
; Step through legalize-types. Three elements are widened to four, those are split in twos and then
; in ones, and the ones are scalarized. The fourth sum dies, since nothing stores it.
target triple = "riscv32"

define void @translate(ptr %point, ptr %offset) {
entry:
  %from = load <3 x i32>, ptr %point, align 4
  %by = load <3 x i32>, ptr %offset, align 4
  %to = add <3 x i32> %from, %by
  store <3 x i32> %to, ptr %point, align 4
  ret void
}
