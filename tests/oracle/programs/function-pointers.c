/* Indirect calls: through a table, a struct, an argument and a returned pointer. */
#include "oracle.h"

typedef uint32_t (*operation)(uint32_t, uint32_t);

static uint32_t add(uint32_t a, uint32_t b) { return a + b; }
static uint32_t subtract(uint32_t a, uint32_t b) { return a - b; }
static uint32_t scramble(uint32_t a, uint32_t b) { return a << 3 ^ b; }

operation table[] = {add, subtract, scramble};

NOINLINE uint32_t fold(operation step, uint32_t total, uint8_t count) {
  while (count--) total = step(total, next_random());
  return total;
}

NOINLINE operation choose(int16_t sign) { return sign < 0 ? subtract : sign ? add : 0; }

struct counter {
  void (*advance)(struct counter *, uint8_t);
  uint16_t value;
};

static void count_down(struct counter *self, uint8_t by);

static void count_up(struct counter *self, uint8_t by) {
  self->value += 2 * by;
  self->advance = count_down;
}

static void count_down(struct counter *self, uint8_t by) {
  self->value -= by;
  self->advance = count_up;
}

NOINLINE uint16_t drive(struct counter *counter, uint8_t rounds) {
  while (rounds) counter->advance(counter, rounds--);
  return counter->value;
}

int main(void) {
  EACH(i, table) show("fold", fold(table[i], 1, HIDE(uint8_t, 9)));
  for (volatile int16_t sign = -1; sign <= 1; sign++) {
    operation chosen = choose(sign);
    show("chosen", chosen ? chosen(100, 1) : 0);
    show("is add", chosen == add);
  }
  struct counter counter = {count_up, 0};
  show("counter", drive(&counter, HIDE(uint8_t, 21)));
  return 0;
}
