; Returning, with the result in a register that no argument came in.

define void @nothing() {
  ret void
}

define iW @second(iW %a, iW %b) {
  ret iW %b
}
