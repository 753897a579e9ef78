; The address of a variable, and loads and stores of each width.

@word = global iW 1234
@bytes = global [4 x i8] c"\01\82\03\84"
@half = global i16 -2

define ptr @address() {
  ret ptr @word
}

define iW @exchange(iW %new) {
  %old = load iW, ptr @word
  store iW %new, ptr @word
  ret iW %old
}

define iW @unsigned_byte() {
  %byte = load i8, ptr getelementptr (i8, ptr @bytes, iW 1)
  %r = zext i8 %byte to iW
  ret iW %r
}

define iW @signed_byte() {
  %byte = load i8, ptr getelementptr (i8, ptr @bytes, iW 3)
  %r = sext i8 %byte to iW
  ret iW %r
}

define i16 @narrow_stores(i16 %new) {
  %old = load i16, ptr @half
  store i16 %new, ptr @half
  %low = trunc i16 %new to i8
  store i8 %low, ptr @bytes
  ret i16 %old
}

; @signed_byte() = -124
