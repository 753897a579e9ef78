; Inline assembly with each kind of constraint. Only on riscv32 and riscv64.
module asm ".text"
module asm "from_module: li a0, 42"
module asm "ret"

@cell = global [2 x i32] [i32 5, i32 6]

declare i32 @from_module()

; The output is written before the inputs are read, so it may share a register with neither.
define i32 @early_clobber(i32 %a, i32 %b) {
  %sum = call i32 asm "li $0, 100\0Aadd $0, $0, $1\0Aadd $0, $0, $2", "=&r,r,r"(i32 %a, i32 %b)
  ret i32 %sum
}

; The input lives on, so the tied operand needs a copy.
define i32 @tied(i32 %a, i32 %b) {
  %less = call i32 asm "sub $0, $0, $2", "=r,0,r"(i32 %a, i32 %b)
  %both = call i32 asm "slli $0, $0, 1\0Aadd $0, $0, $2", "=&r,0,r"(i32 %less, i32 %less)
  %sum = add i32 %both, %a
  ret i32 %sum
}

; The inputs may not be in clobbered registers, and the callee-saved ones must be restored.
define i32 @clobbers(i32 %a, i32 %b) {
  %sum = call i32 asm sideeffect "li a0, 0\0Ali a1, 0\0Ali a2, 0\0Ali t0, 0\0Ali s0, 0\0Ali s1, 0\0Ali s2, 0\0Ali ra, 0\0Aadd $0, $1, $2", "=r,r,r,~{x10},~{a1},~{x12},~{x5},~{x8},~{x9},~{s2},~{x1}"(i32 %a, i32 %b)
  %all = add i32 %sum, %a
  ret i32 %all
}

define i32 @labels(i32 %count) {
  %sum = call i32 asm "li $0, 0\0A.Lagain${:uid}: addi $0, $0, 3\0Abltu $0, $1, .Lagain${:uid} # costs $$1", "=&r,r"(i32 %count)
  ret i32 %sum
}

define signext i16 @main() {
  %kept = load volatile i32, ptr @cell
  %early = call i32 @early_clobber(i32 1, i32 2)
  %tied = call i32 @tied(i32 10, i32 3)
  %clobbered = call i32 @clobbers(i32 20, i32 3)
  call void @is.i32(i32 %kept, i32 5)
  call void @is.i32(i32 %early, i32 103)
  call void @is.i32(i32 %tied, i32 31)
  call void @is.i32(i32 %clobbered, i32 43)

  %pair = call { i32, i32 } asm "addi $0, $2, $3\0Aaddi $1, $2, $4", "=&r,=r,r,I,i"(i32 %kept, i32 -2048, i32 7)
  %pair.0 = extractvalue { i32, i32 } %pair, 0
  %pair.1 = extractvalue { i32, i32 } %pair, 1
  call void @is.i32(i32 %pair.0, i32 -2043)
  call void @is.i32(i32 %pair.1, i32 12)
  %named = call i32 asm "sub t1, a3, a5", "={x6},{x13},{a5}"(i32 %early, i32 %kept)
  call void @is.i32(i32 %named, i32 98)
  %modified = call i32 asm "add${2:i} $0, ${1:z}, $2", "=r,rJ,rI"(i32 0, i32 9)
  call void @is.i32(i32 %modified, i32 9)
  %byte = call i8 asm "addi $0, $1, 1", "=r,r"(i8 -1)
  call void @is.i8(i8 %byte, i8 0)
  %symbol = call ptr asm "lla $0, $1", "=r,i"(ptr @cell)
  call void @is.ptr(ptr %symbol, ptr @cell)

  %slot = alloca i32
  store i32 77, ptr %slot
  call void asm "lw t0, $1\0Asw t0, $0", "=*m,*m,~{x5}"(ptr elementtype(i32) getelementptr (i32, ptr @cell, i32 1), ptr elementtype(i32) %slot)
  %copied = load i32, ptr getelementptr (i32, ptr @cell, i32 1)
  call void @is.i32(i32 %copied, i32 77)
  %before = load i32, ptr %slot
  call void asm sideeffect "sw zero, 0($0)", "r,~{memory}"(ptr %slot)
  %after = load i32, ptr %slot
  call void @is.i32(i32 %before, i32 77)
  call void @is.i32(i32 %after, i32 0)

  %counted = call i32 @labels(i32 10)
  call void @is.i32(i32 %counted, i32 12)
  %answer = call i32 @from_module()
  call void @is.i32(i32 %answer, i32 42)
  ret i16 0
}

define void @is.i32(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i8(i8 %actual, i8 %expected) {
  %holds = icmp eq i8 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.ptr(ptr %actual, ptr %expected) {
  %holds = icmp eq ptr %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
