; Two combines of LLVM 22 undo each other on this, for riscv64.

define i64 @tagged(i1 %on) {
  %base = select i1 %on, i64 44587060572238, i64 0
  %low = and i64 %base, 1005072462
  %none = icmp eq i64 %low, 0
  %bit = zext i1 %none to i64
  %out = or i64 %base, %bit
  ret i64 %out
}
