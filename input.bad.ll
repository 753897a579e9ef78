; RUN: dagdbg asm %s -t riscv32
; dagdbg fails in build: the built-in backend does not support the intrinsic `llvm.x86.sse2.pause`

define void @bad() {
  call void @llvm.x86.sse2.pause()
  ret void
}
