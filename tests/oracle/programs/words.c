/* 32-bit operations on the low half of a 64-bit value, whose high half must not show. */
#include "oracle.h"

static volatile uint64_t values[] = {0x100000000, 0xffffffff00000001, 0x17fffffff, 0x80000000,
                                     0x12345678ffffffff, 0xfedcba9876543210};

#define U(value) ((uint32_t)(value))
#define S(value) ((int32_t)(value))
#define BOTH_EXTENSIONS(label, expression) \
  OVER_PAIRS(label, uint64_t, values, (mix64(U(expression)), S(expression)))

int main(void) {
  BOTH_EXTENSIONS("add", U(a) + U(b) + 0x7ff);
  BOTH_EXTENSIONS("sub", U(a) - U(b));
  BOTH_EXTENSIONS("mul", U(a) * U(b));
  BOTH_EXTENSIONS("udiv", U(a) / (U(b) | 1));
  BOTH_EXTENSIONS("urem", U(a) % (U(b) | 2));
  BOTH_EXTENSIONS("sdiv", S(a) / (S(b) & ~1 ? S(b) & ~1 : 3));
  BOTH_EXTENSIONS("shl", U(a) << (b & 31));
  BOTH_EXTENSIONS("lshr", U(a) >> (b & 31));
  BOTH_EXTENSIONS("ashr", S(a) >> (b & 31));
  BOTH_EXTENSIONS("by constants", (U(a) >> 1) + (S(b) >> 31) + U(a) / 7 + (U(b) << 31));
  BOTH_EXTENSIONS("compare", (U(a) < U(b)) + 2 * (S(a) < S(b)) + 4 * (U(a) == U(b)));
  BOTH_EXTENSIONS("select", U(a) > 0x80000000u ? U(b) : U(a) ^ 0x80000000u);
  return 0;
}
