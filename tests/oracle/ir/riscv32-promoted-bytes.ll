; main returns 0. A byte lives in a wide register whose upper bits are arbitrary, and division,
; right shifts and comparisons must not see them.
target triple = "riscv32"

define i1 @bytes_are_right(i32 %left, i32 %right) noinline {
entry:
  %a = trunc i32 %left to i8
  %b = trunc i32 %right to i8
  %udiv = udiv i8 %a, %b
  %srem = srem i8 %a, %b
  %lshr = lshr i8 %a, %b
  %ashr = ashr i8 %a, %b
  %udiv.ok = icmp eq i8 %udiv, 80
  %srem.ok = icmp eq i8 %srem, -1
  %lshr.ok = icmp eq i8 %lshr, 30
  %ashr.ok = icmp eq i8 %ashr, -2
  %signed.ok = icmp slt i8 %a, %b
  %unsigned.ok = icmp ugt i8 %a, %b
  %divisions = and i1 %udiv.ok, %srem.ok
  %shifts = and i1 %lshr.ok, %ashr.ok
  %comparisons = and i1 %signed.ok, %unsigned.ok
  %arithmetic = and i1 %divisions, %shifts
  %all = and i1 %arithmetic, %comparisons
  ret i1 %all
}

define i32 @main() {
entry:
  ; 0x123456f0 and 0xedcba903
  %right = call i1 @bytes_are_right(i32 305420016, i32 -305420029)
  %status = select i1 %right, i32 0, i32 1
  ret i32 %status
}
