; A comparison of vectors trips an assertion on this target.
target triple = "msp430"

define void @less(<8 x i8>* %values, <8 x i8>* %limits) {
  %value = load <8 x i8>, <8 x i8>* %values
  %limit = load <8 x i8>, <8 x i8>* %limits
  %less = icmp slt <8 x i8> %value, %limit
  %mask = sext <8 x i1> %less to <8 x i8>
  store <8 x i8> %mask, <8 x i8>* %values
  ret void
}
