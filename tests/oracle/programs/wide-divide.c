/* 64-bit quotients and remainders, signed and unsigned. */
#include "oracle.h"

static volatile uint64_t values[] = {
    1, 7, 0xffffffff, 0x100000000, 0x123456789abcdef0, 0x8000000000000001, 0xfffffffffffffffd};

int main(void) {
  OVER_PAIRS("udiv", uint64_t, values, a / b);
  OVER_PAIRS("urem", uint64_t, values, a % b);
  OVER_PAIRS("sdiv", int64_t, values, a / b);
  OVER_PAIRS("srem", int64_t, values, a % b);
  OVER_VALUES("udiv by 10", uint64_t, values, a / 10);
  OVER_VALUES("urem by 3", uint64_t, values, a % 3);
  OVER_VALUES("sdiv by 16", int64_t, values, a / 16);
  OVER_VALUES("srem by 2^33", int64_t, values, a % 0x200000000);
  return 0;
}
