; Arithmetic on floats, by integers alone. Operands are the bits of doubles. `%m` and `%e` are the
; numbers of mantissa and exponent bits in the format of the result, which is rounded only once.

; Rounds `%digits` times two to the `%power` to the nearest float. A tie goes to the even one.
define internal i64 @dagdbg.pack(i1 %is_negative, i128 %digits, i64 %power, i64 %m, i64 %e) #0 {
  %sign_place = add i64 %m, %e
  %sign_bit = zext i1 %is_negative to i64
  %sign = shl i64 %sign_bit, %sign_place
  %zeros = call i64 @dagdbg.zeros(i128 %digits)
  %normal = call i128 @dagdbg.up(i128 %digits, i64 %zeros)
  %wide_top = call i128 @dagdbg.down(i128 %normal, i64 66)
  %top = trunc i128 %wide_top to i64
  %fields = shl i64 1, %e
  %last_field = sub i64 %fields, 1
  %bias = lshr i64 %last_field, 1
  %lowest = sub i64 %power, %zeros
  %highest = add i64 %lowest, 127
  %wanted_field = add i64 %highest, %bias
  %normal_field = call i64 @dagdbg.clamp(i64 %wanted_field, i64 1, i64 %last_field)
  %too_small_by = sub i64 1, %wanted_field
  %usual_drop = sub i64 61, %m
  %wanted_drop = add i64 %usual_drop, %too_small_by
  %drop = call i64 @dagdbg.clamp(i64 %wanted_drop, i64 %usual_drop, i64 63)
  %mantissa = call i64 @dagdbg.drop_bits(i64 %top, i64 %drop, i64 0)
  ; The mantissa's leading bit adds the missing one to the exponent.
  %field = sub i64 %normal_field, 1
  %exponent = shl i64 %field, %m
  %unbounded = add i64 %exponent, %mantissa
  %infinity = shl i64 %last_field, %m
  %overflows = icmp ugt i64 %unbounded, %infinity
  %bounded = select i1 %overflows, i64 %infinity, i64 %unbounded
  %is_zero = icmp eq i128 %digits, 0
  %size = select i1 %is_zero, i64 0, i64 %bounded
  %result = or i64 %sign, %size
  ret i64 %result
}

; Drops low bits. Mode 0 rounds to even, 1 toward zero, 2 away from zero, and 3 a half away.
define internal i64 @dagdbg.drop_bits(i64 %value, i64 %count, i64 %mode) #0 {
entry:
  %unit = shl i64 1, %count
  %half = lshr i64 %unit, 1
  %nearly_unit = sub i64 %unit, 1
  switch i64 %mode, label %to_even [
    i64 1, label %toward
    i64 2, label %away
    i64 3, label %round
  ]
to_even:
  %kept = lshr i64 %value, %count
  %odd = and i64 %kept, 1
  %nearly_half = sub i64 %half, 1
  %even_bias = add i64 %nearly_half, %odd
  br label %round
toward:
  br label %round
away:
  br label %round
round:
  %bias = phi i64 [ %even_bias, %to_even ], [ 0, %toward ], [ %nearly_unit, %away ], [ %half, %entry ]
  %biased = add i64 %value, %bias
  %result = lshr i64 %biased, %count
  ret i64 %result
}

define internal i64 @dagdbg.clamp(i64 %value, i64 %least, i64 %most) #0 {
  %is_small = icmp slt i64 %value, %least
  %raised = select i1 %is_small, i64 %least, i64 %value
  %is_large = icmp sgt i64 %raised, %most
  %result = select i1 %is_large, i64 %most, i64 %raised
  ret i64 %result
}

define internal i64 @dagdbg.zeros(i128 %value) #0 {
  %wide = call i128 @llvm.ctlz.i128(i128 %value, i1 false)
  %count = trunc i128 %wide to i64
  ret i64 %count
}

define internal i128 @dagdbg.up(i128 %value, i64 %count) #0 {
  %bounded = call i64 @dagdbg.clamp(i64 %count, i64 0, i64 127)
  %places = zext i64 %bounded to i128
  %result = shl i128 %value, %places
  ret i128 %result
}

; Shifts right, and sets the lowest bit if any that was lost was set, so that rounding sees it.
define internal i128 @dagdbg.down(i128 %value, i64 %count) #0 {
  %bounded = call i64 @dagdbg.clamp(i64 %count, i64 0, i64 127)
  %places = zext i64 %bounded to i128
  %kept = lshr i128 %value, %places
  %back = call i128 @dagdbg.up(i128 %kept, i64 %bounded)
  %is_inexact = icmp ne i128 %back, %value
  %sticky = zext i1 %is_inexact to i128
  %result = or i128 %kept, %sticky
  ret i128 %result
}

define internal i64 @dagdbg.field(i64 %bits, i64 %m, i64 %e) #0 {
  %moved = lshr i64 %bits, %m
  %fields = shl i64 1, %e
  %mask = sub i64 %fields, 1
  %field = and i64 %moved, %mask
  ret i64 %field
}

; A finite float is its digits times two to its power.
define internal i128 @dagdbg.digits(i64 %bits, i64 %m, i64 %e) #0 {
  %field = call i64 @dagdbg.field(i64 %bits, i64 %m, i64 %e)
  %one = shl i64 1, %m
  %mask = sub i64 %one, 1
  %fraction = and i64 %bits, %mask
  %is_normal = icmp ne i64 %field, 0
  %leading = select i1 %is_normal, i64 %one, i64 0
  %digits = or i64 %fraction, %leading
  %wide = zext i64 %digits to i128
  ret i128 %wide
}

define internal i64 @dagdbg.power(i64 %bits, i64 %m, i64 %e) #0 {
  %field = call i64 @dagdbg.field(i64 %bits, i64 %m, i64 %e)
  %exponent = call i64 @dagdbg.clamp(i64 %field, i64 1, i64 2047)
  %last_field = call i64 @dagdbg.field(i64 -1, i64 %m, i64 %e)
  %bias = lshr i64 %last_field, 1
  %unbiased = sub i64 %exponent, %bias
  %power = sub i64 %unbiased, %m
  ret i64 %power
}

; An infinity, or a quiet NaN.
define internal i64 @dagdbg.special(i1 %is_negative, i1 %is_nan, i64 %m, i64 %e) #0 {
  %infinity = call i64 @dagdbg.pack(i1 %is_negative, i128 1, i64 2000, i64 %m, i64 %e)
  %one = shl i64 1, %m
  %half = lshr i64 %one, 1
  %quiet = select i1 %is_nan, i64 %half, i64 0
  %result = or i64 %infinity, %quiet
  ret i64 %result
}

define internal i64 @dagdbg.convert(i64 %bits, i64 %from_m, i64 %from_e, i64 %m, i64 %e) #0 {
  %sign_place = add i64 %from_m, %from_e
  %sign = lshr i64 %bits, %sign_place
  %is_negative = trunc i64 %sign to i1
  %digits = call i128 @dagdbg.digits(i64 %bits, i64 %from_m, i64 %from_e)
  %field = call i64 @dagdbg.field(i64 %bits, i64 %from_m, i64 %from_e)
  %last_field = call i64 @dagdbg.field(i64 -1, i64 %from_m, i64 %from_e)
  %is_special = icmp eq i64 %field, %last_field
  br i1 %is_special, label %special, label %finite
special:
  %one = call i128 @dagdbg.up(i128 1, i64 %from_m)
  %is_nan = icmp ne i128 %digits, %one
  %other = call i64 @dagdbg.special(i1 %is_negative, i1 %is_nan, i64 %m, i64 %e)
  ret i64 %other
finite:
  %power = call i64 @dagdbg.power(i64 %bits, i64 %from_m, i64 %from_e)
  %result = call i64 @dagdbg.pack(i1 %is_negative, i128 %digits, i64 %power, i64 %m, i64 %e)
  ret i64 %result
}

; 0 for a zero, 1 for another finite double, 2 for an infinity and 3 for a NaN.
define internal i16 @dagdbg.class(i64 %bits) #0 {
  %size = and i64 %bits, u0x7fffffffffffffff
  %is_zero = icmp eq i64 %size, 0
  %is_infinite = icmp eq i64 %size, u0x7ff0000000000000
  %is_nan = icmp ugt i64 %size, u0x7ff0000000000000
  %finite = select i1 %is_zero, i16 0, i16 1
  %number = select i1 %is_infinite, i16 2, i16 %finite
  %class = select i1 %is_nan, i16 3, i16 %number
  ret i16 %class
}

; Adds two finite numbers, whose digits fit in 106 bits.
define internal i64 @dagdbg.sum(i1 %sign_a, i128 %a, i64 %power_a, i1 %sign_b, i128 %b, i64 %power_b, i64 %m, i64 %e) #0 {
  %top_a = call i64 @dagdbg.top(i128 %a, i64 %power_a)
  %top_b = call i64 @dagdbg.top(i128 %b, i64 %power_b)
  %top = call i64 @dagdbg.clamp(i64 %top_a, i64 %top_b, i64 10000)
  %power = sub i64 %top, 126
  %left = call i128 @dagdbg.scale(i128 %a, i64 %power_a, i64 %power)
  %right = call i128 @dagdbg.scale(i128 %b, i64 %power_b, i64 %power)
  %is_difference = xor i1 %sign_a, %sign_b
  %is_swapped = icmp ult i128 %left, %right
  %large = select i1 %is_swapped, i128 %right, i128 %left
  %small = select i1 %is_swapped, i128 %left, i128 %right
  %added = add i128 %large, %small
  %subtracted = sub i128 %large, %small
  %digits = select i1 %is_difference, i128 %subtracted, i128 %added
  %large_sign = select i1 %is_swapped, i1 %sign_b, i1 %sign_a
  %zero_sign = and i1 %sign_a, %sign_b
  %is_zero = icmp eq i128 %digits, 0
  %sign = select i1 %is_zero, i1 %zero_sign, i1 %large_sign
  %result = call i64 @dagdbg.pack(i1 %sign, i128 %digits, i64 %power, i64 %m, i64 %e)
  ret i64 %result
}

; The power of two just above a number. That of zero is below any other.
define internal i64 @dagdbg.top(i128 %digits, i64 %power) #0 {
  %zeros = call i64 @dagdbg.zeros(i128 %digits)
  %length = sub i64 128, %zeros
  %top = add i64 %power, %length
  %is_zero = icmp eq i64 %length, 0
  %result = select i1 %is_zero, i64 -10000, i64 %top
  ret i64 %result
}

; The digits that a number has with another power.
define internal i128 @dagdbg.scale(i128 %digits, i64 %power, i64 %wanted) #0 {
  %left = sub i64 %power, %wanted
  %right = sub i64 %wanted, %power
  %raised = call i128 @dagdbg.up(i128 %digits, i64 %left)
  %result = call i128 @dagdbg.down(i128 %raised, i64 %right)
  ret i128 %result
}

define internal i64 @dagdbg.fma(i64 %a, i64 %b, i64 %c, i64 %m, i64 %e) #0 {
  %signs = xor i64 %a, %b
  %sign = icmp slt i64 %signs, 0
  %sign_c = icmp slt i64 %c, 0
  %class_a = call i16 @dagdbg.class(i64 %a)
  %class_b = call i16 @dagdbg.class(i64 %b)
  %class_c = call i16 @dagdbg.class(i64 %c)
  %is_a_worse = icmp ugt i16 %class_a, %class_b
  %worse = select i1 %is_a_worse, i16 %class_a, i16 %class_b
  %better = select i1 %is_a_worse, i16 %class_b, i16 %class_a
  %is_product_special = icmp uge i16 %worse, 2
  %is_c_special = icmp uge i16 %class_c, 2
  %is_special = or i1 %is_product_special, %is_c_special
  br i1 %is_special, label %special, label %finite
special:
  %has_nan_factor = icmp eq i16 %worse, 3
  %is_c_nan = icmp eq i16 %class_c, 3
  %has_nan = or i1 %has_nan_factor, %is_c_nan
  %has_zero = icmp eq i16 %better, 0
  %is_opposed = xor i1 %sign, %sign_c
  %cancels = and i1 %is_c_special, %is_opposed
  %spoils = or i1 %has_zero, %cancels
  %is_invalid = and i1 %is_product_special, %spoils
  %is_nan = or i1 %has_nan, %is_invalid
  %special_sign = select i1 %is_product_special, i1 %sign, i1 %sign_c
  %other = call i64 @dagdbg.special(i1 %special_sign, i1 %is_nan, i64 %m, i64 %e)
  ret i64 %other
finite:
  %digits_a = call i128 @dagdbg.digits(i64 %a, i64 52, i64 11)
  %digits_b = call i128 @dagdbg.digits(i64 %b, i64 52, i64 11)
  %digits_c = call i128 @dagdbg.digits(i64 %c, i64 52, i64 11)
  %power_a = call i64 @dagdbg.power(i64 %a, i64 52, i64 11)
  %power_b = call i64 @dagdbg.power(i64 %b, i64 52, i64 11)
  %power_c = call i64 @dagdbg.power(i64 %c, i64 52, i64 11)
  %digits = call i128 @__multi3(i128 %digits_a, i128 %digits_b)
  %power = add i64 %power_a, %power_b
  %result = call i64 @dagdbg.sum(i1 %sign, i128 %digits, i64 %power, i1 %sign_c, i128 %digits_c, i64 %power_c, i64 %m, i64 %e)
  ret i64 %result
}

define internal i64 @dagdbg.add(i64 %a, i64 %b, i64 %m, i64 %e) #0 {
  %result = call i64 @dagdbg.fma(i64 %a, i64 u0x3ff0000000000000, i64 %b, i64 %m, i64 %e)
  ret i64 %result
}

define internal i64 @dagdbg.sub(i64 %a, i64 %b, i64 %m, i64 %e) #0 {
  %result = call i64 @dagdbg.fma(i64 %b, i64 u0xbff0000000000000, i64 %a, i64 %m, i64 %e)
  ret i64 %result
}

define internal i64 @dagdbg.mul(i64 %a, i64 %b, i64 %m, i64 %e) #0 {
  %result = call i64 @dagdbg.fma(i64 %a, i64 %b, i64 u0x8000000000000000, i64 %m, i64 %e)
  ret i64 %result
}

define internal i64 @dagdbg.div(i64 %a, i64 %b, i64 %m, i64 %e) #0 {
entry:
  %signs = xor i64 %a, %b
  %sign = icmp slt i64 %signs, 0
  %class_a = call i16 @dagdbg.class(i64 %a)
  %class_b = call i16 @dagdbg.class(i64 %b)
  %is_a_nan = icmp eq i16 %class_a, 3
  %is_b_nan = icmp eq i16 %class_b, 3
  %has_nan = or i1 %is_a_nan, %is_b_nan
  %is_alike = icmp eq i16 %class_a, %class_b
  %is_extreme = icmp ne i16 %class_a, 1
  %is_invalid = and i1 %is_alike, %is_extreme
  %is_nan = or i1 %has_nan, %is_invalid
  %is_infinite = icmp ugt i16 %class_a, %class_b
  %is_special = or i1 %is_nan, %is_infinite
  br i1 %is_special, label %special, label %finite
special:
  %other = call i64 @dagdbg.special(i1 %sign, i1 %is_nan, i64 %m, i64 %e)
  ret i64 %other
finite:
  %digits_a = call i128 @dagdbg.digits(i64 %a, i64 52, i64 11)
  %digits_b = call i128 @dagdbg.digits(i64 %b, i64 52, i64 11)
  %power_a = call i64 @dagdbg.power(i64 %a, i64 52, i64 11)
  %power_b = call i64 @dagdbg.power(i64 %b, i64 52, i64 11)
  %zeros = call i64 @dagdbg.zeros(i128 %digits_a)
  %dividend = call i128 @dagdbg.up(i128 %digits_a, i64 %zeros)
  %quotient = call i128 @__udivti3(i128 %dividend, i128 %digits_b)
  %back = call i128 @__multi3(i128 %quotient, i128 %digits_b)
  %is_inexact = icmp ne i128 %back, %dividend
  %sticky = zext i1 %is_inexact to i128
  %marked = or i128 %quotient, %sticky
  %digits = select i1 %is_alike, i128 %marked, i128 0
  %powers = sub i64 %power_a, %power_b
  %power = sub i64 %powers, %zeros
  %result = call i64 @dagdbg.pack(i1 %sign, i128 %digits, i64 %power, i64 %m, i64 %e)
  ret i64 %result
}

define internal i64 @dagdbg.sqrt(i64 %a, i64 %m, i64 %e) #0 {
entry:
  %class = call i16 @dagdbg.class(i64 %a)
  %is_below_zero = icmp ugt i64 %a, u0x8000000000000000
  %is_special = icmp ne i16 %class, 1
  %is_trivial = or i1 %is_below_zero, %is_special
  br i1 %is_trivial, label %trivial, label %start
trivial:
  %answer = select i1 %is_below_zero, i64 -1, i64 %a
  %other = call i64 @dagdbg.convert(i64 %answer, i64 52, i64 11, i64 %m, i64 %e)
  ret i64 %other
start:
  %digits = call i128 @dagdbg.digits(i64 %a, i64 52, i64 11)
  %power = call i64 @dagdbg.power(i64 %a, i64 52, i64 11)
  %top = call i64 @dagdbg.top(i128 %digits, i64 %power)
  %lowest = sub i64 %top, 124
  %even_power = and i64 %lowest, -2
  %square = call i128 @dagdbg.scale(i128 %digits, i64 %power, i64 %even_power)
  %first_bit = call i128 @dagdbg.up(i128 1, i64 126)
  br label %turn
turn:
  %rest = phi i128 [ %square, %start ], [ %next_rest, %turn ]
  %root = phi i128 [ 0, %start ], [ %next_root, %turn ]
  %bit = phi i128 [ %first_bit, %start ], [ %next_bit, %turn ]
  %tried = add i128 %root, %bit
  %fits = icmp uge i128 %rest, %tried
  %less = sub i128 %rest, %tried
  %next_rest = select i1 %fits, i128 %less, i128 %rest
  %halved = lshr i128 %root, 1
  %grown = add i128 %halved, %bit
  %next_root = select i1 %fits, i128 %grown, i128 %halved
  %next_bit = lshr i128 %bit, 2
  %is_over = icmp eq i128 %next_bit, 0
  br i1 %is_over, label %over, label %turn
over:
  %is_inexact = icmp ne i128 %next_rest, 0
  %sticky = zext i1 %is_inexact to i128
  %marked = or i128 %next_root, %sticky
  %root_power = ashr i64 %even_power, 1
  %result = call i64 @dagdbg.pack(i1 false, i128 %marked, i64 %root_power, i64 %m, i64 %e)
  ret i64 %result
}

define internal i64 @dagdbg.fmod(i64 %a, i64 %b, i64 %m, i64 %e) #0 {
entry:
  %class_a = call i16 @dagdbg.class(i64 %a)
  %class_b = call i16 @dagdbg.class(i64 %b)
  %is_a_special = icmp uge i16 %class_a, 2
  %is_b_zero = icmp eq i16 %class_b, 0
  %is_b_nan = icmp eq i16 %class_b, 3
  %is_b_bad = or i1 %is_b_zero, %is_b_nan
  %is_nan = or i1 %is_a_special, %is_b_bad
  %size_a = and i64 %a, u0x7fffffffffffffff
  %size_b = and i64 %b, u0x7fffffffffffffff
  %is_smaller = icmp ult i64 %size_a, %size_b
  %is_trivial = or i1 %is_nan, %is_smaller
  br i1 %is_trivial, label %trivial, label %start
trivial:
  %answer = select i1 %is_nan, i64 -1, i64 %a
  %other = call i64 @dagdbg.convert(i64 %answer, i64 52, i64 11, i64 %m, i64 %e)
  ret i64 %other
start:
  %digits_a = call i128 @dagdbg.digits(i64 %a, i64 52, i64 11)
  %digits_b = call i128 @dagdbg.digits(i64 %b, i64 52, i64 11)
  %power_a = call i64 @dagdbg.power(i64 %a, i64 52, i64 11)
  %power_b = call i64 @dagdbg.power(i64 %b, i64 52, i64 11)
  %distance = sub i64 %power_a, %power_b
  br label %turn
turn:
  %rest = phi i128 [ %digits_a, %start ], [ %next_rest, %turn ]
  %left = phi i64 [ %distance, %start ], [ %fewer, %turn ]
  %places = call i64 @dagdbg.clamp(i64 %left, i64 0, i64 74)
  %raised = call i128 @dagdbg.up(i128 %rest, i64 %places)
  %next_rest = call i128 @__umodti3(i128 %raised, i128 %digits_b)
  %fewer = sub i64 %left, %places
  %is_over = icmp eq i64 %fewer, 0
  br i1 %is_over, label %over, label %turn
over:
  %sign = icmp slt i64 %a, 0
  %result = call i64 @dagdbg.pack(i1 %sign, i128 %next_rest, i64 %power_b, i64 %m, i64 %e)
  ret i64 %result
}

; Rounds to an integer, with one mode of `drop_bits` for each sign.
define internal i64 @dagdbg.whole(i64 %a, i64 %if_positive, i64 %if_negative, i64 %m, i64 %e) #0 {
  %power = call i64 @dagdbg.power(i64 %a, i64 52, i64 11)
  %is_whole = icmp sge i64 %power, 0
  br i1 %is_whole, label %same, label %round
same:
  %other = call i64 @dagdbg.convert(i64 %a, i64 52, i64 11, i64 %m, i64 %e)
  ret i64 %other
round:
  %sign = icmp slt i64 %a, 0
  %mode = select i1 %sign, i64 %if_negative, i64 %if_positive
  %wide = call i128 @dagdbg.digits(i64 %a, i64 52, i64 11)
  %digits = trunc i128 %wide to i64
  %places = sub i64 0, %power
  %count = call i64 @dagdbg.clamp(i64 %places, i64 1, i64 62)
  %rounded = call i64 @dagdbg.drop_bits(i64 %digits, i64 %count, i64 %mode)
  %whole = zext i64 %rounded to i128
  %result = call i64 @dagdbg.pack(i1 %sign, i128 %whole, i64 0, i64 %m, i64 %e)
  ret i64 %result
}

; Gives `%less`, `%equal`, `%greater` or `%unordered`.
define internal $word @dagdbg.order(i64 %a, i64 %b, $word %less, $word %equal, $word %greater, $word %unordered) #0 {
  %size_a = and i64 %a, u0x7fffffffffffffff
  %size_b = and i64 %b, u0x7fffffffffffffff
  %is_a_nan = icmp ugt i64 %size_a, u0x7ff0000000000000
  %is_b_nan = icmp ugt i64 %size_b, u0x7ff0000000000000
  %has_nan = or i1 %is_a_nan, %is_b_nan
  %left = call i64 @dagdbg.negate_if.di(i64 %size_a, i64 %a)
  %right = call i64 @dagdbg.negate_if.di(i64 %size_b, i64 %b)
  %is_less = icmp slt i64 %left, %right
  %is_equal = icmp eq i64 %left, %right
  %unequal = select i1 %is_less, $word %less, $word %greater
  %ordered = select i1 %is_equal, $word %equal, $word %unequal
  %result = select i1 %has_nan, $word %unordered, $word %ordered
  ret $word %result
}

; The one that is not a NaN, or else the smaller or the larger.
define internal i64 @dagdbg.pick(i64 %a, i64 %b, $word %unwanted, i64 %m, i64 %e) #0 {
  %order = call $word @dagdbg.order(i64 %a, i64 %b, $word -1, $word 0, $word 1, $word 0)
  %is_unwanted = icmp eq $word %order, %unwanted
  %class = call i16 @dagdbg.class(i64 %a)
  %is_nan = icmp eq i16 %class, 3
  %takes_b = or i1 %is_unwanted, %is_nan
  %picked = select i1 %takes_b, i64 %b, i64 %a
  %result = call i64 @dagdbg.convert(i64 %picked, i64 52, i64 11, i64 %m, i64 %e)
  ret i64 %result
}

define internal i128 @dagdbg.to_integer(i64 %a) #0 {
  %whole = call i64 @dagdbg.whole(i64 %a, i64 1, i64 1, i64 52, i64 11)
  %digits = call i128 @dagdbg.digits(i64 %whole, i64 52, i64 11)
  %power = call i64 @dagdbg.power(i64 %whole, i64 52, i64 11)
  %size = call i128 @dagdbg.scale(i128 %digits, i64 %power, i64 0)
  %sign = sext i64 %a to i128
  %result = call i128 @dagdbg.negate_if.ti(i128 %size, i128 %sign)
  ret i128 %result
}

define internal i64 @dagdbg.from_integer(i128 %value, i1 %is_signed, i64 %m, i64 %e) #0 {
  %sign = select i1 %is_signed, i128 %value, i128 0
  %is_negative = icmp slt i128 %sign, 0
  %size = call i128 @dagdbg.negate_if.ti(i128 %value, i128 %sign)
  %result = call i64 @dagdbg.pack(i1 %is_negative, i128 %size, i64 0, i64 %m, i64 %e)
  ret i64 %result
}
