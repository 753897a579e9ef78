/* 64-bit products, widening products and their high halves, and products with constants. */
#include "oracle.h"

static volatile uint64_t edges64[] = EDGES_64;
static volatile uint32_t edges32[] = EDGES_32;
static volatile uint16_t edges16[] = EDGES_16;

int main(void) {
  OVER_PAIRS("64", uint64_t, edges64, a * b);
  OVER_PAIRS("32", uint32_t, edges32, a * b);
  OVER_PAIRS("unsigned 32 to 64", uint32_t, edges32, (uint64_t)a * b);
  OVER_PAIRS("signed 32 to 64", int32_t, edges32, (int64_t)a * b);
  OVER_PAIRS("mixed high half", int32_t, edges32, (int32_t)((int64_t)a * (uint32_t)b >> 32));
  OVER_PAIRS("unsigned 16 to 32", uint16_t, edges16, (uint32_t)a * b);
  OVER_PAIRS("signed 16 to 32", int16_t, edges16, (int32_t)a * b);
  OVER_VALUES("by 10", uint64_t, edges64, a * 10);
  OVER_VALUES("by -7", uint64_t, edges64, a * -7);
  OVER_VALUES("by a wide constant", uint64_t, edges64, a * 0x100000001b3);
  return 0;
}
