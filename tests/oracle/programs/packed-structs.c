/* Loads and stores at odd addresses, which MSP430 cannot do a word at a time. */
#include "oracle.h"

struct __attribute__((packed)) packet {
  uint8_t kind;
  int16_t offset;
  uint32_t address;
  int64_t stamp;
  uint16_t checks[2];
};

static union {
  struct packet packets[3];
  uint8_t bytes[3 * sizeof(struct packet)];
} buffer;

NOINLINE void advance(struct packet *p) {
  p->offset = (int16_t)(p->offset / 2 - p->kind);
  p->address += p->offset;
  p->stamp ^= (int64_t)p->offset * 0x100000001;
  p->checks[p->kind & 1] = (uint16_t)p->address;
}

NOINLINE uint64_t summarize(struct packet p) {
  return (uint64_t)p.stamp + p.address + p.offset + p.checks[1];
}

int main(void) {
  EACH(i, buffer.bytes) buffer.bytes[i] = (uint8_t)next_random();
  EACH(i, buffer.packets) mix64(summarize(buffer.packets[i]));
  report("loads");

  EACH(i, buffer.packets) advance(&buffer.packets[i]);
  OVER_VALUES("stores", uint8_t, buffer.bytes, a);

  buffer.packets[1] = buffer.packets[HIDE(uint8_t, 2)];
  OVER_VALUES("copy", uint8_t, buffer.bytes, a);
  return 0;
}
