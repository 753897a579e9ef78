/* Stand-ins for the float library, of which Debian has none for MSP430. Each notes its name and
   the arguments that it finds where the ABI puts them, and returns bits that depend on both. So two
   builds print the same only if they make the same calls, with the same registers. */
#include <stdint.h>

void note(uint64_t value);

static uint64_t called(const char *name, uint64_t first, uint64_t second, uint64_t third) {
  uint16_t hash = 0;
  while (*name) hash = (hash << 5) - hash + *name++;
  note(hash);
  note(first);
  note(second);
  note(third);
  return (first ^ 0x0123456789abcdef) - (second + second) + (third >> 16) + hash;
}

/* The compiler knows some of these names with other types. */
#define STUB(R, name, parameters, ...)     \
  R stub_##name parameters __asm__(#name); \
  R stub_##name parameters { return called(#name, __VA_ARGS__); }

#define UNARY(R, name, A) STUB(R, name, (A a), a, 0, 0)
#define BINARY(R, name, A, B) STUB(R, name, (A a, B b), a, b, 0)

/* The bits of a float and of a double. */
typedef uint32_t F;
typedef uint64_t D;

/* Each of "less", "equal" and "greater" comes up, so the test that follows the call shows. */
#define COMPARISON(name, T)          \
  int32_t name(T a, T b) {           \
    called(#name, a, b, 0);          \
    return a < b ? -1 : a > b;       \
  }

/* llc takes the EABI's comparison at its word even for a NaN, so only without NaNs can its build be
   the reference. dagdbg's simulator checks what happens with them. */
#define UNORDERED(name, T) \
  int32_t name(T a, T b) { return 0; }

/* llc relies on the sign that an unsigned number converts to. */
#define NON_NEGATIVE(R, name, A)  \
  R name(A a) { return (R)(called(#name, a, 0, 0) << 1) >> 1; }

BINARY(F, __mspabi_addf, F, F)
BINARY(F, __mspabi_subf, F, F)
BINARY(F, __mspabi_mpyf, F, F)
BINARY(F, __mspabi_divf, F, F)
COMPARISON(__mspabi_cmpf, F)
UNORDERED(__unordsf2, F)
UNORDERED(__unorddf2, D)

/* msp430.c gives these five their names and their own convention. */
BINARY(D, addd, D, D)
BINARY(D, subd, D, D)
BINARY(D, mpyd, D, D)
BINARY(D, divd, D, D)
COMPARISON(cmpd, D)

UNARY(D, __mspabi_cvtfd, F)
UNARY(F, __mspabi_cvtdf, D)
UNARY(F, __extendhfsf2, uint16_t)
UNARY(uint16_t, __truncsfhf2, F)
UNARY(uint16_t, __truncdfhf2, D)

#define CONVERSIONS(T, letter)                         \
  UNARY(uint32_t, __mspabi_fix##letter##li, T)         \
  UNARY(uint64_t, __mspabi_fix##letter##lli, T)        \
  UNARY(uint32_t, __mspabi_fix##letter##ul, T)         \
  UNARY(uint64_t, __mspabi_fix##letter##ull, T)        \
  UNARY(T, __mspabi_fltli##letter, uint32_t)           \
  UNARY(T, __mspabi_fltlli##letter, uint64_t)          \
  NON_NEGATIVE(T, __mspabi_fltul##letter, uint32_t)    \
  NON_NEGATIVE(T, __mspabi_fltull##letter, uint64_t)

CONVERSIONS(F, f)
CONVERSIONS(D, d)

#define MATHS(T, suffix)                                 \
  UNARY(T, sqrt##suffix, T)                              \
  UNARY(T, floor##suffix, T)                             \
  UNARY(T, ceil##suffix, T)                              \
  UNARY(T, trunc##suffix, T)                             \
  UNARY(T, rint##suffix, T)                              \
  UNARY(T, nearbyint##suffix, T)                         \
  UNARY(T, round##suffix, T)                             \
  UNARY(T, sin##suffix, T)                               \
  UNARY(T, cos##suffix, T)                               \
  UNARY(T, tan##suffix, T)                               \
  UNARY(T, exp##suffix, T)                               \
  UNARY(T, exp2##suffix, T)                              \
  UNARY(T, log##suffix, T)                               \
  UNARY(T, log2##suffix, T)                              \
  UNARY(T, log10##suffix, T)                             \
  BINARY(T, pow##suffix, T, T)                           \
  BINARY(T, fmod##suffix, T, T)                          \
  BINARY(T, fmin##suffix, T, T)                          \
  BINARY(T, fmax##suffix, T, T)                          \
  STUB(T, fma##suffix, (T a, T b, T c), a, b, c)

MATHS(F, f)
MATHS(D, )
