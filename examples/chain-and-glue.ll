; Chain and glue: what keeps loads, stores and calls in order
;
; A chain only orders: the store waits for both loads, which do not wait for each other. Glue
; allows nothing in between: each argument's CopyToReg is glued to the call that reads it.
target triple = "riscv32"

declare i32 @report(i32, i32)

define i32 @accumulate(ptr %total, ptr %item) {
entry:
  %old = load i32, ptr %total, align 4
  %new = load i32, ptr %item, align 4
  %sum = add i32 %old, %new
  store i32 %sum, ptr %total, align 4
  %result = tail call i32 @report(i32 %old, i32 %sum)
  ret i32 %result
}
