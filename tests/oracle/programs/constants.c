/* Immediates at the edges of what an instruction can hold: 12 signed bits on RISC-V, where the
   upper part must allow for the lower part's sign, and MSP430's constant generator. */
#include "oracle.h"

static volatile uint32_t input = 0x89abcdef;

#define WITH(constant)                              \
  mix(constant);                                    \
  mix(input + (uint32_t)(constant));                \
  mix(input - (uint32_t)(constant));                \
  mix((uint32_t)(constant) - input);                \
  mix(input & (uint32_t)(constant));                \
  mix(input | (uint32_t)(constant));                \
  mix(input ^ (uint32_t)(constant));                \
  mix(input * (uint32_t)(constant));                \
  mix(HIDE(int32_t, 2047) < (int32_t)(constant));   \
  mix(HIDE(uint32_t, 2048) > (uint32_t)(constant)); \
  report(#constant)

int main(void) {
  WITH(0);
  WITH(-1);
  WITH(2);
  WITH(8);
  WITH(255);
  WITH(2047);
  WITH(2048);
  WITH(-2048);
  WITH(-2049);
  WITH(4096);
  WITH(0xffff);
  WITH(0x12345800);
  WITH(0x7ffff800);
  WITH(0x7fffffff);
  WITH(0x80000000);
  return 0;
}
