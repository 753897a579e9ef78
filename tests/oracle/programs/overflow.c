/* The overflow builtins, whose intrinsics return a value and a flag. */
#include "oracle.h"

static volatile uint8_t edges8[] = EDGES_8;
static volatile uint16_t edges16[] = EDGES_16;
static volatile uint32_t edges32[] = EDGES_32;
static volatile uint64_t edges64[] = EDGES_64;

#define CHECKED(operation, type)                          \
  ({                                                      \
    type result;                                          \
    mix(__builtin_##operation##_overflow(a, b, &result)); \
    result;                                               \
  })

#define CHECK(operation, bits)                                                                     \
  OVER_PAIRS("s" #operation #bits, int##bits##_t, edges##bits, CHECKED(operation, int##bits##_t)); \
  OVER_PAIRS("u" #operation #bits, uint##bits##_t, edges##bits, CHECKED(operation, uint##bits##_t))

/* Here the flag decides a branch. */
NOINLINE uint8_t largest_factorial(uint32_t product) {
  uint32_t factor = 1;
  while (!__builtin_mul_overflow(product, factor + 1, &product)) factor++;
  return (uint8_t)factor;
}

int main(void) {
  CHECK(add, 8);
  CHECK(add, 16);
  CHECK(add, 32);
  CHECK(add, 64);
  CHECK(sub, 8);
  CHECK(sub, 16);
  CHECK(sub, 32);
  CHECK(sub, 64);
  CHECK(mul, 8);
  CHECK(mul, 16);
  CHECK(mul, 32);
  show("factorial", largest_factorial(HIDE(uint32_t, 1)));
  return 0;
}
