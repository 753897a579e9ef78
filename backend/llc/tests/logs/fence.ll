target triple = "msp430"

define i16 @same(i16 %n) nounwind {
entry:
  ret i16 %n
}

define void @publish() nounwind {
entry:
  fence release
  ret void
}
