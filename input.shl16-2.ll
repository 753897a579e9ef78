; RUN: dagdbg asm %s -t msp430

target triple = "msp430"

define i16 @shl16(i16 %a, i16 %n) {
entry:
  %r = shl i16 %a, %n
  ret i16 %r
}
