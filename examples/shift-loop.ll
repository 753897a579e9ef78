; A variable shift on the MSP430 becomes a loop
;
; The processor shifts one bit at a time, and a DAG cannot hold a loop. So `shl` is only renamed
; at legalize, becomes the pseudo Shl16 at isel, and turns one block into three at finalize-isel.
; With a constant count, as in @times8, legalize makes one RLA node for each bit.
target triple = "msp430"

define i16 @shl16(i16 %a, i16 %n) {
entry:
  %r = shl i16 %a, %n
  ret i16 %r
}

define i16 @times8(i16 %a) {
entry:
  %r = shl i16 %a, 3
  ret i16 %r
}
