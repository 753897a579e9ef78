; The combiner at work: named rules, one step at a time
;
; Step through combine1. The multiplication becomes a shift, the two constants are added up, and
; the extension moves into the load.
target triple = "riscv32"

define i32 @index(ptr %row) {
entry:
  %byte = load i8, ptr %row, align 1
  %wide = zext i8 %byte to i32
  %scaled = mul i32 %wide, 8
  %first = add i32 %scaled, 100
  %second = add i32 %first, 24
  ret i32 %second
}
