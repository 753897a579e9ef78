; Inline assembly: operands by constraint
;
; Registers are filled by glued copies, as for a call. An immediate becomes a Target leaf, so that
; nothing puts it in a register. llc refuses the second function: only GCC has its constraint F.
target triple = "riscv32"

define i32 @add_five(i32 %n) {
entry:
  %sum = call i32 asm "addi $0, $1, $2", "=r,r,i"(i32 %n, i32 5)
  ret i32 %sum
}

define i32 @bits_of_pi() {
entry:
  %bits = call i32 asm "li $0, $1", "=r,F"(float 0x400921FB60000000)
  ret i32 %bits
}
