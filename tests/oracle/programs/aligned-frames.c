/* Variables that need more alignment than the stack has. */
#include "frames.h"

#define STACK_PARAMETERS uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, \
                         uint64_t g, uint64_t h, uint64_t i, unsigned size

NOINLINE void aligned(STACK_PARAMETERS) {
  _Alignas(64) volatile uint8_t bytes[9];
  fill(bytes, size, 64);
  mix(bytes[8] + many(i, h, g, f, e, d, c, b, a, size));
}

/* Neither the stack pointer nor the frame pointer is at a known distance from `bytes`. */
NOINLINE void aligned_and_growing(STACK_PARAMETERS) {
  _Alignas(128) volatile uint8_t bytes[9];
  uint8_t *more = __builtin_alloca_with_align(size, 32 * 8);
  fill(bytes, 9, 128), fill(more, size, 32);
  mix(many(i, h, g, f, e, d, c, b, a, size));
  mix(bytes[8] + more[0] + more[size - 1] + i);
}

int main(void) {
  for (unsigned padding = 1; padding < 100; padding += 23) {
    fill(__builtin_alloca(padding), padding, 1);
    aligned(1, 2, 3, 4, 5, 6, 7, 8, padding, HIDE(unsigned, 9));
    aligned_and_growing(1, 2, 3, 4, 5, 6, 7, 8, 9, padding);
  }
  report("aligned");
  return 0;
}
