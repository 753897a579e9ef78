; One switch, several DAGs
;
; Sparse cases become a binary search. Each comparison gets a machine block, and so a DAG, of its
; own. Dense cases become a range check and a jump table, whose br_jt is expanded in legalize.
target triple = "riscv32"

define i32 @status_class(i32 %code) {
entry:
  switch i32 %code, label %unknown [
    i32 200, label %fine
    i32 201, label %fine
    i32 304, label %fine
    i32 404, label %missing
    i32 410, label %missing
  ]

fine:
  ret i32 1

missing:
  ret i32 2

unknown:
  ret i32 0
}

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
