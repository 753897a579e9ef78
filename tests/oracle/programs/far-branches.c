/* A loop with over 4 KB of code in one arm, too far for a conditional branch on any target,
   forwards or backwards. Volatile accesses keep the code from shrinking. */
#include "oracle.h"

static volatile uint16_t cells[4];

#define STEP(n) cells[(n) & 3] += cells[((n) + 1) & 3] ^ (n);
#define STEPS_4(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3)
#define STEPS_16(n) STEPS_4(n) STEPS_4(n + 4) STEPS_4(n + 8) STEPS_4(n + 12)
#define STEPS_64(n) STEPS_16(n) STEPS_16(n + 16) STEPS_16(n + 32) STEPS_16(n + 48)

NOINLINE void long_loop(int16_t rounds, uint16_t stop) {
  for (int16_t round = 0; round < rounds; round++) {
    if (round == stop) break;
    if (round & 1) {
      STEPS_64(100)
      STEPS_64(200)
      STEPS_64(300)
      STEPS_64(400)
      STEPS_64(500)
      STEPS_64(600)
    }
    if ((int16_t)cells[0] < 0) continue;
    if (cells[1] >= cells[2]) {
      STEPS_64(700)
      STEPS_64(800)
    }
  }
}

int main(void) {
  long_loop(HIDE(int16_t, 0), HIDE(uint16_t, 9));
  OVER_VALUES("no rounds", uint16_t, cells, a);
  long_loop(HIDE(int16_t, 12), HIDE(uint16_t, 99));
  OVER_VALUES("all rounds", uint16_t, cells, a);
  long_loop(HIDE(int16_t, 12), HIDE(uint16_t, 5));
  OVER_VALUES("early exit", uint16_t, cells, a);
  return 0;
}
