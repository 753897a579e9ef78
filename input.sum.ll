; RUN: dagdbg asm %s -t riscv32 --disable-rule=LW
; dagdbg fails in isel: Cannot select: t5: i32,ch = load<(load (s32) from %ir.p)> t0, t2, undef:i32

define i32 @sum(i32* %p) {
  %v = load i32, i32* %p
  ret i32 %v
}
