/* Minimum, maximum, absolute value, clamping and other selects, at every width. */
#include "oracle.h"

static volatile uint8_t edges8[] = EDGES_8;
static volatile uint16_t edges16[] = EDGES_16;
static volatile uint32_t edges32[] = EDGES_32;
static volatile uint64_t edges64[] = EDGES_64;

#define CHECK(bits, S, U)                                                         \
  OVER_PAIRS("smin" #bits, S, edges##bits, (S)(a < b ? a : b));                   \
  OVER_PAIRS("smax" #bits, S, edges##bits, (S)(a > b ? a : b));                   \
  OVER_PAIRS("umin" #bits, U, edges##bits, (U)(a < b ? a : b));                   \
  OVER_PAIRS("umax" #bits, U, edges##bits, (U)(a > b ? a : b));                   \
  OVER_VALUES("abs" #bits, S, edges##bits, (U)(a < 0 ? -(U)a : (U)a));            \
  OVER_VALUES("clamp" #bits, S, edges##bits, (S)(a < -5 ? -5 : a > 99 ? 99 : a)); \
  OVER_VALUES("sign" #bits, S, edges##bits, (a > 0) - (a < 0))

int main(void) {
  CHECK(8, int8_t, uint8_t);
  CHECK(16, int16_t, uint16_t);
  CHECK(32, int32_t, uint32_t);
  CHECK(64, int64_t, uint64_t);
  return 0;
}
