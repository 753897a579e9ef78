; RUN: dagdbg asm %s -t riscv32

target triple = "riscv32"

define i32 @times8(i32 %x) {
entry:
  %product = mul i32 %x, 8
  ret i32 %product
}

declare i32 @sum(i32* %items, i32 %count)

declare i64 @wide(i64 %a, i64 %b)
