/* Counts of set bits and of leading and trailing zeros, as builtins and as loops that the
   optimizer may recognize. */
#include "oracle.h"

static volatile uint16_t edges16[] = EDGES_16;
static volatile uint32_t edges32[] = EDGES_32;
static volatile uint64_t edges64[] = EDGES_64;

/* The builtins count in `int` or `long`, whose widths vary. */
#define CLZ16(a) (__builtin_clz(a) - (8 * (int)sizeof(int) - 16))
#define CLZ32(a) (__builtin_clzl(a) - (8 * (int)sizeof(long) - 32))

NOINLINE uint8_t ones(uint32_t a) {
  uint8_t count = 0;
  for (; a; a &= a - 1) count++;
  return count;
}

NOINLINE uint8_t length(uint32_t a) {
  uint8_t count = 0;
  for (; a; a >>= 1) count++;
  return count;
}

NOINLINE uint16_t reverse(uint16_t a) {
  a = (a & 0x5555) << 1 | (a >> 1 & 0x5555);
  a = (a & 0x3333) << 2 | (a >> 2 & 0x3333);
  a = (a & 0x0f0fu) << 4 | (a >> 4 & 0x0f0f);
  return a << 8 | a >> 8;
}

int main(void) {
  OVER_VALUES("popcount16", uint16_t, edges16, __builtin_popcount(a));
  OVER_VALUES("popcount32", uint32_t, edges32, __builtin_popcountl(a));
  OVER_VALUES("popcount64", uint64_t, edges64, __builtin_popcountll(a));
  OVER_VALUES("parity32", uint32_t, edges32, __builtin_parityl(a));
  OVER_VALUES("clz16", uint16_t, edges16, a ? CLZ16(a) : 16);
  OVER_VALUES("clz32", uint32_t, edges32, a ? CLZ32(a) : 32);
  OVER_VALUES("clz64", uint64_t, edges64, a ? __builtin_clzll(a) : 64);
  OVER_VALUES("ctz16", uint16_t, edges16, a ? __builtin_ctz(a) : 16);
  OVER_VALUES("ctz32", uint32_t, edges32, a ? __builtin_ctzl(a) : 32);
  OVER_VALUES("ctz64", uint64_t, edges64, a ? __builtin_ctzll(a) : 64);
  OVER_VALUES("ones", uint32_t, edges32, ones(a));
  OVER_VALUES("length", uint32_t, edges32, length(a));
  OVER_VALUES("reverse", uint16_t, edges16, reverse(a));
  return 0;
}
