/* Variadic functions: where the registers end, aligned pairs, va_copy and forwarding. */
#include <stdarg.h>

#include "oracle.h"

NOINLINE void take(const char *kinds, va_list list) {
  for (; *kinds; kinds++) {
    if (*kinds == 'i') mix(va_arg(list, int));
    if (*kinds == 'w') mix64(va_arg(list, uint64_t));
    if (*kinds == 'p') mix(*va_arg(list, char *));
    if (*kinds == 'l') mix(va_arg(list, uint32_t));
  }
}

NOINLINE void twice(const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  take(kinds, list);
  take(kinds, copy);
  va_end(copy);
  va_end(list);
}

/* A function whose named parameters take some, all, or more than all of the registers. */
#define AFTER(name, ...)                                       \
  NOINLINE void name(__VA_ARGS__, const char *kinds, ...) {    \
    va_list list;                                              \
    va_start(list, kinds);                                     \
    mix(a);                                                    \
    take(kinds, list);                                         \
    va_end(list);                                              \
  }
AFTER(after_two, int a)
AFTER(after_seven, int a, int b, int c, int d, int e, int f)
AFTER(after_eight, int a, int b, int c, int d, int e, int f, int g)
AFTER(after_nine, int b, int c, int d, int e, int f, int g, int h, int a)

/* The saved registers must be found from a frame of no fixed size too. */
NOINLINE uint32_t reversed(int count, ...) {
  volatile int values[count];
  va_list list;
  va_start(list, count);
  for (int i = 0; i < count; i++) values[i] = va_arg(list, int);
  va_end(list);
  uint32_t result = 0;
  while (count--) result = result * 11 + values[count];
  return result;
}

int main(void) {
  uint64_t wide = HIDE(uint64_t, 0x1122334455667788);
  uint32_t large = 0x87654321;

  twice("");
  twice("iiiiiiiiiii", 1, -2, 3, -4, 5, -6, 7, -8, 9, (int8_t)-10, (uint8_t)211);
  twice("wiwiwiw", wide, 1, wide + 1, 2, wide + 2, 3, wide + 3);
  twice("ilpilw", 1, large, "x", 2, large, wide);
  report("kinds");

  after_two(1, "wiw", wide, 2, ~wide);
  after_seven(1, 2, 3, 4, 5, 6, "wiw", wide, 7, ~wide);
  after_seven(1, 2, 3, 4, 5, 6, "iiw", 7, 8, wide);
  after_eight(1, 2, 3, 4, 5, 6, 7, "iwl", 8, wide, large);
  after_nine(1, 2, 3, 4, 5, 6, 7, 8, "wli", wide, large, 9);
  report("positions");

  uint32_t (*volatile indirect)(int, ...) = reversed;
  show("reversed", indirect(10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
  return 0;
}
