/* What the programs about frames call. */
#include "oracle.h"

NOINLINE void fill(volatile uint8_t *bytes, unsigned count, unsigned alignment) {
  mix((uintptr_t)bytes % alignment);
  while (count--) bytes[count] = count * 7 + 1;
}

/* Its arguments go on the stack, below what the caller allocated. */
NOINLINE uint32_t many(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f,
                       uint64_t g, uint64_t h, uint64_t i, uint64_t j) {
  return a + b + c + d + e + f + g + h * 2 + i * 3 + j * 5;
}
