; A choice between two values, and each comparison as a value.

define iW @greater(iW %a, iW %b) {
  %holds = icmp sgt iW %a, %b
  %r = select i1 %holds, iW %a, iW %b
  ret iW %r
}

define iW @by_flag(i1 %flag, iW %a, iW %b) {
  %r = select i1 %flag, iW %a, iW %b
  ret iW %r
}

define iW @is_eq(iW %a, iW %b) {
  %holds = icmp eq iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_ne(iW %a, iW %b) {
  %holds = icmp ne iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_slt(iW %a, iW %b) {
  %holds = icmp slt iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_sle(iW %a, iW %b) {
  %holds = icmp sle iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_sgt(iW %a, iW %b) {
  %holds = icmp sgt iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_sge(iW %a, iW %b) {
  %holds = icmp sge iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_ult(iW %a, iW %b) {
  %holds = icmp ult iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_ule(iW %a, iW %b) {
  %holds = icmp ule iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_ugt(iW %a, iW %b) {
  %holds = icmp ugt iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}

define iW @is_uge(iW %a, iW %b) {
  %holds = icmp uge iW %a, %b
  %r = zext i1 %holds to iW
  ret iW %r
}
