; Numbers that are small, negative, and as wide as a register.

define iW @small() {
  ret iW 5
}

define iW @negative() {
  ret iW -3
}

define iW @wide() {
  %r = trunc i128 1311768467139281697 to iW
  ret iW %r
}

define iW @with_small(iW %a) {
  %sum = add iW %a, 7
  %low = and iW %sum, 255
  %r = shl iW %low, 3
  ret iW %r
}

define iW @with_wide(iW %a) {
  %wide = trunc i128 9876543210987654321 to iW
  %r = xor iW %a, %wide
  ret iW %r
}
