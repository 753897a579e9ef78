/* Variable shifts of 32 and 64 bits, with every count from zero up. */
#include "oracle.h"

static volatile uint64_t values[] = {1, 0x7edcba9876543210, 0x8123456789abcdef};

NOINLINE uint32_t shl32(uint32_t a, uint8_t n) { return a << n; }
NOINLINE uint32_t lshr32(uint32_t a, uint8_t n) { return a >> n; }
NOINLINE int32_t ashr32(int32_t a, uint8_t n) { return a >> n; }
NOINLINE uint64_t shl64(uint64_t a, uint8_t n) { return a << n; }
NOINLINE uint64_t lshr64(uint64_t a, uint8_t n) { return a >> n; }
NOINLINE int64_t ashr64(int64_t a, uint8_t n) { return a >> n; }

/* What is known about the count tells which half the bits land in. */
NOINLINE uint64_t below_half(uint64_t a, uint8_t n) { return a << (n & 31) ^ a >> (n & 31); }
NOINLINE uint64_t above_half(uint64_t a, uint8_t n) {
  return a << (n | 32) ^ (int64_t)a >> (n | 32);
}

#define CHECK(function, width)                               \
  do {                                                       \
    for (volatile uint8_t count = 0; count < width; count++) \
      EACH(i, values) mix64(function(values[i], count));     \
    report(#function);                                       \
  } while (0)

int main(void) {
  CHECK(shl32, 32);
  CHECK(lshr32, 32);
  CHECK(ashr32, 32);
  CHECK(shl64, 64);
  CHECK(lshr64, 64);
  CHECK(ashr64, 64);
  CHECK(below_half, 64);
  CHECK(above_half, 32);
  return 0;
}
