define <8 x i16> @flip_by_third(<8 x i16> %other, <8 x i8> %a, <8 x i8> %b) {
  %wa = zext <8 x i8> %a to <8 x i16>
  %wb = zext <8 x i8> %b to <8 x i16>
  %diff = sub <8 x i16> %wa, %wb
  %sign = ashr <8 x i16> %other, <i16 15, i16 15, i16 15, i16 15, i16 15, i16 15, i16 15, i16 15>
  %sum = add <8 x i16> %sign, %diff
  %out = xor <8 x i16> %sign, %sum
  ret <8 x i16> %out
}
