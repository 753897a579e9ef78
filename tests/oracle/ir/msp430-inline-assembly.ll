; Inline assembly with each kind of constraint.
target triple = "msp430"

@cell = global [2 x i16] [i16 5, i16 6]

; The output is written before the inputs are read, so it may share a register with neither.
define i16 @early_clobber(i16 %a, i16 %b) {
  %sum = call i16 asm "mov #100, $0\0Aadd $1, $0\0Aadd $2, $0", "=&r,r,r"(i16 %a, i16 %b)
  ret i16 %sum
}

; The input lives on, so the tied operand needs a copy.
define i16 @tied(i16 %a, i16 %b) {
  %less = call i16 asm "sub $2, $0", "=r,0,r"(i16 %a, i16 %b)
  %both = call i16 asm "rla $0\0Aadd $2, $0", "=&r,0,r"(i16 %less, i16 %less)
  %sum = add i16 %both, %a
  ret i16 %sum
}

; The inputs may not be in clobbered registers, and the callee-saved ones must be restored.
define i16 @clobbers(i16 %a, i8 %b) {
  %sum = call i16 asm sideeffect "clr r12\0Aclr r13\0Aclr r10\0Aclr r9\0Amov.b $2, $0\0Aadd $1, $0", "=&r,r,r,~{r12},~{r13},~{r10},~{r9}"(i16 %a, i8 %b)
  %all = add i16 %sum, %a
  ret i16 %all
}

define signext i16 @main() {
  %kept = load volatile i16, ptr @cell
  %early = call i16 @early_clobber(i16 1, i16 2)
  %tied = call i16 @tied(i16 10, i16 3)
  %clobbered = call i16 @clobbers(i16 20, i8 3)
  call void @is.i16(i16 %kept, i16 5)
  call void @is.i16(i16 %early, i16 103)
  call void @is.i16(i16 %tied, i16 31)
  call void @is.i16(i16 %clobbered, i16 43)

  %immediate = call i16 asm "add $2, $0", "=r,0,i"(i16 %kept, i16 -300)
  call void @is.i16(i16 %immediate, i16 -295)
  %named = call i16 asm "mov r14, r11\0Asub r15, r11", "={r11},{r14},{r15}"(i16 %early, i16 %kept)
  call void @is.i16(i16 %named, i16 98)
  %byte = call i8 asm "inc.b $0", "=r,0"(i8 -1)
  call void @is.i8(i8 %byte, i8 0)

  %slot = alloca i16
  store i16 77, ptr %slot
  call void asm "mov $1, $0", "=*m,*m"(ptr elementtype(i16) getelementptr (i16, ptr @cell, i16 1), ptr elementtype(i16) %slot)
  %copied = load i16, ptr getelementptr (i16, ptr @cell, i16 1)
  call void @is.i16(i16 %copied, i16 77)
  %before = load i16, ptr %slot
  call void asm sideeffect "clr 0($0)", "r,~{memory}"(ptr %slot)
  %after = load i16, ptr %slot
  call void @is.i16(i16 %before, i16 77)
  call void @is.i16(i16 %after, i16 0)
  ret i16 0
}

define void @is.i16(i16 %actual, i16 %expected) {
  %holds = icmp eq i16 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i8(i8 %actual, i8 %expected) {
  %holds = icmp eq i8 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
