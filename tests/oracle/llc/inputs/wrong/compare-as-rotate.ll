define i32 @ends_agree(i32 %word) {
  %moved = lshr i32 %word, 8
  %field = trunc i32 %moved to i5
  %up = shl i5 %field, 2
  %kept = and i5 %field, -4
  %same = icmp eq i5 %up, %kept
  %out = select i1 %same, i32 10, i32 20
  ret i32 %out
}
