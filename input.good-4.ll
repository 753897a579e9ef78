; RUN: dagdbg asm %s -t riscv32
; dagdbg uses arguments in build.

define void @good() {
  ret void
}
