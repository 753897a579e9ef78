; A `byval` argument is the callee's own copy, and `sret` names the place of the result.
%triple = type { i32, i32, i8 }

@original = global %triple { i32 1, i32 2, i8 3 }, align 4

define void @spoil(ptr sret(%triple) %result, ptr byval(%triple) align 4 %a, i16 %between, ptr byval([3 x i8]) align 1 %b) {
  %first = load i32, ptr %a, align 4
  store volatile i32 -1, ptr %a, align 4
  %b.last = getelementptr i8, ptr %b, i16 2
  %byte = load i8, ptr %b.last
  store volatile i8 -1, ptr %b.last
  %wide = zext i16 %between to i32
  %with.first = insertvalue %triple poison, i32 %first, 0
  %with.second = insertvalue %triple %with.first, i32 %wide, 1
  %whole = insertvalue %triple %with.second, i8 %byte, 2
  store %triple %whole, ptr %result
  ret void
}

; The copies must be made before the arguments that they come from are overwritten.
define void @swap(ptr sret(%triple) %result, ptr byval([3 x i8]) align 1 %b, ptr byval(%triple) align 4 %a) {
  tail call void @spoil(ptr sret(%triple) %result, ptr byval(%triple) align 4 %a, i16 77, ptr byval([3 x i8]) align 1 %b)
  ret void
}

define signext i16 @main() {
  %result = alloca %triple, align 4
  %bytes = alloca [3 x i8]
  store [3 x i8] c"abc", ptr %bytes
  call void @swap(ptr sret(%triple) %result, ptr byval([3 x i8]) align 1 %bytes, ptr byval(%triple) align 4 @original)
  %got = load %triple, ptr %result
  %got.0 = extractvalue %triple %got, 0
  %got.1 = extractvalue %triple %got, 1
  %got.2 = extractvalue %triple %got, 2
  call void @is.i32(i32 %got.0, i32 1)
  call void @is.i32(i32 %got.1, i32 77)
  call void @is.i8(i8 %got.2, i8 99)
  call void @spoil(ptr sret(%triple) %result, ptr byval(%triple) align 4 @original, i16 0, ptr byval([3 x i8]) align 1 %bytes)
  %kept = load volatile i32, ptr @original
  call void @is.i32(i32 %kept, i32 1)
  %last = getelementptr i8, ptr %bytes, i16 2
  %kept.byte = load volatile i8, ptr %last
  call void @is.i8(i8 %kept.byte, i8 99)
  ret i16 0
}

define void @is.i32(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i8(i8 %actual, i8 %expected) {
  %holds = icmp eq i8 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
