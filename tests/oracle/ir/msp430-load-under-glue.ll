; main returns 0. Folding %l into the xor would make a cycle: the xor needs the low half of the sum,
; which is glued to the high half, which needs %h, which is loaded after %l.
target triple = "msp430"

@first = global i16 6
@second = global i32 2

define i16 @f(ptr %p, ptr %q, i32 %a) noinline {
  %l = load i16, ptr %p
  store i16 0, ptr %p
  %h = load i16, ptr %q
  %z = zext i16 %h to i32
  %w = shl i32 %z, 16
  %s = add i32 %w, %a
  store i32 %s, ptr %q
  %low = trunc i32 %s to i16
  %r = xor i16 %low, %l
  ret i16 %r
}

define i16 @main() {
  %r = call i16 @f(ptr @first, ptr @second, i32 6)
  ret i16 %r
}
