; Vectors of pointers, and shuffles with lanes that do not matter.
@table = global [4 x i16] [i16 10, i16 20, i16 30, i16 40], align 8
@indices = global <3 x i8> <i8 3, i8 0, i8 2>

define signext i16 @main() {
  %indices = load volatile <3 x i8>, ptr @indices
  %places = getelementptr i16, ptr @table, <3 x i8> %indices
  %is.first = icmp eq <3 x ptr> %places, <ptr @table, ptr @table, ptr @table>
  %firsts = bitcast <3 x i1> %is.first to i3
  call void @is.i3(i3 %firsts, i3 2)
  %numbers = ptrtoint <3 x ptr> %places to <3 x i64>
  %moved = sub <3 x i64> %numbers, splat (i64 2)
  %pointers = inttoptr <3 x i64> %moved to <3 x ptr>
  %spread = shufflevector <3 x ptr> %pointers, <3 x ptr> poison, <4 x i32> <i32 poison, i32 2, i32 5, i32 0>
  %place = extractelement <4 x ptr> %spread, i16 3
  %value = load i16, ptr %place
  call void @is.i16(i16 %value, i16 30)
  ret i16 0
}

define void @is.i3(i3 %actual, i3 %expected) {
  %holds = icmp eq i3 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i16(i16 %actual, i16 %expected) {
  %holds = icmp eq i16 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
