/* The six variable shifts that MSP430 turns into loops, with every count from zero up. Operands
   are cut from wider values, so the rest of a register is not zero by luck. */
#include "oracle.h"

static volatile uint16_t values[] = {0x0001, 0x1234, 0x7f80, 0x807f, 0xa5c3, 0xffff};

NOINLINE uint16_t widened_shl8(uint16_t a, uint8_t n) { return (uint8_t)((uint8_t)a << n); }
NOINLINE uint16_t widened_lshr8(uint16_t a, uint8_t n) { return (uint8_t)a >> n; }
NOINLINE uint16_t widened_ashr8(uint16_t a, uint8_t n) { return (uint8_t)((int8_t)a >> n); }
NOINLINE uint16_t shl16(uint16_t a, uint8_t n) { return a << n; }
NOINLINE uint16_t lshr16(uint16_t a, uint8_t n) { return a >> n; }
NOINLINE uint16_t ashr16(uint16_t a, uint8_t n) { return (int16_t)a >> n; }

/* C widens bytes before it shifts them. The mask lets the optimizer narrow the shift again. */
NOINLINE uint8_t shl8(uint8_t a, uint8_t n) { return a << (n & 7); }
NOINLINE uint8_t lshr8(uint8_t a, uint8_t n) { return a >> (n & 7); }
NOINLINE int8_t ashr8(int8_t a, uint8_t n) { return a >> (n & 7); }

/* The operand and the count are still needed after the loops. */
NOINLINE uint16_t reused(uint16_t a, uint8_t n) { return (uint16_t)(a << n) + (a >> n) + a + n; }

#define CHECK(function, width)                               \
  do {                                                       \
    for (volatile uint8_t count = 0; count < width; count++) \
      EACH(i, values) mix(function(values[i], count));       \
    report(#function);                                       \
  } while (0)

int main(void) {
  CHECK(shl8, 8);
  CHECK(lshr8, 8);
  CHECK(ashr8, 8);
  CHECK(shl16, 16);
  CHECK(lshr16, 16);
  CHECK(ashr16, 16);
  CHECK(widened_shl8, 8);
  CHECK(widened_lshr8, 8);
  CHECK(widened_ashr8, 8);
  CHECK(reused, 16);
  return 0;
}
