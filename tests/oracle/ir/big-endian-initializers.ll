; Constants against their bytes, where the most significant comes first. Only on mips32.
@floats = constant <{ half, float, double, fp128 }> <{ half 1.0, float -2.5, double 0x7FF0000000000001, fp128 0xL00000000000000013FFF000000000000 }>
@floats.bytes = constant [30 x i8] c"\3C\00\C0\20\00\00\7F\F0\00\00\00\00\00\01\3F\FF\00\00\00\00\00\00\00\00\00\00\00\00\00\01"
@odd = constant <{ i1, i7, i24, i8 }> <{ i1 true, i7 -1, i24 -2, i8 9 }>
@odd.bytes = constant [7 x i8] c"\01\7F\FF\FF\FE\00\09"
@wide = constant i136 -4722366482869645213695
@wide.bytes = constant [17 x i8] c"\FF\FF\FF\FF\FF\FF\FF\FF\00\00\00\00\00\00\00\00\01"
@vectors = constant <{ <3 x i16>, <2 x i8>, <8 x i1>, <2 x i4> }> <{ <3 x i16> <i16 1, i16 2, i16 3>, <2 x i8> splat (i8 7), <8 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1, i1 1>, <2 x i4> <i4 1, i4 2> }>
@vectors.bytes = constant [12 x i8] c"\00\01\00\02\00\03\00\00\07\07\83\12"

define void @same(ptr %a, ptr %b, i16 %size) {
entry:
  br label %loop
loop:
  %index = phi i16 [ 0, %entry ], [ %next, %loop ]
  %at.a = getelementptr i8, ptr %a, i16 %index
  %at.b = getelementptr i8, ptr %b, i16 %index
  %actual = load volatile i8, ptr %at.a
  %expected = load volatile i8, ptr %at.b
  call void @is.i8(i8 %actual, i8 %expected)
  %next = add i16 %index, 1
  %is.done = icmp eq i16 %next, %size
  br i1 %is.done, label %end, label %loop
end:
  ret void
}

define signext i16 @main() {
  call void @same(ptr @floats, ptr @floats.bytes, i16 30)
  call void @same(ptr @odd, ptr @odd.bytes, i16 7)
  call void @same(ptr @wide, ptr @wide.bytes, i16 17)
  call void @same(ptr @vectors, ptr @vectors.bytes, i16 12)
  ret i16 0
}

define void @is.i8(i8 %actual, i8 %expected) {
  %holds = icmp eq i8 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
