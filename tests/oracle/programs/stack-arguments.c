/* More arguments than registers, of mixed widths, with wide ones that straddle the last register.
   Variadic calls place wide arguments differently again. */
#include "oracle.h"

NOINLINE void mixed(int8_t a, uint64_t b, int16_t c, uint32_t d, uint8_t e, int64_t f, int8_t g,
                    uint16_t h, int32_t i, int16_t j, uint64_t k, uint8_t l) {
  mix(a);
  mix64(b);
  mix(c);
  mix(d);
  mix(e);
  mix64(f);
  mix(g);
  mix(h);
  mix(i);
  mix(j);
  mix64(k);
  mix(l);
}

/* On RISC-V, half of `wide` is in a7 and half on the stack. */
NOINLINE uint64_t after_seven(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e,
                              uint32_t f, uint32_t g, uint64_t wide, int8_t last) {
  return wide + (a ^ b << 1 ^ c << 2 ^ d << 3 ^ e << 4 ^ f << 5 ^ g << 6) + last;
}

/* On MSP430, half of `wide` is in r15 and half on the stack. */
NOINLINE uint32_t after_three(uint16_t a, uint16_t b, uint16_t c, uint32_t wide, uint16_t last) {
  return (wide ^ a) + b - c + last;
}

/* On MSP430, `wide` goes to the stack, and later arguments fill the registers that it left. */
NOINLINE uint64_t after_one(uint16_t a, uint64_t wide, uint16_t b, uint32_t c) {
  return (wide ^ a) + b - c;
}

/* Incoming stack arguments become outgoing ones, in another order. */
NOINLINE void reorder(uint8_t l, uint64_t k, int16_t j, int32_t i, uint16_t h, int8_t g, int64_t f,
                      uint8_t e, uint32_t d, int16_t c, uint64_t b, int8_t a) {
  mixed(a, b, c, d, e, f, g, h, i, j, k, l);
}

int main(void) {
  uint32_t x = next_random(), y = next_random();
  uint64_t wide = (uint64_t)x << 32 | y;

  mixed(-1, wide, -300, x, 200, -5000000000, (int8_t)y, 60000, -70000, (int16_t)x, ~wide, 255);
  report("mixed");
  reorder(255, ~wide, (int16_t)x, -70000, 60000, (int8_t)y, -5000000000, 200, x, -300, wide, -1);
  report("reordered");
  mix64(after_seven(x, y, x + 1, y + 2, x + 3, y + 4, x + 5, wide, (int8_t)x));
  report("after seven");
  show("after three", after_three(x, y, x >> 8, y, after_three(y, x, y >> 8, x, y >> 16)));
  mix64(after_one(x, wide, y, x));
  report("after one");
  printf("%llx %d %lld %c %lu %s %llx %d %llx\n", (unsigned long long)wide, (int8_t)x,
         -5000000000ll, 'z', (unsigned long)y, "text", (unsigned long long)~wide, -2,
         0x123456789ull);
  return 0;
}
