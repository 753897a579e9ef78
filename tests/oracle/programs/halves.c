/* `half`, whose helpers are the runtime's own, so this checks them too.
   Only on riscv32 and riscv64. */
#include "oracle.h"

typedef union {
  uint16_t bits;
  _Float16 value;
} Half;

static const uint16_t edges[] = {0,      1,      0x3ff,  0x400,  0x3555, 0x3c00, 0x3c01,
                                 0x7bff, 0x7c00, 0x7e00, 0x8000, 0xc100, 0xfc00};

NOINLINE void mix_half(_Float16 value) { mix(value == value ? (Half){.value = value}.bits : 0); }

NOINLINE _Float16 from_bits(uint16_t bits) { return (Half){bits}.value; }

int main(void) {
  EACH(i, edges) EACH(j, edges) {
    _Float16 a = from_bits(edges[i]), b = from_bits(edges[j]);
    mix_half(a + b), mix_half(a - b), mix_half(a * b), mix_half(a / b), mix_half(-a);
    mix(a < b), mix(a == b), mix_half(a > b ? a : b);
  }
  report("arithmetic");

  /* Each tie between two neighbours, and what lies just to either side of it. */
  for (uint16_t bits = 0; bits < 0x7bff; bits += bits < 4 ? 1 : 61) {
    double tie = ((double)from_bits(bits) + (double)from_bits(bits + 1)) / 2;
    mix_half(tie), mix_half(-(float)tie), mix_half(tie * (1 + 1e-12)), mix_half(tie * (1 - 1e-12));
    mix((int32_t)from_bits(bits)), mix_half(bits * 3);
  }
  report("conversions");
  return 0;
}
