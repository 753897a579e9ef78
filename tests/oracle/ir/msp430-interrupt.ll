; The simulator's timer enters the handler, which must keep every register and the flags.
; msp430-interrupt.s waits for it.
target triple = "msp430"

@entries = global i16 0
@values = global [3 x i64] [i64 1, i64 2, i64 3]

declare zeroext i1 @survives_an_interrupt()

define msp430_intrcc void @handler() noinline "interrupt"="9" {
entry:
  %slot = alloca i16
  ; Stop the timer, and its interrupts.
  store volatile i16 0, ptr inttoptr (i16 354 to ptr)
  store volatile i16 0, ptr inttoptr (i16 352 to ptr)
  %entries = load volatile i16, ptr @entries
  store volatile i16 %entries, ptr %slot
  ; These are twelve words at once, so every register is needed.
  %a = load volatile i64, ptr @values
  %b = load volatile i64, ptr getelementptr (i64, ptr @values, i16 1)
  %c = load volatile i64, ptr getelementptr (i64, ptr @values, i16 2)
  store volatile i64 %b, ptr @values
  store volatile i64 %c, ptr getelementptr (i64, ptr @values, i16 1)
  store volatile i64 %a, ptr getelementptr (i64, ptr @values, i16 2)
  %old = load volatile i16, ptr %slot
  %new = add i16 %old, 1
  store volatile i16 %new, ptr @entries
  ret void
}

define signext i16 @main() {
  %survives = call zeroext i1 @survives_an_interrupt()
  call void @require(i1 zeroext %survives)
  %entries = load volatile i16, ptr @entries
  call void @is.i16(i16 %entries, i16 1)
  %first = load volatile i64, ptr @values
  call void @is.i64(i64 %first, i64 2)
  ret i16 0
}

define void @is.i16(i16 %actual, i16 %expected) {
  %holds = icmp eq i16 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i64(i64 %actual, i64 %expected) {
  %holds = icmp eq i64 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
