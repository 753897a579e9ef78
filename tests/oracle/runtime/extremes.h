/* C23's, which keep a NaN and tell the zeros apart. */
#define EXTREMES(type, suffix)                                          \
  type fminimum##suffix(type a, type b) {                               \
    return a != a || a < b || (a == b && __builtin_signbit(a)) ? a : b; \
  }                                                                     \
  type fmaximum##suffix(type a, type b) { return -fminimum##suffix(-a, -b); }
EXTREMES(float, f)
EXTREMES(double, )
