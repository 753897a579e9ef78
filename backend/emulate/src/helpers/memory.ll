; The functions of C's library on memory. Addresses are integers, which every ABI passes alike.

define internal i8 @dagdbg.byte($word %start, $word %offset) #0 {
  %address = add $word %start, %offset
  %pointer = inttoptr $word %address to i8*
  %byte = load volatile i8, i8* %pointer
  ret i8 %byte
}

define internal void @dagdbg.set_byte($word %start, $word %offset, i8 %byte) #0 {
  %address = add $word %start, %offset
  %pointer = inttoptr $word %address to i8*
  store volatile i8 %byte, i8* %pointer
  ret void
}

define $word @memmove($word %to, $word %from, $word %length) #0 {
entry:
  %goes_up = icmp ult $word %to, %from
  br label %test
test:
  %done = phi $word [ 0, %entry ], [ %more, %turn ]
  %is_over = icmp eq $word %done, %length
  br i1 %is_over, label %over, label %turn
turn:
  %more = add $word %done, 1
  %from_end = sub $word %length, %more
  %offset = select i1 %goes_up, $word %done, $word %from_end
  %byte = call i8 @dagdbg.byte($word %from, $word %offset)
  call void @dagdbg.set_byte($word %to, $word %offset, i8 %byte)
  br label %test
over:
  ret $word %to
}

define $word @memset($word %to, $word %value, $word %length) #0 {
entry:
  %byte = trunc $word %value to i8
  br label %test
test:
  %done = phi $word [ 0, %entry ], [ %more, %turn ]
  %is_over = icmp eq $word %done, %length
  br i1 %is_over, label %over, label %turn
turn:
  call void @dagdbg.set_byte($word %to, $word %done, i8 %byte)
  %more = add $word %done, 1
  br label %test
over:
  ret $word %to
}

define void @__aeabi_memset($word %to, $word %length, $word %value) #0 {
  call $word @memset($word %to, $word %value, $word %length)
  ret void
}

define void @__aeabi_memclr($word %to, $word %length) #0 {
  call $word @memset($word %to, $word 0, $word %length)
  ret void
}

define internal $word @dagdbg.compare_bytes($word %a, $word %b, $word %length, i1 %is_text) #0 {
entry:
  br label %test
test:
  %done = phi $word [ 0, %entry ], [ %more, %turn ]
  %is_over = icmp eq $word %done, %length
  br i1 %is_over, label %same, label %turn
turn:
  %left = call i8 @dagdbg.byte($word %a, $word %done)
  %right = call i8 @dagdbg.byte($word %b, $word %done)
  %more = add $word %done, 1
  %differs = icmp ne i8 %left, %right
  %is_zero = icmp eq i8 %left, 0
  %is_end = and i1 %is_zero, %is_text
  %stops = or i1 %differs, %is_end
  br i1 %stops, label %decided, label %test
decided:
  %wide_left = zext i8 %left to $word
  %wide_right = zext i8 %right to $word
  %difference = sub $word %wide_left, %wide_right
  ret $word %difference
same:
  ret $word 0
}

define $word @memcmp($word %a, $word %b, $word %length) #0 {
  %order = call $word @dagdbg.compare_bytes($word %a, $word %b, $word %length, i1 false)
  ret $word %order
}

define $word @strcmp($word %a, $word %b) #0 {
  %order = call $word @dagdbg.compare_bytes($word %a, $word %b, $word -1, i1 true)
  ret $word %order
}

define $word @strlen($word %text) #0 {
entry:
  br label %turn
turn:
  %length = phi $word [ 0, %entry ], [ %more, %turn ]
  %byte = call i8 @dagdbg.byte($word %text, $word %length)
  %more = add $word %length, 1
  %is_end = icmp eq i8 %byte, 0
  br i1 %is_end, label %over, label %turn
over:
  ret $word %length
}
