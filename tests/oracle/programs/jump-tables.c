/* Dense switches, which become jump tables, and computed gotos. */
#include "oracle.h"

/* Each case calls, so that the switch cannot become a table of values. */
#define CASE(label, weight) \
  case label: mix(weight); result += weight; break;

#define DENSE(name, type, base)                                                    \
  NOINLINE uint32_t name(type key) {                                               \
    uint32_t result = 1;                                                           \
    switch (key) {                                                                 \
      CASE(base, 3) CASE(base + 1, 5) CASE(base + 2, 7) CASE(base + 4, 11)         \
    case base + 5: result = next_random(); /* falls through */                     \
      CASE(base + 6, 13)                                                           \
    case base + 7:                                                                 \
    case base + 9: return 17;                                                      \
    default: result = 19;                                                          \
    }                                                                              \
    return result;                                                                 \
  }

DENSE(from_zero, unsigned, 0)
DENSE(around_zero, int8_t, -4)
DENSE(at_the_top, uint8_t, 246)
DENSE(past_the_sign, uint32_t, 0x7ffffffcu)
DENSE(wide, uint64_t, 0x1fffffffcull)

NOINLINE uint32_t two_tables(int key) {
  uint32_t result = 0;
  switch (key) {
    CASE(0, 1) CASE(1, 2) CASE(2, 3) CASE(3, 4) CASE(4, 5) CASE(5, 6) CASE(500, 7)
    CASE(1000, 8) CASE(1001, 9) CASE(1002, 10) CASE(1003, 11) CASE(1005, 12) CASE(1006, 13)
  }
  return result;
}

NOINLINE uint32_t without_default(unsigned key) {
  uint32_t result = 0;
  switch (key) {
    CASE(0, 1) CASE(1, 22) CASE(2, 3) CASE(3, 44) CASE(4, 5) CASE(5, 66)
  default: __builtin_unreachable();
  }
  return result;
}

/* The values that live across each jump need PHIs on edges that cannot be split. */
NOINLINE uint32_t interpret(const uint8_t *code) {
  static const void *const labels[] = {&&stop, &&add, &&swap, &&repeat};
  uint32_t a = 1, b = 2, rounds = 3;
  const void *volatile first = &&swap;
  goto *first;
add:
  a += b * 3;
  goto *labels[*code++];
swap : {
  uint32_t old = a;
  a = b;
  b = old;
  goto *labels[*code++];
}
repeat:
  if (--rounds) code -= 4;
  goto *labels[*code++];
stop:
  return a ^ b << 8;
}

int main(void) {
  for (int offset = -2; offset < 12; offset++) {
    mix(from_zero(offset)), mix(around_zero(offset - 4)), mix(at_the_top(246 + offset));
    mix(past_the_sign(0x7ffffffcu + offset));
    mix(wide(0x1fffffffcull + offset)), mix(wide(0x2fffffffcull + offset));
    mix(two_tables(offset)), mix(two_tables(offset + 495)), mix(two_tables(offset + 1000));
    mix(without_default((unsigned)(offset + 2) % 6));
  }
  report("switches");
  show("gotos", interpret((const uint8_t[]){1, 2, 1, 3, 2, 1, 0}));
  return 0;
}
