/* Rotates by every count and by constants, shifts across two words, and byte swaps. */
#include "oracle.h"

static volatile uint64_t values[] = {0x7edcba9876543210, 0x8123456789abcdef};

#define ROTATES(bits, U)                                                                     \
  NOINLINE U left##bits(U a, uint8_t n) { return a << n % bits | a >> (uint8_t)-n % bits; }  \
  NOINLINE U right##bits(U a, uint8_t n) { return a >> n % bits | a << (uint8_t)-n % bits; } \
  NOINLINE void check##bits(void) {                                                          \
    for (volatile uint8_t count = 0; count <= bits; count++) EACH(i, values) {               \
      mix64(left##bits(values[i], count));                                                   \
      mix64(right##bits(values[i], count));                                                  \
    }                                                                                        \
    report("variable" #bits);                                                                \
    OVER_VALUES("constant" #bits, U, values, (U)(a << 3 | a >> (bits - 3)));                 \
    OVER_VALUES("halves" #bits, U, values, (U)(a << bits / 2 | a >> bits / 2));              \
    OVER_PAIRS("funnel" #bits, U, values, (U)(a << 5 | b >> (bits - 5)));                    \
  }

ROTATES(8, uint8_t)
ROTATES(16, uint16_t)
ROTATES(32, uint32_t)
ROTATES(64, uint64_t)

int main(void) {
  check8();
  check16();
  check32();
  check64();
  OVER_VALUES("swap16", uint16_t, values, __builtin_bswap16(a));
  OVER_VALUES("swap32", uint32_t, values, __builtin_bswap32(a));
  OVER_VALUES("swap64", uint64_t, values, __builtin_bswap64(a));
  return 0;
}
