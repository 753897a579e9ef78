; Follows a script, which says what to put in memory, what to call, and what to read back.
; `script.rs` has the format. Each word that starts with a dollar sign is filled in.
;
; Pointers are typed, since every LLVM reads those.

@dagdbg.cursor = internal global $word $script
@dagdbg.flushed = internal global $word $script

declare $word @dagdbg.guard($word)

define void @dagdbg.start() #1 {
  $map
  ; It leaves no core dump, and on the host it can then only read, write and exit.
  call $word @dagdbg.system($word $prctl, $word 4, $word 0, $word 0)
  call $word @dagdbg.system($word $prctl, $word 22, $word 1, $word 0)
  call $word @dagdbg.system($word $read, $word 0, $word $script, $word $capacity)
  call void @dagdbg.follow()
  ret void
}

define internal $word @dagdbg.next() #0 {
  %at = load $word, $word* @dagdbg.cursor
  %after = add $word %at, $size
  store $word %after, $word* @dagdbg.cursor
  %pointer = inttoptr $word %at to $word*
  %value = load $word, $word* %pointer
  ret $word %value
}

; Writes out the script as far as it has been followed, so that a crash loses none of that.
define internal void @dagdbg.flush() #0 {
  %start = load $word, $word* @dagdbg.flushed
  %end = load $word, $word* @dagdbg.cursor
  %length = sub $word %end, %start
  call $word @dagdbg.system($word $write, $word 1, $word %start, $word %length)
  store $word %end, $word* @dagdbg.flushed
  ret void
}

define internal void @dagdbg.stop() #0 {
  call void @dagdbg.flush()
  call $word @dagdbg.system($word $exit, $word 0, $word 0, $word 0)
  ret void
}

; Copies the bytes of a step between the script and memory, and moves past them.
define internal void @dagdbg.copy($word %to, $word %from, $word %length) #0 {
entry:
  br label %test
test:
  %done = phi $word [ 0, %entry ], [ %more, %byte ]
  %is_over = icmp eq $word %done, %length
  br i1 %is_over, label %over, label %byte
byte:
  %source = add $word %from, %done
  %source_pointer = inttoptr $word %source to i8*
  %value = load volatile i8, i8* %source_pointer
  %target = add $word %to, %done
  %target_pointer = inttoptr $word %target to i8*
  store volatile i8 %value, i8* %target_pointer
  %more = add $word %done, 1
  br label %test
over:
  %at = load $word, $word* @dagdbg.cursor
  %end = add $word %at, %length
  %past = add $word %end, $padding
  %aligned = and $word %past, -$size
  store $word %aligned, $word* @dagdbg.cursor
  ret void
}

define internal void @dagdbg.follow() #0 {
entry:
  br label %step
step:
  %kind = call $word @dagdbg.next()
  %address = call $word @dagdbg.next()
  %length = call $word @dagdbg.next()
  %bytes = load $word, $word* @dagdbg.cursor
  %holder = inttoptr $word %address to $word*
  switch $word %kind, label %stop [
    $word 1, label %put
    $word 2, label %get
    $word 3, label %put_behind
    $word 4, label %get_behind
    $word 5, label %call
    $word 6, label %resume
  ]
put:
  call void @dagdbg.copy($word %address, $word %bytes, $word %length)
  br label %step
get:
  call void @dagdbg.copy($word %bytes, $word %address, $word %length)
  br label %step
put_behind:
  %target = load $word, $word* %holder
  call void @dagdbg.copy($word %target, $word %bytes, $word %length)
  br label %step
get_behind:
  %source = load $word, $word* %holder
  call void @dagdbg.copy($word %bytes, $word %source, $word %length)
  br label %step
call:
  call void @dagdbg.flush()
  %ending = call $word @dagdbg.guard($word %address)
  call void @dagdbg.note($word %ending)
  br label %step
resume:
  call void @dagdbg.flush()
  ret void
stop:
  call void @dagdbg.stop()
  ret void
}

; Writes an event over the one that the script expects, and stops if they differ.
define internal void @dagdbg.note($word %event) #0 {
  %expected = call $word @dagdbg.next()
  %at = load $word, $word* @dagdbg.cursor
  call $word @dagdbg.next()
  %seen = inttoptr $word %at to $word*
  store $word %event, $word* %seen
  %is_expected = icmp eq $word %event, %expected
  br i1 %is_expected, label %expected_event, label %other_event
other_event:
  call void @dagdbg.stop()
  ret void
expected_event:
  ret void
}

; What a stub calls. It returns when the script says so.
define void @dagdbg.event($word %event) #0 {
  call void @dagdbg.note($word %event)
  call void @dagdbg.follow()
  ret void
}

attributes #0 = { noinline nounwind $attributes }
attributes #1 = { noinline nounwind $attributes $entry }
