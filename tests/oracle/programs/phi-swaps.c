/* Loops whose PHIs swap or rotate values, or are read after their next value is made. Copies that
   are done one at a time, or on the wrong edge, get these wrong. */
#include "oracle.h"

NOINLINE uint32_t swap(uint16_t a, uint16_t b, uint8_t rounds) {
  while (rounds--) {
    uint16_t old = a;
    a = b;
    b = old;
    mix(a);
  }
  return (uint32_t)a << 16 | b;
}

NOINLINE uint64_t rotate(uint64_t a, uint64_t b, uint64_t c, uint8_t rounds) {
  do {
    uint64_t old = a;
    a = b;
    b = c;
    c = old;
  } while (rounds--);
  return a - 2 * b + 4 * c;
}

NOINLINE uint32_t previous_value(uint32_t x, uint32_t limit) {
  uint32_t previous;
  do {
    previous = x;
    x += x / 2 + 1;
  } while (x < limit);
  return previous;
}

NOINLINE uint16_t greatest_divisor(uint16_t a, uint16_t b) {
  while (b) {
    uint16_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

NOINLINE uint16_t sometimes(uint8_t a, uint8_t b, uint16_t choices) {
  for (; choices; choices >>= 1) {
    if (choices & 1) continue;
    uint8_t old = a;
    a = b;
    b = old + 1;
    mix(old);
  }
  return (uint16_t)a << 8 | b;
}

int main(void) {
  uint32_t x = next_random();
  for (volatile uint8_t rounds = 0; rounds < 4; rounds++) {
    show("swap", swap(x, x >> 16, rounds));
    mix64(rotate(x, (uint64_t)x << 17, (uint64_t)x << 31, rounds));
    report("rotate");
  }
  show("previous", previous_value(HIDE(uint32_t, 1), HIDE(uint32_t, 100000)));
  show("divisor", greatest_divisor(HIDE(uint16_t, 1071), HIDE(uint16_t, 46200)));
  show("sometimes", sometimes(x, x >> 8, x >> 16));
  report("on the way");
  return 0;
}
