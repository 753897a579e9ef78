; Maths intrinsics that are no single call with one result, and the thread pointer.
; Only on riscv32 and riscv64.
@mine = dso_local thread_local global i32 0

define void @parts(double %x) noinline {
  %parts = call { double, double } @llvm.modf.f64(double %x)
  %fraction = extractvalue { double, double } %parts, 0
  %whole = extractvalue { double, double } %parts, 1
  call void @is.double(double %fraction, double -0.25)
  call void @is.double(double %whole, double -3.0)
  %same = call double @llvm.canonicalize.f64(double %x)
  call void @is.double(double %same, double -3.25)
  ret void
}

define void @circle(double %zero) noinline {
  %both = call { double, double } @llvm.sincos.f64(double %zero)
  %sine = extractvalue { double, double } %both, 0
  %cosine = extractvalue { double, double } %both, 1
  call void @is.double(double %sine, double 0.0)
  call void @is.double(double %cosine, double 1.0)
  ret void
}

define signext i16 @main() {
  call void @parts(double -3.25)
  call void @circle(double 0.0)
  ; The only thread-local variable lies right at the thread pointer.
  %thread = call ptr @llvm.thread.pointer()
  %variable = call ptr @llvm.threadlocal.address.p0(ptr @mine)
  %is.first = icmp eq ptr %thread, %variable
  call void @require(i1 zeroext %is.first)
  ret i16 0
}

define void @is.double(double %actual, double %expected) {
  %holds = fcmp oeq double %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
