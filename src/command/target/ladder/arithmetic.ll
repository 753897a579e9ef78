; The operations on two registers. Multiplying and dividing may be left to the runtime, but that
; takes a call, so they come later.

define iW @add(iW %a, iW %b) {
  %r = add iW %a, %b
  ret iW %r
}

define iW @sub(iW %a, iW %b) {
  %r = sub iW %a, %b
  ret iW %r
}

define iW @and(iW %a, iW %b) {
  %r = and iW %a, %b
  ret iW %r
}

define iW @or(iW %a, iW %b) {
  %r = or iW %a, %b
  ret iW %r
}

define iW @xor(iW %a, iW %b) {
  %r = xor iW %a, %b
  ret iW %r
}

define iW @shl(iW %a, iW %b) {
  %r = shl iW %a, %b
  ret iW %r
}

define iW @lshr(iW %a, iW %b) {
  %r = lshr iW %a, %b
  ret iW %r
}

define iW @ashr(iW %a, iW %b) {
  %r = ashr iW %a, %b
  ret iW %r
}
