/* Division up to 32 bits, by variables and by the constants that compilers turn into shifts or
   products. */
#include "oracle.h"

static volatile uint32_t values[] = {
    1, 3, 0x7f, 0x1285, 0x18007, 0x7fffff7e, 0x80008081, 0xfffffffe};

#define CHECK(type)                                                \
  OVER_PAIRS(#type " quotient", type, values, (type)(a / b));      \
  OVER_PAIRS(#type " remainder", type, values, (type)(a % b));     \
  OVER_VALUES(#type " by 2", type, values, (type)(a / 2));         \
  OVER_VALUES(#type " by 7", type, values, (type)(a / 7));         \
  OVER_VALUES(#type " by -8", type, values, (type)(a / (type)-8)); \
  OVER_VALUES(#type " modulo 10", type, values, (type)(a % 10));   \
  OVER_VALUES(#type " modulo 16", type, values, (type)(a % 16))

int main(void) {
  CHECK(int8_t);
  CHECK(uint8_t);
  CHECK(int16_t);
  CHECK(uint16_t);
  CHECK(int32_t);
  CHECK(uint32_t);
  return 0;
}
