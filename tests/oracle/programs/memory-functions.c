/* memcpy, memmove and memset: constant and variable sizes, every alignment, both overlaps. */
#include "oracle.h"
#include <string.h>

static _Alignas(8) uint8_t area[96];

NOINLINE void refill(void) { EACH(i, area) area[i] = (uint8_t)(i + i + i + 1); }

/* The whole area counts, so that a byte too many shows. */
NOINLINE void check(const char *label) {
  EACH(i, area) mix(area[i]);
  report(label);
  refill();
}

#define WITH_SIZE(size)                \
  memcpy(area + 48, area, size);       \
  memcpy(area + 1, area + 50, size);   \
  check("memcpy " #size);              \
  memmove(area + 2, area, size);       \
  memmove(area + 48, area + 49, size); \
  check("memmove " #size);             \
  memset(area, 0xa5, size);            \
  memset(area + 49, byte, size);       \
  check("memset " #size)

int main(void) {
  int byte = HIDE(int16_t, 0x1c3);
  size_t none = HIDE(size_t, 0), some = HIDE(size_t, 29);
  refill();
  WITH_SIZE(1);
  WITH_SIZE(3);
  WITH_SIZE(4);
  WITH_SIZE(7);
  WITH_SIZE(8);
  WITH_SIZE(16);
  WITH_SIZE(45);
  WITH_SIZE(none);
  WITH_SIZE(some);
  return 0;
}
