; Atomic operations on `$int`, which has `$bytes` bytes. There is only one thread.

define $result $int @__atomic_load_$bytes($int* %place) #0 {
  %value = load volatile $int, $int* %place
  ret $int %value
}

define void @__atomic_store_$bytes($int* %place, $int %value) #0 {
  store volatile $int %value, $int* %place
  ret void
}

define $result $int @__atomic_exchange_$bytes($int* %place, $int %value) #0 {
  %old = load volatile $int, $int* %place
  store volatile $int %value, $int* %place
  ret $int %old
}

define $result $int @__sync_val_compare_and_swap_$bytes($int* %place, $int %wanted, $int %value) #0 {
  %old = load volatile $int, $int* %place
  %is_same = icmp eq $int %old, %wanted
  %new = select i1 %is_same, $int %value, $int %old
  store volatile $int %new, $int* %place
  ret $int %old
}

define $result $int @__sync_lock_test_and_set_$bytes($int* %place, $int %value) #0 {
  %old = call $int @__atomic_exchange_$bytes($int* %place, $int %value)
  ret $int %old
}

define $result $int @__sync_fetch_and_$operation_$bytes($int* %place, $int %value) #0 {
  %old = call $int @__atomic_fetch_$operation_$bytes($int* %place, $int %value)
  ret $int %old
}

define void @__sync_synchronize() #0 {
  ret void
}

define $word @__atomic_compare_exchange_$bytes($int* %place, $int* %expected, $int %value) #0 {
  %old = load volatile $int, $int* %place
  %wanted = load volatile $int, $int* %expected
  %is_same = icmp eq $int %old, %wanted
  %new = select i1 %is_same, $int %value, $int %old
  store volatile $int %new, $int* %place
  store volatile $int %old, $int* %expected
  %succeeded = zext i1 %is_same to $word
  ret $word %succeeded
}

define $result $int @__atomic_fetch_$operation_$bytes($int* %place, $int %value) #0 {
  %old = load volatile $int, $int* %place
  %combined = $instruction $int %old, %value
  %new = xor $int %combined, $inverted
  store volatile $int %new, $int* %place
  ret $int %old
}
