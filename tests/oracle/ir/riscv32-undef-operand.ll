; main returns 0. Whatever value undef takes, the minimum is at most the other operand.
target triple = "riscv32"

define i32 @least(i32 %x) noinline {
  %r = call i32 @llvm.umin.i32(i32 undef, i32 %x)
  ret i32 %r
}

; It leaves in the argument registers what two different choices for undef would pick up.
define void @litter(i32 %a, i32 %b, i32 %c) noinline {
  ret void
}

define i32 @main() {
  call void @litter(i32 0, i32 99, i32 0)
  %r = call i32 @least(i32 5)
  %is_wrong = icmp ugt i32 %r, 5
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}

declare i32 @llvm.umin.i32(i32, i32)
