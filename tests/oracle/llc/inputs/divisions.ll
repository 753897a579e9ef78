; With -enable-ipra, the code of @seventh depends on the body of @leaf.
define i32 @ninth(i32 %x) {
  %q = sdiv i32 %x, 9
  ret i32 %q
}

define internal i32 @leaf(i32 %x) noinline norecurse nounwind {
  %r = udiv i32 %x, 11
  ret i32 %r
}

define i32 @seventh(i32 %x, i32 %y) {
  %q = udiv i32 %x, 7
  %l = call i32 @leaf(i32 %q)
  %sum = add i32 %l, %y
  ret i32 %sum
}

define i32 @same(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  ret i32 %sum
}
