; A function that reads its further arguments one by one, of which there are more than fit registers.

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

define iW @variadic_sum(iW %count, ...) {
entry:
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
loop:
  %left = phi iW [ %count, %entry ], [ %fewer, %loop ]
  %sum = phi iW [ 0, %entry ], [ %more, %loop ]
  %next = va_arg ptr %list, iW
  %twice = add iW %sum, %sum
  %more = add iW %twice, %next
  %fewer = sub iW %left, 1
  %again = icmp ne iW %fewer, 0
  br i1 %again, label %loop, label %done
done:
  call void @llvm.va_end.p0(ptr %list)
  ret iW %more
}

define iW @caller(iW %a) {
  %r = call iW (iW, ...) @variadic_sum(iW 9, iW 1, iW 2, iW 3, iW 4, iW 5, iW 6, iW 7, iW 8, iW %a)
  ret iW %r
}

; @caller(9) = 1013
