/* Frames whose size is known only when they run. */
#include "frames.h"

NOINLINE void grows(unsigned size) {
  volatile uint8_t fixed[5];
  uint8_t *first = __builtin_alloca(size), *second = __builtin_alloca(size + 3);
  fill(fixed, 5, 1), fill(first, size, 2), fill(second, size + 3, 2);
  mix(many(1, 2, 3, 4, 5, 6, 7, 8, size, first[0]));
  mix(fixed[4]), mix(first[size - 1]), mix(second[0]), mix(second[size + 2]);
}

/* Each round must give its array back. */
NOINLINE void in_a_loop(unsigned size) {
  uintptr_t first_place = 0;
  for (volatile int round = 0; round < 5; round++) {
    volatile uint8_t bytes[size];
    fill(bytes, size, 1);
    if (round == 0) first_place = (uintptr_t)bytes;
    mix(first_place == (uintptr_t)bytes);
    if (round == 2) continue;
    volatile uint32_t words[size + round + 1];
    words[size] = round + 1;
    mix(bytes[size - 1] + words[size]);
  }
}

NOINLINE void large_and_growing(unsigned size) {
  volatile uint8_t before[2500], growing[size];
  before[0] = 1, before[2499] = 2;
  fill(growing, size, 1);
  mix(before[0] + before[2499] * 3 + growing[size - 1]);
}

/* Values stay alive across the calls, so a frame pointer that is not restored shows. */
NOINLINE uint32_t recurse(unsigned depth) {
  volatile uint32_t words[depth + 1];
  uint32_t a = next_random(), b = next_random(), c = next_random();
  words[depth] = a;
  if (depth) b += recurse(depth - 1);
  return words[depth] ^ (a + b * 3 + c * 5);
}

int main(void) {
  grows(HIDE(unsigned, 1)), grows(HIDE(unsigned, 37));
  report("alloca");
  in_a_loop(HIDE(unsigned, 11));
  report("arrays");
  large_and_growing(HIDE(unsigned, 21));
  mix(recurse(HIDE(unsigned, 4)));
  report("frames");
  return 0;
}
