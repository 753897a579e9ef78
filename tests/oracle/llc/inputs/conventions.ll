; Every way in which the harness passes a value. Pointers are typed, so that LLVM 14 reads it.

%pair = type { i8, i32 }
%big = type { [5 x i32], i16 }

@counter = global i32 7
@hidden = internal global i16 3
@elsewhere = external global [4 x i16]
@table = constant [4 x i8] c"\01\02\04\08"
@text = private constant [3 x i8] c"%d\00"

declare i32 @answer(i32, i8 signext)
declare void @fill(i32*)
declare void @take(%big* byval(%big))
declare i32 @report(i8*, ...)
declare void @give_up(i16) noreturn
declare double @measure(float, double)

define i1 @narrow(i3 %a, i13 %b) {
  %wide = sext i3 %a to i13
  %less = icmp slt i13 %wide, %b
  ret i1 %less
}

define signext i8 @extended(i8 zeroext %a, i8 signext %b) {
  %difference = sub i8 %a, %b
  ret i8 %difference
}

define i64 @many(i8 %a, i64 %b, i16 %c, i64 %d, i32 %e, i64 %f, i32 %g, i32 %h, i32 %i, i64 %j) {
  %first = xor i64 %b, %f
  %second = sub i64 %first, %j
  %last = zext i32 %i to i64
  %sum = add i64 %second, %last
  ret i64 %sum
}

define i65 @wide(i65 %a, i128 %b) {
  %low = trunc i128 %b to i65
  %sum = add i65 %a, %low
  ret i65 %sum
}

define %pair @aggregate(%pair %given, [2 x i8] %bytes) {
  %byte = extractvalue [2 x i8] %bytes, 1
  %changed = insertvalue %pair %given, i8 %byte, 0
  ret %pair %changed
}

define <4 x i32> @lanes(<4 x i32> %a, <4 x i32> %b, <4 x i1> %mask) {
  %turned = shufflevector <4 x i32> %a, <4 x i32> undef, <4 x i32> <i32 1, i32 2, i32 3, i32 0>
  %picked = select <4 x i1> %mask, <4 x i32> %turned, <4 x i32> %b
  ret <4 x i32> %picked
}

define void @copied(%big* sret(%big) %out, %big* byval(%big) %in) {
  %from = getelementptr %big, %big* %in, i32 0, i32 0, i32 3
  %value = load i32, i32* %from
  %to = getelementptr %big, %big* %out, i32 0, i32 0, i32 1
  store i32 %value, i32* %to
  call void @take(%big* byval(%big) %in)
  ret void
}

define fastcc i16 @variables(i2 %index) {
  %at = zext i2 %index to i32
  %bit_place = getelementptr [4 x i8], [4 x i8]* @table, i32 0, i32 %at
  %bit = load i8, i8* %bit_place
  %wide = zext i8 %bit to i32
  %count = load i32, i32* @counter
  %more = add i32 %count, %wide
  store i32 %more, i32* @counter
  %place = getelementptr [4 x i16], [4 x i16]* @elsewhere, i32 0, i32 %at
  %value = load i16, i16* %place
  ret i16 %value
}

define i32 @calls(i32 %a, i8 %b) {
  %slot = alloca i32
  call void @fill(i32* %slot)
  %filled = load i32, i32* %slot
  %first = call i32 @answer(i32 %filled, i8 signext %b)
  %format = getelementptr [3 x i8], [3 x i8]* @text, i32 0, i32 0
  %second = call i32 (i8*, ...) @report(i8* %format, i32 %first, i32 %a)
  %sum = add i32 %first, %second
  ret i32 %sum
}

define i16 @may_not_return(i16 %a) {
  %is_bad = icmp slt i16 %a, 0
  br i1 %is_bad, label %bad, label %good
bad:
  call void @give_up(i16 %a)
  unreachable
good:
  ret i16 %a
}

define i32 @main() {
  %count = load i32, i32* @counter
  ret i32 %count
}

define double @floats(double %a, float %b) {
  %measured = call double @measure(float %b, double %a)
  ret double %measured
}
