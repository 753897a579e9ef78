/* Loops of each kind: nested, counting down, with early exits, and one entered in its middle. */
#include "oracle.h"

NOINLINE uint16_t count_primes(uint16_t limit) {
  static uint8_t is_composite[300];
  uint16_t count = 0;
  for (uint16_t n = 2; n < limit; n++) {
    if (is_composite[n]) continue;
    count++;
    for (uint16_t multiple = n + n; multiple < limit; multiple += n) is_composite[multiple] = 1;
  }
  return count;
}

NOINLINE uint16_t collatz_steps(uint32_t n) {
  uint16_t steps = 0;
  while (n != 1) {
    n = n & 1 ? 3 * n + 1 : n >> 1;
    steps++;
  }
  return steps;
}

NOINLINE int32_t count_down(int8_t from) {
  int32_t total = 0;
  do total = (total ^ from) + 5;
  while ((from -= 7) > -100);
  return total;
}

NOINLINE uint16_t first_right_triangle(uint16_t least) {
  for (uint16_t a = least; a < 20; a++)
    for (uint16_t b = a; b < 20; b++)
      for (uint16_t c = b; c * c <= a * a + b * b; c++)
        if (c * c == a * a + b * b) return a << 10 | b << 5 | c;
  return 0;
}

NOINLINE uint32_t two_entries(uint16_t n) {
  uint32_t total = 1;
  if (n & 1) goto middle;
  while (n) {
    total += n--;
  middle:
    total ^= total << 3;
    n--;
  }
  return total;
}

int main(void) {
  show("primes", count_primes(HIDE(uint16_t, 300)));
  show("collatz", collatz_steps(HIDE(uint32_t, 703)));
  show("count down", count_down(HIDE(int8_t, 120)));
  show("triangle", first_right_triangle(HIDE(uint16_t, 7)));
  show("even entry", two_entries(HIDE(uint16_t, 10)));
  show("odd entry", two_entries(HIDE(uint16_t, 11)));
  return 0;
}
