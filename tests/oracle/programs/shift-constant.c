/* Shifts by constants on both sides of each byte and word boundary. */
#include "oracle.h"

static volatile uint64_t values[] = {0x7edcba9876543210, 0x8123456789abcdef};

#define BY(bits, count)                \
  mix64((uint##bits##_t)(a << count)); \
  mix64(a >> count);                   \
  mix64((int##bits##_t)a >> count)

NOINLINE void shift8(uint8_t a) {
  BY(8, 1);
  BY(8, 4);
  BY(8, 7);
}

NOINLINE void shift16(uint16_t a) {
  BY(16, 1);
  BY(16, 7);
  BY(16, 8);
  BY(16, 9);
  BY(16, 15);
}

NOINLINE void shift32(uint32_t a) {
  BY(32, 1);
  BY(32, 8);
  BY(32, 15);
  BY(32, 16);
  BY(32, 17);
  BY(32, 31);
}

NOINLINE void shift64(uint64_t a) {
  BY(64, 1);
  BY(64, 16);
  BY(64, 31);
  BY(64, 32);
  BY(64, 33);
  BY(64, 48);
  BY(64, 63);
}

#define CHECK(function)                \
  EACH(i, values) function(values[i]); \
  report(#function)

int main(void) {
  CHECK(shift8);
  CHECK(shift16);
  CHECK(shift32);
  CHECK(shift64);
  return 0;
}
