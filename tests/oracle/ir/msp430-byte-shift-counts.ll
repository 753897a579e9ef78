; main returns 0. The three variable shifts of a byte, with each count from 0 to 7, against
; results that are built one constant shift at a time. C alone gives few shifts of 8 bits.
target triple = "msp430"

define i16 @shl(i16 %word, i8 %count) noinline {
entry:
  %byte = trunc i16 %word to i8
  %moved = shl i8 %byte, %count
  %wide = zext i8 %moved to i16
  ret i16 %wide
}

define i16 @lshr(i16 %word, i8 %count) noinline {
entry:
  %byte = trunc i16 %word to i8
  %moved = lshr i8 %byte, %count
  %wide = zext i8 %moved to i16
  ret i16 %wide
}

define i16 @ashr(i16 %word, i8 %count) noinline {
entry:
  %byte = trunc i16 %word to i8
  %moved = ashr i8 %byte, %count
  %wide = zext i8 %moved to i16
  ret i16 %wide
}

define i16 @main() {
entry:
  br label %loop

loop:
  %count = phi i8 [ 0, %entry ], [ %count.next, %advance ]
  %shl.want = phi i16 [ 165, %entry ], [ %shl.next, %advance ]
  %lshr.want = phi i16 [ 165, %entry ], [ %lshr.next, %advance ]
  %ashr.want = phi i16 [ 165, %entry ], [ %ashr.next, %advance ]
  ; 0x5aa5, whose low byte is 165
  %shl.got = call i16 @shl(i16 23205, i8 %count)
  %lshr.got = call i16 @lshr(i16 23205, i8 %count)
  %ashr.got = call i16 @ashr(i16 23205, i8 %count)
  %shl.ok = icmp eq i16 %shl.got, %shl.want
  %lshr.ok = icmp eq i16 %lshr.got, %lshr.want
  %ashr.ok = icmp eq i16 %ashr.got, %ashr.want
  %logical.ok = and i1 %shl.ok, %lshr.ok
  %ok = and i1 %logical.ok, %ashr.ok
  br i1 %ok, label %advance, label %wrong

advance:
  %doubled = shl i16 %shl.want, 1
  %shl.next = and i16 %doubled, 255
  %lshr.next = lshr i16 %lshr.want, 1
  %halved = lshr i16 %ashr.want, 1
  %ashr.next = or i16 %halved, 128
  %count.next = add i8 %count, 1
  %again = icmp ult i8 %count.next, 8
  br i1 %again, label %loop, label %right

right:
  ret i16 0

wrong:
  ret i16 1
}
