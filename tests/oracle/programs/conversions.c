/* Truncation and extension between all widths: in registers, through memory, and of booleans. */
#include "oracle.h"

static volatile uint64_t values[] = {0, 0x7f, 0x80, 0x100, 0x8000, 0x7fff0080, 0x80000000,
                                     0x100000000, 0xfedcba9876543210, 0xffffffffffffffff};

#define THROUGH(type)                                                                       \
  NOINLINE type narrow_##type(uint64_t a) { return (type)a; }                               \
  NOINLINE int64_t load_##type(const type *at) { return *at; }                              \
  NOINLINE void check_##type(void) {                                                        \
    type cells[3] = {1, 1, 1};                                                              \
    OVER_VALUES(#type " in place", uint64_t, values, (type)(a + 1));                        \
    OVER_VALUES(#type " returned", uint64_t, values, narrow_##type(a));                     \
    OVER_VALUES(#type " stored", uint64_t, values, (cells[1] = a, load_##type(cells + 1))); \
    show(#type " neighbours", load_##type(cells) + load_##type(cells + 2));                 \
  }

THROUGH(_Bool)
THROUGH(int8_t)
THROUGH(uint8_t)
THROUGH(int16_t)
THROUGH(uint16_t)
THROUGH(int32_t)
THROUGH(uint32_t)

NOINLINE int32_t logic(_Bool a, _Bool b) {
  return -(int32_t)(a && !b) ^ (a || b) << 4 ^ (a != b) << 8;
}

int main(void) {
  check__Bool();
  check_int8_t();
  check_uint8_t();
  check_int16_t();
  check_uint16_t();
  check_int32_t();
  check_uint32_t();
  OVER_PAIRS("logic", uint8_t, values, logic(a, b));
  OVER_VALUES("signed then unsigned", uint64_t, values, (uint16_t)(int8_t)a);
  return 0;
}
