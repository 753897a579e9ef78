; Libcalls: operations that become calls
;
; The 64-bit division is a call from legalize-types on. The 32-bit one is an instruction, unless
; you run this with -mattr=-m, when legalize makes it a call too.
target triple = "riscv32"

define i64 @divide64(i64 %a, i64 %b) {
entry:
  %quotient = udiv i64 %a, %b
  ret i64 %quotient
}

define i32 @divide32(i32 %a, i32 %b) {
entry:
  %quotient = udiv i32 %a, %b
  ret i32 %quotient
}
