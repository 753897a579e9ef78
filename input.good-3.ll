; RUN: dagdbg asm %s -t riscv32
; dagdbg uses hint in regalloc.

define i32 @good(i32 %a) {
  ret i32 %a
}
