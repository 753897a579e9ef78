/* More live values than registers, around a loop and across calls, so some must be spilled. */
#include "oracle.h"

/* Applies `step` to each of the variables p0 to pf, and the one after it. */
#define SIXTEEN(step, p)                                              \
  step(p##0, p##1) step(p##1, p##2) step(p##2, p##3) step(p##3, p##4) \
  step(p##4, p##5) step(p##5, p##6) step(p##6, p##7) step(p##7, p##8) \
  step(p##8, p##9) step(p##9, p##a) step(p##a, p##b) step(p##b, p##c) \
  step(p##c, p##d) step(p##d, p##e) step(p##e, p##f) step(p##f, p##0)

#define WORD(name, next) uint32_t name = next_random();
#define BYTE(name, next) uint8_t name = (uint8_t)next_random();
#define STIR(name, next) name += next ^ name >> 3;
#define STIR_AND_CALL(name, next) name ^= next + next_random();
#define MIX(name, next) mix(name);

NOINLINE void without_calls(uint8_t rounds) {
  SIXTEEN(WORD, x)
  SIXTEEN(WORD, y)
  while (rounds--) {
    SIXTEEN(STIR, x)
    y0 ^= xf;
    SIXTEEN(STIR, y)
  }
  SIXTEEN(MIX, x)
  SIXTEEN(MIX, y)
}

NOINLINE void across_calls(uint8_t rounds) {
  SIXTEEN(WORD, x)
  SIXTEEN(BYTE, y)
  while (rounds--) {
    if (x0 & 1) {
      SIXTEEN(STIR_AND_CALL, x)
    } else {
      SIXTEEN(STIR, y)
      x0 += y7;
    }
  }
  SIXTEEN(MIX, x)
  SIXTEEN(MIX, y)
}

/* Its values sit in the registers that the two functions above must save. */
NOINLINE void caller(void) {
  SIXTEEN(WORD, x)
  without_calls(HIDE(uint8_t, 5));
  report("without calls");
  across_calls(HIDE(uint8_t, 9));
  report("across calls");
  SIXTEEN(MIX, x)
  report("preserved");
}

int main(void) {
  caller();
  return 0;
}
