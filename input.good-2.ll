; RUN: dagdbg asm %s -t riscv32 --disable-rule=PseudoRET
; dagdbg fails in isel: Cannot select: t1: ch = RISCVISD::RET_FLAG t0

define void @good() {
  ret void
}
