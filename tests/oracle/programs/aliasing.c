/* Loads and stores that may touch the same bytes, so the scheduler must keep their order. */
#include "oracle.h"

union overlay {
  uint32_t word;
  uint16_t halves[2];
  uint8_t bytes[4];
};

NOINLINE uint16_t store_between_loads(uint16_t *a, uint16_t *b) {
  uint16_t before = *a;
  *b = before + 5;
  return before ^ *a << 4;
}

/* The first load is used only after a store, so it cannot fold into its user. */
NOINLINE void exchange_and_add(uint16_t *a, uint16_t *b) {
  uint16_t old = *a;
  *a = *b;
  *b += old;
}

NOINLINE uint32_t other_widths(union overlay *u, uint32_t word) {
  u->word = word;
  u->bytes[1] = u->bytes[3];
  u->halves[1] += u->halves[0];
  return u->word;
}

uint16_t counter = 3;

NOINLINE uint16_t bump(void) { return counter += 10; }

NOINLINE uint16_t call_between_loads(void) {
  uint16_t before = counter;
  uint16_t bumped = bump();
  counter = before + bumped;
  return before;
}

struct link { struct link *next; uint8_t value; };

NOINLINE struct link *reverse(struct link *list) {
  struct link *reversed = 0;
  while (list) {
    struct link *next = list->next;
    list->next = reversed;
    reversed = list;
    list = next;
  }
  return reversed;
}

int main(void) {
  uint16_t cells[2] = {0x123, 0x456};
  for (volatile uint8_t other = 0; other < 2; other++) {
    show("store between", store_between_loads(cells, cells + other));
    exchange_and_add(cells, cells + other);
    OVER_VALUES("exchange", uint16_t, cells, a);
  }
  union overlay u;
  show("widths", other_widths(&u, next_random()));
  show("before call", call_between_loads());
  show("after call", counter);

  struct link links[] = {{links + 2, 1}, {0, 2}, {links + 1, 3}};
  for (struct link *link = reverse(links); link; link = link->next) mix(link->value);
  report("list");
  return 0;
}
