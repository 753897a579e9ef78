; "Cannot select": a node that no pattern matches
;
; The MSP430 has no thread pointer, and nothing lowers a request for one. The debugger opens on the
; node at fault, with every stage before it. The first function is not affected.
target triple = "msp430"

define i16 @fine(i16 %n) {
entry:
  %negated = sub i16 0, %n
  ret i16 %negated
}

define void @publish(ptr %owner) {
entry:
  %self = call ptr @llvm.thread.pointer()
  store volatile ptr %self, ptr %owner, align 2
  ret void
}

declare ptr @llvm.thread.pointer()
