; RUN: dagdbg asm %s -t riscv32
; dagdbg uses only-ready in sched.

define void @scale() {
  ret void
}
