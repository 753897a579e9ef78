define double @inverse_power(i8 %n) {
  %wide = zext i8 %n to i64
  %power = shl nuw i64 1, %wide
  %real = uitofp i64 %power to double
  %out = fdiv double 1.0, %real
  ret double %out
}
