; Aggregates as values: nested, loaded, stored, selected, in PHIs, and too large to return in
; registers.
%inner = type { i8, [2 x i16], {} }
%outer = type { i1, %inner, i64, <{ i8, i32 }> }
%large = type { [9 x i32], i8 }

@first = global %outer { i1 true, %inner { i8 1, [2 x i16] [i16 2, i16 3], {} {} }, i64 -4, <{ i8, i32 }> <{ i8 5, i32 600000 }> }
@second = global %outer zeroinitializer
@pointer = global ptr @count_up

declare void @require(i1 zeroext)

define %outer @choose(i1 %which, %outer %a, %outer %b) {
  %chosen = select i1 %which, %outer %a, %outer %b
  ret %outer %chosen
}

define %large @count_up(i32 %start) {
entry:
  br label %loop
loop:
  %round = phi i8 [ 0, %entry ], [ %next, %loop ]
  %old = phi %large [ zeroinitializer, %entry ], [ %new, %loop ]
  %last = extractvalue %large %old, 0, 8
  %sum = add i32 %last, %start
  %moved = insertvalue %large %old, i32 %last, 0, 0
  %added = insertvalue %large %moved, i32 %sum, 0, 8
  %next = add i8 %round, 1
  %new = insertvalue %large %added, i8 %next, 1
  %is.done = icmp eq i8 %next, 3
  br i1 %is.done, label %end, label %loop
end:
  ret %large %new
}

; Its result is in its caller's frame, and its callee's must not be in its own.
define %large @forward(i32 %start) {
  %callee = load volatile ptr, ptr @pointer
  %result = tail call %large %callee(i32 %start)
  ret %large %result
}

define { i8, i16 } @pair(i16 %a) {
  %pair = insertvalue { i8, i16 } { i8 -1, i16 poison }, i16 %a, 1
  ret { i8, i16 } %pair
}

define {} @nothing([0 x i32] %empty) {
  ret {} {}
}

define void @is(i32 %actual, i32 %expected) {
  %holds = icmp eq i32 %actual, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define signext i16 @main() {
  %a = load %outer, ptr @first
  %chosen = call %outer @choose(i1 false, %outer zeroinitializer, %outer %a)
  %frozen = freeze %outer %chosen
  %inner = extractvalue %outer %frozen, 1
  %changed = insertvalue %inner %inner, [2 x i16] [i16 7, i16 8], 1
  %whole = insertvalue %outer %frozen, %inner %changed, 1
  store %outer %whole, ptr @second
  %flag = load volatile i1, ptr @second
  call void @require(i1 zeroext %flag)
  %short = load volatile i16, ptr getelementptr (%outer, ptr @second, i32 0, i32 1, i32 1, i32 1)
  %short.wide = zext i16 %short to i32
  call void @is(i32 %short.wide, i32 8)
  %packed = load volatile i32, ptr getelementptr (%outer, ptr @second, i32 0, i32 3, i32 1), align 1
  call void @is(i32 %packed, i32 600000)
  %wide = extractvalue %outer %whole, 2
  %wide.holds = icmp eq i64 %wide, -4
  call void @require(i1 zeroext %wide.holds)

  %large = call %large @forward(i32 100000)
  %other = call %large @count_up(i32 1)
  %large.0 = extractvalue %large %large, 0, 0
  %large.8 = extractvalue %large %large, 0, 8
  %other.8 = extractvalue %large %other, 0, 8
  call void @is(i32 %large.0, i32 200000)
  call void @is(i32 %large.8, i32 300000)
  call void @is(i32 %other.8, i32 3)

  %none = call {} @nothing([0 x i32] zeroinitializer)
  %pair = call { i8, i16 } @pair(i16 9)
  %pair.0 = extractvalue { i8, i16 } %pair, 0
  %pair.1 = extractvalue { i8, i16 } %pair, 1
  %pair.0.wide = zext i8 %pair.0 to i32
  %pair.1.wide = zext i16 %pair.1 to i32
  call void @is(i32 %pair.0.wide, i32 255)
  call void @is(i32 %pair.1.wide, i32 9)
  ret i16 0
}
