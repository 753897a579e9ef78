/* Calls in tail position: direct, mutual, indirect, with permuted arguments, and some that must
   not reuse the caller's frame. */
#include "oracle.h"

NOINLINE uint8_t is_odd(uint16_t n);
NOINLINE uint8_t is_even(uint16_t n) { return n == 0 ? 1 : is_odd(n - 1); }
NOINLINE uint8_t is_odd(uint16_t n) { return n == 0 ? 0 : is_even(n - 1); }

NOINLINE uint32_t weigh(uint32_t a, uint32_t b, uint32_t c) { return a + (b << 4) + (c << 8); }
NOINLINE uint32_t permuted(uint32_t a, uint32_t b, uint32_t c) { return weigh(c, a, b); }

/* The callee's address must survive the restoring of saved registers. */
NOINLINE uint32_t indirect(uint32_t (*callee)(uint32_t, uint32_t, uint32_t), uint32_t a) {
  uint32_t b = next_random();
  uint32_t c = next_random();
  return callee(a, b, c);
}

NOINLINE uint32_t ten(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e, uint32_t f,
                      uint32_t g, uint32_t h, uint32_t i, uint32_t j) {
  return weigh(a - b + c - d, e - f + g - h, i - 2 * j);
}

NOINLINE uint32_t needs_more_stack(uint32_t a, uint32_t b) {
  return ten(a, b, a + 1, b * 2, a + 3, b * 4, a + 5, b * 8, a + 7, b + 9);
}

NOINLINE uint32_t read_later(const uint32_t *at) {
  volatile uint32_t scratch[4] = {1, 2, 3, 4};
  return *at + scratch[3];
}

NOINLINE uint32_t lends_a_local(uint32_t a) {
  uint32_t local = a + 5;
  return read_later(&local);
}

NOINLINE int8_t narrow(int16_t a) { return (int8_t)a; }
NOINLINE uint8_t changes_the_extension(int16_t a) { return (uint8_t)narrow(a); }

int main(void) {
  show("even", is_even(HIDE(uint16_t, 100)));
  show("odd", is_even(HIDE(uint16_t, 77)));
  show("permuted", permuted(HIDE(uint32_t, 1), HIDE(uint32_t, 2), HIDE(uint32_t, 3)));
  show("indirect", indirect(permuted, next_random()));
  show("more stack", needs_more_stack(next_random(), HIDE(uint32_t, 12345)));
  show("local", lends_a_local(next_random()));
  show("extension", changes_the_extension(HIDE(int16_t, 0x1f0)));
  return 0;
}
