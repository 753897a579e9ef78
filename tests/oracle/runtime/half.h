/* Conversions of `half`, which Debian's libgcc lacks. A half travels in the low 16 bits of a
   register, and the bits above them are arbitrary. */
#include <stdint.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00 };

/* A hard-float ABI has it in a register for floats. */
#if defined __riscv && !defined __riscv_float_abi_soft
typedef float carrier;
#else
typedef uint32_t carrier;
#endif

typedef union {
  carrier carried;
  uint32_t bits;
} Half;

float __extendhfsf2(carrier carried) {
  uint32_t half = (Half){.carried = carried}.bits;
  uint32_t exponent = half >> 10 & 31, fraction = half & 0x3ff;
  union {
    float value;
    uint32_t bits;
  } single;
  if (exponent == 0) single.value = fraction * 0x1p-24f;
  else single.bits = (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | fraction << 13;
  single.bits |= (uint32_t)(half & HALF_SIGN) << 16;
  return single.value;
}

/* Widening is exact, so this one rounding, to nearest and ties to even, serves every type. */
static uint16_t to_half(long double value) {
  union {
    long double value;
    struct {
      uint64_t low, high;
    };
  } quad = {value};
  uint16_t sign = quad.high >> 48 & HALF_SIGN;
  int exponent = (int)(quad.high >> 48 & 0x7fff) - 16383;
  /* The last bit stands for all that follow it. */
  uint64_t fraction = (quad.high & 0xffffffffffff) | (quad.low != 0);
  if (exponent == 16384 && fraction) return sign | HALF_NAN;
  if (exponent > 15) return sign | HALF_INFINITY;
  if (exponent < -25) return sign;

  int below_normal = exponent < -14 ? -14 - exponent : 0;
  int dropped = 48 - 10 + below_normal;
  uint64_t significand = fraction | 1ull << 48;
  significand += (1ull << (dropped - 1)) - 1 + (significand >> dropped & 1);
  /* The leading one, and a carry out of the rounding, add themselves to the exponent. */
  return sign | (((exponent + below_normal + 14) << 10) + (significand >> dropped));
}

carrier __trunctfhf2(long double value) { return (Half){.bits = to_half(value)}.carried; }
carrier __truncsfhf2(float value) { return __trunctfhf2(value); }
carrier __truncdfhf2(double value) { return __trunctfhf2(value); }
double __extendhfdf2(carrier half) { return __extendhfsf2(half); }
long double __extendhftf2(carrier half) { return __extendhfsf2(half); }

/* Their names in older versions of LLVM. */
float __gnu_h2f_ieee(carrier half) { return __extendhfsf2(half); }
carrier __gnu_f2h_ieee(float value) { return __truncsfhf2(value); }
