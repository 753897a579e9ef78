target triple = "riscv32"

define i32 @times8(i32 %x) {
entry:
  %product = mul i32 %x, 8
  ret i32 %product
}

define i32 @sum(i32* %items, i32 %count) {
entry:
  br label %loop

loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %slot = getelementptr i32, i32* %items, i32 %index
  %item = load i32, i32* %slot
  %more = add i32 %total, %item
  %next = add i32 %index, 1
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop

exit:
  ret i32 %more
}

define i64 @wide(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %half = sdiv i64 %sum, %b
  ret i64 %half
}
