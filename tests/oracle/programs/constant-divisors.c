/* Division by a constant becomes a multiplication, whose factor must be right for every dividend.
   Each quotient is held against that by the same divisor in a variable.
   Not on msp430. */
#include "oracle.h"

static const uint64_t dividends[] = {
    0, 1, 6, 7, 99, 127, 128, 254, 255, 32767, 32768, 65534, 65535, 0x7ffffffe, 0x7fffffff,
    0x80000000, 0x80000001, 0xfffffff9, 0xfffffffb, 0xfffffffe, 0xffffffff, 0x7fffffffffffffff,
    0x8000000000000000, 0x8000000000000001, 0xfffffffffffffff9, 0xfffffffffffffffe, -1ull};

static unsigned tried, wrong;

/* The error is greatest just below a multiple, and far from zero. */
#define TRY(T, divisor)                                                    \
  for (unsigned i = 0; i < 3 * sizeof dividends / sizeof *dividends; i++) { \
    volatile T variable = (T)(divisor);                                    \
    T n = (T)dividends[i / 3];                                             \
    if (i % 3) n = (T)((uint64_t)(n - n % variable) - (i % 3 - 1));        \
    wrong += (T)(n / (T)(divisor)) != (T)(n / variable);                   \
    wrong += (T)(n % (T)(divisor)) != (T)(n % variable);                   \
    tried++;                                                               \
  }

#define TYPE(T)                                                                            \
  __attribute__((noinline)) static void try_##T(void) {                                    \
    TRY(T, 3) TRY(T, 5) TRY(T, 6) TRY(T, 7) TRY(T, 10) TRY(T, 14) TRY(T, 19) TRY(T, 125)   \
    TRY(T, 641) TRY(T, 1000003) TRY(T, 0x7ffffffd) TRY(T, 0x123456789abcdef)               \
    TRY(T, -3) TRY(T, -4) TRY(T, -7) TRY(T, -100)                                          \
  }

TYPE(uint8_t)
TYPE(int8_t)
TYPE(uint16_t)
TYPE(int16_t)
TYPE(uint32_t)
TYPE(int32_t)
TYPE(uint64_t)
TYPE(int64_t)

struct twelve { int32_t words[3]; } table[9];
struct twelve *volatile first = table, *volatile last = table + 8;

int main(void) {
  try_uint8_t(), try_int8_t(), try_uint16_t(), try_int16_t();
  try_uint32_t(), try_int32_t(), try_uint64_t(), try_int64_t();
  /* The difference of two pointers is an exact division. */
  printf("%u tried, %u wrong, %d %d\n", tried, wrong, (int)(last - first), (int)(first - last));
  return 0;
}
