; A value that never changes is still there after a second return, though it looked dead in between.
; The module's own assembly supplies the two functions, and a macro that inline assembly uses.
target triple = "riscv32"

module asm ".macro nothing; .endm"
module asm ".macro each move; \5Cmove ra, 0(a0); \5Cmove sp, 4(a0)"
module asm ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11; \5Cmove s\5Cn, 8+4*\5Cn(a0); .endr; .endm"
module asm "mark: each sw; li a0, 0; ret"
module asm "rewind: each lw; li a0, 1; ret"

declare void @require(i1)
declare i32 @mark(ptr) returns_twice
declare void @rewind(ptr) noreturn

@place = global [14 x i32] zeroinitializer
@five = global i32 5

define i32 @main() {
entry:
  %kept = load volatile i32, ptr @five
  call void asm sideeffect "nothing", "~{x1},~{x5},~{x6},~{x7},~{x8},~{x9},~{x10},~{x11},~{x12},~{x13},~{x14},~{x15},~{x16},~{x17},~{x18},~{x19},~{x20},~{x21},~{x22},~{x23},~{x24},~{x25},~{x26},~{x27},~{x28},~{x29},~{x30}"()
  %again = call i32 @mark(ptr @place)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %count, label %back
count:
  %sum = phi i32 [ %kept, %entry ], [ %more, %count ]
  %more = add i32 %sum, 1
  call void asm sideeffect "nothing", "~{x1},~{x5},~{x6},~{x7},~{x8},~{x9},~{x10},~{x11},~{x12},~{x13},~{x14},~{x15},~{x16},~{x17},~{x18},~{x19},~{x20},~{x21},~{x22},~{x23},~{x24},~{x25},~{x26},~{x27},~{x28},~{x29},~{x30}"()
  %is_done = icmp eq i32 %more, 10
  br i1 %is_done, label %leave, label %count
leave:
  call void @rewind(ptr @place)
  unreachable
back:
  call void asm sideeffect "nothing", "~{x1},~{x5},~{x6},~{x7},~{x8},~{x9},~{x10},~{x11},~{x12},~{x13},~{x14},~{x15},~{x16},~{x17},~{x18},~{x19},~{x20},~{x21},~{x22},~{x23},~{x24},~{x25},~{x26},~{x27},~{x28},~{x29},~{x30}"()
  %is_kept = icmp eq i32 %kept, 5
  call void @require(i1 %is_kept)
  ret i32 0
}
