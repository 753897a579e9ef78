; Each kind of constant in an initializer, against the bytes that it must become.
; Not on mips32.
@target = global [4 x i16] [i16 1, i16 2, i16 3, i16 4]
@third = alias i16, getelementptr ([4 x i16], ptr @target, i16 0, i16 2)
@chained = internal alias i16, ptr @third

@floats = constant <{ half, float, double, fp128 }> <{ half 1.0, float -2.5, double 0x7FF0000000000001, fp128 0xL00000000000000013FFF000000000000 }>
@floats.bytes = constant [30 x i8] c"\00\3C\00\00\20\C0\01\00\00\00\00\00\F0\7F\01\00\00\00\00\00\00\00\00\00\00\00\00\00\FF\3F"
@odd = constant <{ i1, i7, i24, i8 }> <{ i1 true, i7 -1, i24 -2, i8 9 }>
@odd.bytes = constant [7 x i8] c"\01\7F\FE\FF\FF\00\09"
@wide = constant i136 -4722366482869645213695
@wide.bytes = constant [17 x i8] c"\01\00\00\00\00\00\00\00\00\FF\FF\FF\FF\FF\FF\FF\FF"
@vectors = constant <{ <3 x i16>, <2 x i8>, <8 x i1>, <2 x i4> }> <{ <3 x i16> <i16 1, i16 2, i16 3>, <2 x i8> splat (i8 7), <8 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1, i1 1>, <2 x i4> <i4 1, i4 2> }>
@vectors.bytes = constant [12 x i8] c"\01\00\02\00\03\00\00\00\07\07\C1\21"
@padded = constant [2 x { i8, i16, [0 x i8], i8 }] [{ i8, i16, [0 x i8], i8 } { i8 34, i16 92, [0 x i8] undef, i8 10 }, { i8, i16, [0 x i8], i8 } zeroinitializer]
@padded.bytes = constant [12 x i8] c"\22\00\5C\00\0A\00\00\00\00\00\00\00"

@pointers = global { ptr, ptr, ptr, ptr, <2 x ptr> } { ptr getelementptr (i8, ptr @target, i16 6), ptr @chained, ptr inttoptr (i16 40 to ptr), ptr @main, <2 x ptr> <ptr null, ptr @target> }
@relative = global i16 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @target, i16 6) to i64), i64 ptrtoint (ptr @target to i64)) to i16)

; The linker script gathers this section between two symbols.
@listed.first = internal constant i16 11, section ".listed", align 2
@listed.second = internal constant i16 22, section ".listed", align 2
@llvm.used = appending global [2 x ptr] [ptr @listed.first, ptr @listed.second], section "llvm.metadata"
@listed_start = external global [2 x i16]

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
  call void @same(ptr @padded, ptr @padded.bytes, i16 12)

  %pointers = load volatile { ptr, ptr, ptr, ptr, <2 x ptr> }, ptr @pointers
  %offset = extractvalue { ptr, ptr, ptr, ptr, <2 x ptr> } %pointers, 0
  %alias = extractvalue { ptr, ptr, ptr, ptr, <2 x ptr> } %pointers, 1
  %number = extractvalue { ptr, ptr, ptr, ptr, <2 x ptr> } %pointers, 2
  %function = extractvalue { ptr, ptr, ptr, ptr, <2 x ptr> } %pointers, 3
  %vector = extractvalue { ptr, ptr, ptr, ptr, <2 x ptr> } %pointers, 4
  %lane = extractelement <2 x ptr> %vector, i16 1
  %fourth = load i16, ptr %offset
  %third = load i16, ptr %alias
  call void @is.i16(i16 %fourth, i16 4)
  call void @is.i16(i16 %third, i16 3)
  call void @is.ptr(ptr %number, ptr inttoptr (i16 40 to ptr))
  call void @is.ptr(ptr %function, ptr @main)
  call void @is.ptr(ptr %lane, ptr @target)
  %relative = load volatile i16, ptr @relative
  call void @is.i16(i16 %relative, i16 6)
  %listed = load volatile i16, ptr getelementptr (i16, ptr @listed_start, i16 1)
  call void @is.i16(i16 %listed, i16 22)
  ret i16 0
}

define void @is.i8(i8 %actual, i8 %expected) {
  %holds = icmp eq i8 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i16(i16 %actual, i16 %expected) {
  %holds = icmp eq i16 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.ptr(ptr %actual, ptr %expected) {
  %holds = icmp eq ptr %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
