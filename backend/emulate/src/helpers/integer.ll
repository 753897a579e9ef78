; Integer helpers for one width. `$int` is its type, `$top` its highest bit and `$mode` the letters
; that libgcc's names have for it.
;
; They use only what every machine can do without a helper: adding, comparing, and shifting by one.

define $result $int @__mul$mode3($int %a, $int %b) #0 {
entry:
  br label %loop
loop:
  %sum = phi $int [ 0, %entry ], [ %next_sum, %loop ]
  %addend = phi $int [ %a, %entry ], [ %doubled, %loop ]
  %rest = phi $int [ %b, %entry ], [ %halved, %loop ]
  %is_odd = trunc $int %rest to i1
  %added = add $int %sum, %addend
  %next_sum = select i1 %is_odd, $int %added, $int %sum
  %doubled = add $int %addend, %addend
  %halved = lshr $int %rest, 1
  %is_over = icmp eq $int %halved, 0
  br i1 %is_over, label %over, label %loop
over:
  ret $int %next_sum
}

define internal $int @dagdbg.divide.$mode($int %a, $int %b, i1 %wants_rest) #0 {
entry:
  br label %loop
loop:
  %turn = phi i16 [ 0, %entry ], [ %next_turn, %loop ]
  %bits = phi $int [ %a, %entry ], [ %next_bits, %loop ]
  %rest = phi $int [ 0, %entry ], [ %next_rest, %loop ]
  %overflows = icmp slt $int %rest, 0
  %is_set = icmp slt $int %bits, 0
  %bit = zext i1 %is_set to $int
  %doubled = add $int %rest, %rest
  %grown = or $int %doubled, %bit
  %is_enough = icmp uge $int %grown, %b
  %fits = or i1 %overflows, %is_enough
  %less = sub $int %grown, %b
  %next_rest = select i1 %fits, $int %less, $int %grown
  %digit = zext i1 %fits to $int
  %moved = add $int %bits, %bits
  %next_bits = or $int %moved, %digit
  %next_turn = add i16 %turn, 1
  %is_over = icmp eq i16 %turn, $top
  br i1 %is_over, label %over, label %loop
over:
  %result = select i1 %wants_rest, $int %next_rest, $int %next_bits
  ret $int %result
}

define internal $int @dagdbg.negate_if.$mode($int %value, $int %sign) #0 {
  %is_negative = icmp slt $int %sign, 0
  %negated = sub $int 0, %value
  %result = select i1 %is_negative, $int %negated, $int %value
  ret $int %result
}

define $result $int @__udiv$mode3($int %a, $int %b) #0 {
  %quotient = call $int @dagdbg.divide.$mode($int %a, $int %b, i1 false)
  ret $int %quotient
}

define $result $int @__umod$mode3($int %a, $int %b) #0 {
  %rest = call $int @dagdbg.divide.$mode($int %a, $int %b, i1 true)
  ret $int %rest
}

define $result $int @__div$mode3($int %a, $int %b) #0 {
  %size_a = call $int @dagdbg.negate_if.$mode($int %a, $int %a)
  %size_b = call $int @dagdbg.negate_if.$mode($int %b, $int %b)
  %size = call $int @dagdbg.divide.$mode($int %size_a, $int %size_b, i1 false)
  %sign = xor $int %a, %b
  %quotient = call $int @dagdbg.negate_if.$mode($int %size, $int %sign)
  ret $int %quotient
}

define $result $int @__mod$mode3($int %a, $int %b) #0 {
  %size_a = call $int @dagdbg.negate_if.$mode($int %a, $int %a)
  %size_b = call $int @dagdbg.negate_if.$mode($int %b, $int %b)
  %size = call $int @dagdbg.divide.$mode($int %size_a, $int %size_b, i1 true)
  %rest = call $int @dagdbg.negate_if.$mode($int %size, $int %a)
  ret $int %rest
}

; ARM's helpers return the quotient and the remainder at once.
define arm_aapcscc { $int, $int } @dagdbg.divmod.$mode($int %a, $int %b) #0 {
  %quotient = call $int @__div$mode3($int %a, $int %b)
  %rest = call $int @__mod$mode3($int %a, $int %b)
  %half = insertvalue { $int, $int } undef, $int %quotient, 0
  %both = insertvalue { $int, $int } %half, $int %rest, 1
  ret { $int, $int } %both
}

define arm_aapcscc { $int, $int } @dagdbg.udivmod.$mode($int %a, $int %b) #0 {
  %quotient = call $int @__udiv$mode3($int %a, $int %b)
  %rest = call $int @__umod$mode3($int %a, $int %b)
  %half = insertvalue { $int, $int } undef, $int %quotient, 0
  %both = insertvalue { $int, $int } %half, $int %rest, 1
  ret { $int, $int } %both
}

define internal $int @dagdbg.shift.$mode($int %value, $word %count, i1 %is_left, i1 %is_signed) #0 {
entry:
  %turns = and $word %count, 255
  br label %test
test:
  %current = phi $int [ %value, %entry ], [ %shifted, %turn ]
  %left = phi $word [ %turns, %entry ], [ %fewer, %turn ]
  %is_over = icmp eq $word %left, 0
  br i1 %is_over, label %over, label %turn
turn:
  %up = add $int %current, %current
  %logical = lshr $int %current, 1
  %arithmetic = ashr $int %current, 1
  %down = select i1 %is_signed, $int %arithmetic, $int %logical
  %shifted = select i1 %is_left, $int %up, $int %down
  %fewer = sub $word %left, 1
  br label %test
over:
  ret $int %current
}

define $result $int @__ashl$mode3($int %value, $word %count) #0 {
  %shifted = call $int @dagdbg.shift.$mode($int %value, $word %count, i1 true, i1 false)
  ret $int %shifted
}

define $result $int @__lshr$mode3($int %value, $word %count) #0 {
  %shifted = call $int @dagdbg.shift.$mode($int %value, $word %count, i1 false, i1 false)
  ret $int %shifted
}

define $result $int @__ashr$mode3($int %value, $word %count) #0 {
  %shifted = call $int @dagdbg.shift.$mode($int %value, $word %count, i1 false, i1 true)
  ret $int %shifted
}

; Counts the bits that are set in a value, or else its leading zeros.
define internal $word @dagdbg.count.$mode($int %value, i1 %wants_zeros) #0 {
entry:
  br label %test
test:
  %rest = phi $int [ %value, %entry ], [ %halved, %turn ]
  %ones = phi $word [ 0, %entry ], [ %more, %turn ]
  %zeros = phi $word [ $top, %entry ], [ %fewer, %turn ]
  %is_over = icmp eq $int %rest, 0
  br i1 %is_over, label %over, label %turn
turn:
  %is_odd = trunc $int %rest to i1
  %bit = zext i1 %is_odd to $word
  %more = add $word %ones, %bit
  %fewer = sub $word %zeros, 1
  %halved = lshr $int %rest, 1
  br label %test
over:
  %leading = add $word %zeros, 1
  %count = select i1 %wants_zeros, $word %leading, $word %ones
  ret $word %count
}

define $word @__popcount$mode2($int %value) #0 {
  %count = call $word @dagdbg.count.$mode($int %value, i1 false)
  ret $word %count
}

define $word @__clz$mode2($int %value) #0 {
  %count = call $word @dagdbg.count.$mode($int %value, i1 true)
  ret $word %count
}

define $result $int @__mulo$mode4($int %a, $int %b, $cint* %flag) #0 {
  %size_a = call $int @dagdbg.negate_if.$mode($int %a, $int %a)
  %size_b = call $int @dagdbg.negate_if.$mode($int %b, $int %b)
  %sign = xor $int %a, %b
  %is_negative = icmp slt $int %sign, 0
  %largest = lshr $int -1, 1
  %one_more = zext i1 %is_negative to $int
  %limit = add $int %largest, %one_more
  %most = call $int @dagdbg.divide.$mode($int %limit, $int %size_b, i1 false)
  %overflows = icmp ugt $int %size_a, %most
  %stored = zext i1 %overflows to $cint
  store $cint %stored, $cint* %flag
  %product = call $int @__mul$mode3($int %a, $int %b)
  ret $int %product
}
