; A handler must also keep the registers that it never names, but that its callee may change.
target triple = "msp430"

declare zeroext i1 @survives_an_interrupt()
declare void @spoil_scratch_registers()

define msp430_intrcc void @handler() noinline "interrupt"="9" {
  ; Stop the timer, and its interrupts.
  store volatile i16 0, ptr inttoptr (i16 354 to ptr)
  store volatile i16 0, ptr inttoptr (i16 352 to ptr)
  tail call void @spoil_scratch_registers()
  ret void
}

define signext i16 @main() {
  %survives = call zeroext i1 @survives_an_interrupt()
  call void @require(i1 zeroext %survives)
  ret i16 0
}

declare void @require(i1 zeroext)
