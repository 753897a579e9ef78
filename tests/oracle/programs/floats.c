/* Arithmetic, comparisons and conversions of each float type, and the exact maths functions.
   Not on msp430. */
#include "oracle.h"

#if defined __riscv || defined __mips__
typedef long double quad;
#else
typedef __float128 quad;
#endif

/* One NaN is as good as another. */
#define DEFINE_MIX(type)                                 \
  NOINLINE void mix_##type(type value) {                 \
    uint32_t words[sizeof value / 4];                    \
    __builtin_memcpy(words, &value, sizeof value);       \
    EACH(i, words) mix(value == value ? words[i] : 0);   \
  }
DEFINE_MIX(float)
DEFINE_MIX(double)
DEFINE_MIX(quad)

static volatile double edges[] = {0,     -0.0,     1,     -1.5,      2.5,    0.1, 1e10, -65504.25,
                                  1e-40, 0x1p-149, 3e38, -1e300, 1 / 0.0, 0 / 0.0};
static volatile uint64_t integers[] = EDGES_64;

#define EACH_PAIR(type, statement)     \
  EACH(i, edges) EACH(j, edges) {      \
    type a = edges[i], b = edges[j];   \
    statement;                         \
  }

#define DEFINE_TESTS(type)                                                                       \
  NOINLINE void test_##type(void) {                                                              \
    EACH_PAIR(type, mix_##type(a + b); mix_##type(a - b); mix_##type(a * b); mix_##type(a / b)); \
    EACH_PAIR(type, mix_##type(-a * 2 + b / 4 - (type)0.1));                                     \
    report(#type " arithmetic");                                                                 \
    EACH_PAIR(type, mix(a < b); mix(a <= b); mix(a > b); mix(a >= b); mix(a == b); mix(a != b)); \
    EACH_PAIR(type, mix(!(a < b)); mix(__builtin_isunordered(a, b)); if (a >= b) mix(7));        \
    EACH_PAIR(type, mix(__builtin_islessgreater(a, b)); mix_##type(a > b ? a : b));              \
    report(#type " comparisons");                                                                \
    EACH(i, edges) {                                                                             \
      type a = edges[i];                                                                         \
      mix_float(a), mix_double(a), mix_quad(a);                                                  \
      mix(!__builtin_isinf(a)), mix(!__builtin_isfinite(a)), mix(!__builtin_isnormal(a));        \
      if (a > -100 && a < 100) mix((int8_t)a);                                                   \
      if (a > -1e9 && a < 1e9) mix64((int32_t)a);                                                \
      if (a > -1e18 && a < 1e18) mix64((int64_t)a);                                              \
      if (a >= 0 && a < 4e9) mix64((uint32_t)a);                                                 \
      if (a >= 0 && a < 1e19) mix64((uint64_t)a);                                                \
    }                                                                                            \
    EACH(i, integers) {                                                                          \
      uint64_t n = integers[i];                                                                  \
      mix_##type(n), mix_##type((int64_t)n), mix_##type((uint32_t)n), mix_##type((int32_t)n);    \
      mix_##type((uint16_t)n), mix_##type((int8_t)n);                                            \
    }                                                                                            \
    report(#type " conversions");                                                                \
  }
DEFINE_TESTS(float)
DEFINE_TESTS(double)
DEFINE_TESTS(quad)

/* picolibc's truncf is wrong above 2^32, so it gets only the small values. */
#define DEFINE_MATHS(type, f)                                                       \
  NOINLINE void maths_##type(void) {                                                \
    EACH(i, edges) {                                                                \
      type a = edges[i];                                                            \
      mix_##type(__builtin_sqrt##f(a)), mix_##type(__builtin_fabs##f(a));           \
      mix_##type(__builtin_floor##f(a)), mix_##type(__builtin_ceil##f(a));          \
      mix_##type(__builtin_round##f(a));                                            \
      mix_##type(__builtin_rint##f(a)), mix_##type(__builtin_nearbyint##f(a));      \
      mix_##type(__builtin_copysign##f(3, a == a ? a : 1));                         \
      mix_##type(__builtin_fmin##f(a, 2)), mix_##type(__builtin_fmax##f(a, 2));     \
      mix_##type(__builtin_ldexp##f(a, HIDE(int, -3)));                             \
      if (!(__builtin_fabs##f(a) < 1e9)) continue;                                  \
      int exponent;                                                                 \
      mix_##type(__builtin_frexp##f(a, &exponent)), mix(exponent);                  \
      mix_##type(__builtin_fmod##f(a, 0.75)), mix_##type(__builtin_trunc##f(a));    \
      mix64(__builtin_lround##f(a)), mix64(__builtin_llround##f(a));                \
      mix64(__builtin_lrint##f(a)), mix64(__builtin_llrint##f(a));                  \
    }                                                                               \
    mix_##type(__builtin_powi##f(HIDE(type, 2), HIDE(int, -5)));                    \
    mix_##type(__builtin_powi##f(HIDE(type, 1.5), 3));                              \
    report(#type " maths");                                                         \
  }
DEFINE_MATHS(float, f)
DEFINE_MATHS(double, )

int main(void) {
  test_float();
  test_double();
  test_quad();
  maths_float();
  maths_double();
  return 0;
}
