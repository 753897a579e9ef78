; Nothing throws, so each `invoke` is a call and a branch. The landing pads must still compile.
; Not on msp430
@type_info = constant i8 0

define i32 @personality(...) {
  ret i32 0
}

define void @_Unwind_Resume(ptr %exception) {
  call void @require(i1 zeroext false)
  unreachable
}

define i64 @double(i64 %a) {
  %twice = shl i64 %a, 1
  ret i64 %twice
}

define i64 @guarded(i64 %start, ptr %callee) personality ptr @personality {
entry:
  %first = invoke i64 @double(i64 %start) to label %loop unwind label %cleanup
loop:
  %value = phi i64 [ %first, %entry ], [ %next, %again ]
  %is.large = icmp ugt i64 %value, 5000000000
  br i1 %is.large, label %last, label %again
again:
  %next = invoke i64 %callee(i64 %value) to label %loop unwind label %catch
last:
  invoke void @require(i1 zeroext true) to label %end unwind label %catch
end:
  %result = phi i64 [ %value, %last ], [ %seen, %catch ]
  ret i64 %result
catch:
  %seen = phi i64 [ %value, %again ], [ %start, %last ]
  %caught = landingpad { ptr, i32 } catch ptr @type_info catch ptr null
  %selector = extractvalue { ptr, i32 } %caught, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @type_info)
  %is.ours = icmp eq i32 %selector, %id
  br i1 %is.ours, label %end, label %rethrow
cleanup:
  %unwinding = landingpad { ptr, i32 } cleanup
  br label %rethrow
rethrow:
  %exception = phi { ptr, i32 } [ %caught, %catch ], [ %unwinding, %cleanup ]
  resume { ptr, i32 } %exception
}

define signext i16 @main() {
  %result = call i64 @guarded(i64 3, ptr @double)
  call void @is.i64(i64 %result, i64 6442450944)
  ret i16 0
}

define void @is.i64(i64 %actual, i64 %expected) {
  %holds = icmp eq i64 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

declare void @require(i1 zeroext)
