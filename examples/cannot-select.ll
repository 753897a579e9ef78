; "Cannot select": a node that no pattern matches
;
; The MSP430 has no instruction for a fence, and nothing lowers one. The debugger opens on the node
; at fault, with every stage before it. The first function is not affected.
target triple = "msp430"

define i16 @fine(i16 %n) {
entry:
  %negated = sub i16 0, %n
  ret i16 %negated
}

define void @publish(ptr %ready) {
entry:
  fence release
  store volatile i16 1, ptr %ready, align 2
  ret void
}
