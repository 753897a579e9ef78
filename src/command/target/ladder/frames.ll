; Variables and arguments on the stack, more values than there are registers, and a large frame.

define void @put(ptr %place, iW %value) {
  store iW %value, ptr %place
  ret void
}

define iW @local(iW %a) {
  %array = alloca [3 x iW]
  %last = getelementptr iW, ptr %array, iW 2
  call void @put(ptr %last, iW %a)
  %r = load iW, ptr %last
  ret iW %r
}

define iW @tenth_less_first(iW %a0, iW %a1, iW %a2, iW %a3, iW %a4, iW %a5, iW %a6, iW %a7, iW %a8, iW %a9) {
  %r = sub iW %a9, %a0
  ret iW %r
}

define iW @many_arguments(iW %a) {
  %r = call iW @tenth_less_first(iW 1, iW 2, iW 3, iW 4, iW 5, iW 6, iW 7, iW 8, iW 9, iW %a)
  ret iW %r
}

@many = global [20 x iW] [iW 1, iW 2, iW 3, iW 4, iW 5, iW 6, iW 7, iW 8, iW 9, iW 10, iW 11, iW 12, iW 13, iW 14, iW 15, iW 16, iW 17, iW 18, iW 19, iW 20]

; The call may change the array, so all of it must be kept meanwhile.
define iW @crowded() {
  %all = load [20 x iW], ptr @many
  call void @put(ptr @many, iW 0)
  store [20 x iW] %all, ptr @many
  %r = load iW, ptr @many
  ret iW %r
}

define iW @large(iW %a) {
  %array = alloca [5000 x i8], align 8
  %far = getelementptr i8, ptr %array, iW 4800
  call void @put(ptr %far, iW %a)
  %r = load iW, ptr %far
  ret iW %r
}

; @local(7) = 7
; @many_arguments(43) = 42
; @crowded() = 1
; @large(99) = 99
