; One switch, several DAGs
;
; Neighbouring cases with one target become a range, and the ranges a binary search. Each
; comparison gets a machine block, and so a DAG, of its own.
target triple = "riscv32"

define i32 @days_in(i32 %month) {
entry:
  switch i32 %month, label %long [
    i32 2, label %february
    i32 4, label %short
    i32 6, label %short
    i32 9, label %short
    i32 11, label %short
  ]

february:
  ret i32 28

short:
  ret i32 30

long:
  ret i32 31
}
