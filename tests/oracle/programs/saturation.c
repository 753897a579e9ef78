/* Arithmetic that stops at a type's limits, which the optimizer turns into intrinsics. */
#include "oracle.h"

static volatile uint8_t edges8[] = EDGES_8;
static volatile uint16_t edges16[] = EDGES_16;
static volatile uint32_t edges32[] = EDGES_32;

#define CLAMP(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

#define CHECK(bits, S, U, Wide)                                                  \
  OVER_PAIRS("uadd" #bits, U, edges##bits, (U)((U)(a + b) < a ? (U)-1 : a + b)); \
  OVER_PAIRS("usub" #bits, U, edges##bits, (U)(a > b ? a - b : 0));              \
  OVER_PAIRS("sadd" #bits, S, edges##bits,                                       \
             (S)CLAMP((Wide)a + b, INT##bits##_MIN, INT##bits##_MAX));           \
  OVER_PAIRS("ssub" #bits, S, edges##bits,                                       \
             (S)CLAMP((Wide)a - b, INT##bits##_MIN, INT##bits##_MAX))

int main(void) {
  CHECK(8, int8_t, uint8_t, int16_t);
  CHECK(16, int16_t, uint16_t, int32_t);
  CHECK(32, int32_t, uint32_t, int64_t);
  return 0;
}
