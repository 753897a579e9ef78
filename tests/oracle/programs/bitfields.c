/* Bit-fields, signed and unsigned, across byte and word boundaries. A store leaves its
   neighbours alone. */
#include "oracle.h"

struct narrow {
  uint8_t flag : 1;
  int8_t small : 3;
  uint8_t rest : 4;
};

struct wide {
  uint32_t low : 5;
  int32_t middle : 19;
  uint32_t high : 8;
  int64_t huge : 41;
  uint64_t top : 23;
};

NOINLINE void update_narrow(struct narrow *n, uint32_t value) {
  n->small = value;
  n->rest += n->flag;
  n->flag = !n->flag;
}

NOINLINE void update_wide(struct wide *w, uint32_t value) {
  w->middle = value >> 7;
  w->low++;
  w->huge = (int64_t)w->middle * 1000003;
  w->top ^= value;
  if (w->middle < 0) w->high--;
}

int main(void) {
  struct narrow n = {1, -2, 14};
  for (int round = 0; round < 12; round++) {
    update_narrow(&n, next_random());
    mix(n.flag);
    mix(n.small);
    mix(n.rest);
  }
  report("narrow");

  struct wide w = {29, -1, 2, -1, 0x400001};
  for (int round = 0; round < 12; round++) {
    update_wide(&w, next_random());
    mix(w.low);
    mix(w.middle);
    mix(w.high);
    mix64(w.huge);
    mix(w.top);
  }
  report("wide");
  return 0;
}
