; A branch on each condition, and a loop.

define iW @if_eq(iW %a, iW %b) {
entry:
  %holds = icmp eq iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_ne(iW %a, iW %b) {
entry:
  %holds = icmp ne iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_slt(iW %a, iW %b) {
entry:
  %holds = icmp slt iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_sle(iW %a, iW %b) {
entry:
  %holds = icmp sle iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_sgt(iW %a, iW %b) {
entry:
  %holds = icmp sgt iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_sge(iW %a, iW %b) {
entry:
  %holds = icmp sge iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_ult(iW %a, iW %b) {
entry:
  %holds = icmp ult iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_ule(iW %a, iW %b) {
entry:
  %holds = icmp ule iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_ugt(iW %a, iW %b) {
entry:
  %holds = icmp ugt iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @if_uge(iW %a, iW %b) {
entry:
  %holds = icmp uge iW %a, %b
  br i1 %holds, label %yes, label %no
yes:
  ret iW 1
no:
  ret iW 2
}

define iW @sum_up_to(iW %limit) {
entry:
  %n = and iW %limit, 31
  br label %loop
loop:
  %i = phi iW [ 0, %entry ], [ %next, %loop ]
  %sum = phi iW [ 0, %entry ], [ %more, %loop ]
  %more = add iW %sum, %i
  %next = add iW %i, 1
  %again = icmp ult iW %i, %n
  br i1 %again, label %loop, label %done
done:
  ret iW %more
}

; @sum_up_to(10) = 55
