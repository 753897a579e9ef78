/* 64-bit addition, subtraction and logic, with carries through every part. */
#include "oracle.h"

static volatile uint64_t edges[] = EDGES_64;

int main(void) {
  OVER_PAIRS("add", uint64_t, edges, a + b);
  OVER_PAIRS("sub", uint64_t, edges, a - b);
  OVER_PAIRS("logic", uint64_t, edges, (a & ~b) + (a | b) - (a ^ b >> 1));
  OVER_PAIRS("add signed half", uint64_t, edges, a + (int32_t)b);
  OVER_PAIRS("sub unsigned half", uint64_t, edges, a - (uint32_t)b);
  OVER_PAIRS("carry", uint64_t, edges, a + b + (a + b < a));
  OVER_VALUES("negate", uint64_t, edges, -a);
  OVER_VALUES("increment", uint64_t, edges, a + 1);
  OVER_VALUES("decrement", uint64_t, edges, a - 1);
  OVER_VALUES("add constant", uint64_t, edges, a + 0x7ff80000801);
  OVER_VALUES("add high constant", uint64_t, edges, a + 0x500000000);
  OVER_VALUES("sub from constant", uint64_t, edges, 0x100000000 - a);
  return 0;
}
