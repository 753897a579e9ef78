; A branch must reach over inline assembly, whose size is known only from its lines.
; Only on riscv32 and riscv64.
@rounds = global i32 2

define signext i16 @main() {
entry:
  %rounds = load volatile i32, ptr @rounds
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %left = phi i32 [ %rounds, %entry ], [ %less, %loop ]
  %more = call i32 asm sideeffect "addi $0, $0, 1\0Aj 1f\0A.space 5000\0A1:", "=r,0"(i32 %sum)
  %less = sub i32 %left, 1
  %is.done = icmp eq i32 %less, 0
  br i1 %is.done, label %end, label %loop
end:
  call void @is.i32(i32 %more, i32 2)
  ret i16 0
}

define void @is.i32(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
