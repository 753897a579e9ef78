target triple = "msp430"

define i16 @shift(i16 %a, i16 %n) nounwind {
entry:
  %r = shl i16 %a, %n
  ret i16 %r
}
