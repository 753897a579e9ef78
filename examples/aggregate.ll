; Aggregates: several values at once
;
; A struct is a merge_values of its members, which the first combine takes apart. Three words do not
; fit the result registers, so they are stored through an address that the caller passes.
target triple = "riscv32"

define { i32, i32, i32 } @neighbours(i32 %n) {
entry:
  %below = sub i32 %n, 1
  %above = add i32 %n, 1
  %first = insertvalue { i32, i32, i32 } undef, i32 %below, 0
  %second = insertvalue { i32, i32, i32 } %first, i32 %n, 1
  %all = insertvalue { i32, i32, i32 } %second, i32 %above, 2
  ret { i32, i32, i32 } %all
}
