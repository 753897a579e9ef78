; Intrinsics that only advise, or that pass a value through.
@seven = global i16 7

define signext i16 @main() {
  %slot = alloca i16
  call void @llvm.lifetime.start.p0(i64 2, ptr %slot)
  %seven = load volatile i16, ptr @seven
  %is.small = icmp ult i16 %seven, 100
  call void @llvm.assume(i1 %is.small)
  %expected = call i16 @llvm.expect.i16(i16 %seven, i16 0)
  %likely = call i16 @llvm.expect.with.probability.i16(i16 %expected, i16 1, double 0.5)
  call void @llvm.prefetch.p0(ptr %slot, i32 0, i32 3, i32 1)
  call void @llvm.donothing()
  call void @llvm.sideeffect()
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i16 %likely, ptr %slot
  %invariant = call ptr @llvm.invariant.start.p0(i64 2, ptr %slot)
  %laundered = call ptr @llvm.launder.invariant.group.p0(ptr %slot)
  %value = load i16, ptr %laundered
  call void @is.i16(i16 %value, i16 7)
  call void @llvm.invariant.end.p0(ptr %invariant, i64 2, ptr %slot)
  call void @llvm.lifetime.end.p0(i64 2, ptr %slot)
  %is.constant = call i1 @llvm.is.constant.i16(i16 %seven)
  call void @is.i1(i1 %is.constant, i1 false)
  %order = call i8 @llvm.scmp.i8.i16(i16 %seven, i16 -1)
  call void @is.i8(i8 %order, i8 1)
  %unsigned.order = call i8 @llvm.ucmp.i8.i16(i16 %seven, i16 -1)
  call void @is.i8(i8 %unsigned.order, i8 -1)
  ret i16 0
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

define void @is.i16(i16 %actual, i16 %expected) {
  %holds = icmp eq i16 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i1(i1 %actual, i1 %expected) {
  %holds = icmp eq i1 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @is.i8(i8 %actual, i8 %expected) {
  %holds = icmp eq i8 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
