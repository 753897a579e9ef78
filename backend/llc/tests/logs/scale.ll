target triple = "riscv32"

define i32 @scale(i32 %n, i1 %big) nounwind {
entry:
  %times = mul i32 %n, 8
  br i1 %big, label %more, label %done

more:
  %sum = add i32 %times, 4096
  ret i32 %sum

done:
  ret i32 %times
}
