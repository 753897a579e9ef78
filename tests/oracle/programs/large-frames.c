/* Frames of over 2 KB and over 4 KB, beyond the reach of a RISC-V immediate. Locals, spills and
   stack arguments all lie at such offsets. */
#include "oracle.h"

NOINLINE void fill(uint16_t *items, uint16_t count, uint16_t seed) {
  while (count--) *items++ = seed += 0x3779;
}

NOINLINE uint32_t just_over(uint16_t index) {
  volatile uint8_t first = 3;
  uint16_t items[1030];
  volatile uint32_t last = 0x12345678;
  fill(items, COUNT(items), first);
  return last + items[0] + items[index] + items[1023] + items[1024] + items[1029];
}

NOINLINE uint32_t with_stack_arguments(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e,
                                       uint32_t f, uint32_t g, uint32_t h, uint32_t i, uint64_t j) {
  uint16_t low[1200], high[1200];
  fill(low, COUNT(low), (uint16_t)i);
  fill(high, COUNT(high), (uint16_t)a);
  uint32_t v0 = next_random(), v1 = next_random(), v2 = next_random(), v3 = next_random();
  uint32_t v4 = next_random(), v5 = next_random(), v6 = next_random(), v7 = next_random();
  high[1199] = low[1199] ^ (uint16_t)just_over(b & 1023);
  mix(a + v0);
  mix(b + v1);
  mix(c + v2);
  mix(d + v3);
  mix(e + v4);
  mix(f + v5);
  mix(g + v6);
  mix(h + v7);
  mix64(i + j);
  return (uint32_t)low[0] + low[c & 1023] + high[1199 - (d & 1)] + high[1198];
}

NOINLINE uint32_t recursive(uint8_t depth) {
  uint16_t items[1100];
  fill(items, COUNT(items), depth);
  uint32_t below = depth ? recursive(depth - 1) : 0;
  return (below << 4) + items[1099] + items[depth];
}

int main(void) {
  uint32_t x = next_random();
  show("just over", just_over(HIDE(uint16_t, 517)));
  mix(with_stack_arguments(x, x >> 1, x >> 2, x >> 3, x >> 4, x >> 5, x >> 6, x >> 7, x >> 8,
                           (uint64_t)x << 20));
  report("stack arguments");
  show("recursive", recursive(HIDE(uint8_t, 2)));
  return 0;
}
