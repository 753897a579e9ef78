/* Structs passed by value, small and large. A callee changes its own copy, never the caller's. */
#include "oracle.h"

struct tiny { uint8_t a, b, c; };
struct pair { int16_t x; int32_t y; };
struct large { uint8_t tag; uint32_t words[5]; int64_t wide; uint8_t last; };

NOINLINE uint32_t sum_tiny(struct tiny t) { return t.a + 3u * t.b + 7u * t.c; }

NOINLINE int32_t cross(struct pair p, struct pair q) { return p.x * q.y - q.x * p.y; }

NOINLINE void spoil(struct large *l) {
  EACH(i, l->words) l->words[i] += l->tag++;
  l->wide = -l->wide;
}

NOINLINE void consume(uint8_t before, struct large l, uint16_t after) {
  spoil(&l);
  mix(before);
  EACH(i, l.words) mix(l.words[i]);
  mix64(l.wide);
  mix(l.last);
  mix(after);
}

NOINLINE void pass_on(struct large first, struct tiny t, struct large second) {
  consume(t.a, second, t.b);
  consume(t.c, first, second.tag);
}

int main(void) {
  struct tiny t = {HIDE(uint8_t, 200), 100, HIDE(uint8_t, 255)};
  struct pair p = {HIDE(int16_t, -300), 70000}, q = {41, HIDE(int32_t, -123456)};
  struct large l = {HIDE(uint8_t, 9), {1, 0x20000, 3, 0xfffffff4, 5}, -0x123456789a, 77};
  struct large other = l;
  spoil(&other);

  show("tiny", sum_tiny(t));
  show("pairs", cross(p, q));
  consume(1, l, 2);
  report("first copy");
  consume(1, l, 2);
  report("second copy");
  pass_on(l, t, other);
  report("passed on");
  return 0;
}
