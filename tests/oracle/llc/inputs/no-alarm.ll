define i32 @first_lane(i64 %whole) {
  %lanes = bitcast i64 %whole to <2 x i32>
  %lane = extractelement <2 x i32> %lanes, i32 0
  ret i32 %lane
}

; MIPS lowers this to shifts by counts that are too large.
define i64 @wide_shift(i64 %value, i64 %count) {
  %shifted = lshr i64 %value, %count
  ret i64 %shifted
}

define void @plain_store(ptr %place, i32 %value) {
  store i32 %value, ptr %place
  ret void
}

; The load is narrowed, to an offset that depends on the order of bytes.
define i8 @middle_byte(ptr %place) {
  %word = load i32, ptr %place
  %upper = lshr i32 %word, 8
  %byte = trunc i32 %upper to i8
  ret i8 %byte
}

; The combiner makes a 0.5, which a dump prints as it does the other constant.
define double @nearly_half(double %number) {
  %half = fdiv double %number, 2.0
  %sum = fadd double %half, 0.50000001
  ret double %sum
}

; This becomes one rounding, which can give -0.0.
define double @any_zero(double %number) "no-signed-zeros-fp-math"="true" {
  %whole = fptosi double %number to i64
  %back = sitofp i64 %whole to double
  ret double %back
}
