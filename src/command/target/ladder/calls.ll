; Calls by name, through a pointer and into the runtime, with a value that must outlive one.

define iW @difference(iW %a, iW %b) {
  %r = sub iW %a, %b
  ret iW %r
}

define iW @direct(iW %a, iW %b) {
  %first = call iW @difference(iW %b, iW %a)
  %r = add iW %first, %b
  ret iW %r
}

@pointer = global ptr @difference

define iW @indirect(iW %a) {
  %callee = load ptr, ptr @pointer
  %first = call iW %callee(iW %a, iW 2)
  %r = xor iW %first, %a
  ret iW %r
}

define iW @mul(iW %a, iW %b) {
  %r = mul iW %a, %b
  ret iW %r
}

define iW @sdiv(iW %a, iW %b) {
  %r = sdiv iW %a, %b
  ret iW %r
}

define iW @udiv(iW %a, iW %b) {
  %r = udiv iW %a, %b
  ret iW %r
}

define iW @srem(iW %a, iW %b) {
  %r = srem iW %a, %b
  ret iW %r
}

define iW @urem(iW %a, iW %b) {
  %r = urem iW %a, %b
  ret iW %r
}

define iW @by_ten(iW %a) {
  %r = udiv iW %a, 10
  ret iW %r
}

; @direct(3, 10) = 17
; @indirect(9) = 14
