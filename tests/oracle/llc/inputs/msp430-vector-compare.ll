; A comparison of vectors trips an assertion on this target.
target triple = "msp430"

define <8 x i1> @less(<8 x i8> %a, <8 x i8> %b) {
  %less = icmp slt <8 x i8> %a, %b
  ret <8 x i1> %less
}
