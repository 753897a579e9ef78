/* Switches: dense with fall-through, sparse, with negative cases, on a byte and on 64 bits. */
#include "oracle.h"

NOINLINE uint32_t dense(uint16_t operation, uint32_t x) {
  switch (operation) {
  case 3: return x + 11;
  case 4: x ^= 0x55; /* falls through */
  case 5: return x << 2;
  case 6: return ~x;
  case 8: mix(x); break;
  case 9: return x >> 3;
  case 10:
  case 11: return x - operation;
  case 12: return 0;
  }
  return x;
}

NOINLINE uint32_t sparse(int32_t key, uint32_t x) {
  switch (key) {
  case INT32_MIN: return x + 1;
  case -65536: return x << 1;
  case -1: return x ^ 3;
  case 7: return x - 4;
  case 0x8000: return x >> 5;
  case 0x10000: return x | 6;
  case INT32_MAX: return x & 0x77;
  default: return -x;
  }
}

NOINLINE uint8_t classify(int8_t c) {
  switch (c) {
  case -128 ... -120: return 1;
  case -2: case -1: case 0: case 1: return 2;
  case 'a': case 'e': case 'i': case 'o': case 'u': return 3;
  case '0' ... '9': return 4;
  case 127: return 5;
  default: return 6;
  }
}

/* Several cases agree in one half. */
NOINLINE uint32_t wide(uint64_t key, uint32_t x) {
  switch (key) {
  case 0: return x + 1;
  case 1: return x << 2;
  case 2: return x ^ 3;
  case 3: return x >> 4;
  case 0xffffffff: return x - 5;
  case 0x100000000: return x | 6;
  case 0x8000000000000000: return x & 0x707;
  case 0xffffffffffffffff: return ~x;
  default: return x;
  }
}

/* The optimizer makes this a table of values. */
NOINLINE int16_t days_in(uint8_t month) {
  switch (month) {
  case 2: return 28;
  case 4: case 6: case 9: case 11: return 30;
  case 1: case 3: case 5: case 7: case 8: case 10: case 12: return 31;
  default: return -1;
  }
}

static volatile uint32_t edges32[] = EDGES_32;
static volatile uint64_t edges64[] = EDGES_64;

int main(void) {
  uint32_t x = next_random();
  for (volatile uint16_t i = 0; i < 16; i++) mix(dense(i, x) + dense(i + 0x8000, x));
  report("dense");
  OVER_VALUES("sparse", int32_t, edges32, sparse(a, x));
  for (volatile int16_t c = -128; c < 128; c++) mix(classify(c));
  report("byte");
  OVER_PAIRS("wide", uint64_t, edges64, wide(a + b, x));
  for (volatile uint8_t month = 0; month < 15; month++) mix(days_in(month));
  report("table");
  return 0;
}
