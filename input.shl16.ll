; RUN: dagdbg asm %s -t msp430
; dagdbg uses eliminate-phi in phi-node-elimination.

define i16 @shl16(i16 %a, i16 %b) {
  %v = shl i16 %a, %b
  ret i16 %v
}
