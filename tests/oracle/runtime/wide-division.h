/* Division of 128 bits, for the machines whose libgcc has none. */
typedef unsigned U128 __attribute__((mode(TI)));
typedef int S128 __attribute__((mode(TI)));

/* Leaves the quotient in `*a`, and returns the remainder. */
__attribute__((noinline)) static U128 divide_wide(U128 *a, const U128 *b) {
  U128 rest = 0;
  for (int bit = 0; bit < 128; bit++) {
    int carry = (S128)rest < 0;
    rest = rest + rest + ((S128)*a < 0);
    *a += *a;
    if (carry || rest >= *b) rest -= *b, *a |= 1;
  }
  return rest;
}

__attribute__((noinline)) static U128 negated_if(int is_negative, U128 value) {
  return is_negative ? -value : value;
}

U128 __umodti3(U128 a, U128 b) { return divide_wide(&a, &b); }

U128 __udivti3(U128 a, U128 b) {
  divide_wide(&a, &b);
  return a;
}

S128 __modti3(S128 a, S128 b) {
  return negated_if(a < 0, __umodti3(negated_if(a < 0, a), negated_if(b < 0, b)));
}

S128 __divti3(S128 a, S128 b) {
  return negated_if((a ^ b) < 0, __udivti3(negated_if(a < 0, a), negated_if(b < 0, b)));
}
