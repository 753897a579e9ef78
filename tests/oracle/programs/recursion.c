/* Recursion: values that live across calls, mutual calls, and locals passed down by address. */
#include "oracle.h"

NOINLINE uint32_t fibonacci(uint8_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

NOINLINE uint16_t ackermann(uint16_t m, uint16_t n) {
  if (m == 0) return n + 1;
  return ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

NOINLINE int16_t male(int16_t n);
NOINLINE int16_t female(int16_t n) { return n == 0 ? 1 : n - male(female(n - 1)); }
NOINLINE int16_t male(int16_t n) { return n == 0 ? 0 : n - female(male(n - 1)); }

struct queen {
  const struct queen *previous;
  int8_t column;
};

static int is_safe(const struct queen *other, int8_t column) {
  for (int8_t distance = 1; other; other = other->previous, distance++) {
    int offset = other->column - column;
    if (offset == 0 || offset == distance || offset == -distance) return 0;
  }
  return 1;
}

NOINLINE uint16_t place_queens(const struct queen *previous, int8_t left, int8_t size) {
  if (left == 0) return 1;
  uint16_t solutions = 0;
  for (struct queen here = {previous, 0}; here.column < size; here.column++)
    if (is_safe(previous, here.column)) solutions += place_queens(&here, left - 1, size);
  return solutions;
}

int main(void) {
  show("fibonacci", fibonacci(HIDE(uint8_t, 14)));
  show("ackermann", ackermann(HIDE(uint16_t, 2), HIDE(uint16_t, 9)));
  show("hofstadter", female(HIDE(int16_t, 15)));
  show("queens", place_queens(0, HIDE(int8_t, 6), HIDE(int8_t, 6)));
  return 0;
}
