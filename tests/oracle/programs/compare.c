/* Every comparison at every width: as a value, as a branch, and against constants. */
#include "oracle.h"

static volatile uint8_t edges8[] = EDGES_8;
static volatile uint16_t edges16[] = EDGES_16;
static volatile uint32_t edges32[] = EDGES_32;
static volatile uint64_t edges64[] = EDGES_64;

static volatile uint8_t taken;

#define ALL(a, b) \
  ((a == b) | (a != b) << 1 | (a < b) << 2 | (a <= b) << 3 | (a > b) << 4 | (a >= b) << 5)

#define COMPARISONS(type)                                          \
  NOINLINE uint16_t both_ways_##type(type a, type b) {             \
    taken = 0;                                                     \
    if (a == b) taken += 1;                                        \
    if (HIDE(type, a) != b) taken += 2;                            \
    if (HIDE(type, a) < b) taken += 4;                             \
    if (HIDE(type, a) <= b) taken += 8;                            \
    if (HIDE(type, a) > b) taken += 16;                            \
    if (HIDE(type, a) >= b) taken += 32;                           \
    return taken << 8 | ALL(a, b);                                 \
  }                                                                \
  NOINLINE uint32_t constants_##type(type a) {                     \
    uint32_t small = ALL(a, (type)0) | ALL(a, (type)1) << 6;       \
    uint32_t large = ALL(a, (type)-1) | ALL(a, (type)0xffff) << 6; \
    return small << 18 | large << 6 | ALL(a, (type)0x10000807f);   \
  }

COMPARISONS(int8_t)
COMPARISONS(uint8_t)
COMPARISONS(int16_t)
COMPARISONS(uint16_t)
COMPARISONS(int32_t)
COMPARISONS(uint32_t)
COMPARISONS(int64_t)
COMPARISONS(uint64_t)

#define CHECK(type, edges)                                \
  OVER_PAIRS(#type, type, edges, both_ways_##type(a, b)); \
  OVER_VALUES(#type " constants", type, edges, constants_##type(a))

int main(void) {
  CHECK(int8_t, edges8);
  CHECK(uint8_t, edges8);
  CHECK(int16_t, edges16);
  CHECK(uint16_t, edges16);
  CHECK(int32_t, edges32);
  CHECK(uint32_t, edges32);
  CHECK(int64_t, edges64);
  CHECK(uint64_t, edges64);
  return 0;
}
