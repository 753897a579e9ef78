/* What the programs share. They must print the same whether `int` has 16 bits or 32. */
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
#define SHARED static __attribute__((noinline, unused))

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(index, array) for (unsigned index = 0; index < COUNT(array); index++)

/* The same value, but the optimizer does not know it. */
#define HIDE(type, value)           \
  ({                                \
    volatile type hidden = (value); \
    hidden;                         \
  })

static uint32_t digest;

/* Folds a result into the next report. No single wrong value can leave the digest right. */
SHARED void mix(uint32_t value) {
  digest += value + 1;
  digest += digest << 10;
  digest ^= digest >> 6;
}

SHARED void mix64(uint64_t value) {
  mix((uint32_t)value);
  mix((uint32_t)(value >> 32));
}

SHARED void show(const char *label, uint32_t value) {
  printf("%s %lx\n", label, (unsigned long)value);
}

/* Prints the digest of what was mixed since the last report. */
SHARED void report(const char *label) {
  show(label, digest);
  digest = 0;
}

/* A fixed sequence of numbers that look random. */
SHARED uint32_t next_random(void) {
  static volatile uint32_t state = 0x2545f491;
  uint32_t x = state;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return state = x;
}

/* Values at which carries, signs and the halves of wide integers change. */
#define EDGES_8 {0, 1, 2, 0x0f, 0x55, 0x7f, 0x80, 0x81, 0xfe, 0xff}
#define EDGES_16 {0, 1, 7, 0xff, 0x100, 0x1234, 0x7fff, 0x8000, 0x8001, 0xffff}
#define EDGES_32 \
  {0, 1, 7, 0x8000, 0xffff, 0x10000, 0x12345678, 0x7fffffff, 0x80000000, 0xffff0000, 0xffffffff}
#define EDGES_64                                                                          \
  {0, 1, 0xffff, 0x80000000, 0xffffffff, 0x100000000, 0xffffffffffff, 0x123456789abcdef0, \
   0x7fffffffffffffff, 0x8000000000000000, 0xffffffff00000000, 0xffffffffffffffff}

/* Reports `expression` over all `a`, or all pairs `a` and `b`, from an array. */
#define OVER_VALUES(label, type, values, expression) \
  do {                                               \
    EACH(i, values) {                                \
      type a = (type)values[i];                      \
      mix64(expression);                             \
    }                                                \
    report(label);                                   \
  } while (0)

#define OVER_PAIRS(label, type, values, expression)  \
  do {                                               \
    EACH(i, values) EACH(j, values) {                \
      type a = (type)values[i], b = (type)values[j]; \
      mix64(expression);                             \
    }                                                \
    report(label);                                   \
  } while (0)
