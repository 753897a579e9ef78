/* Initialized data: pointers into other globals, padding, zero tails, and static locals. */
#include "oracle.h"

struct node {
  int8_t tag;
  const struct node *next;
  int64_t weight;
};

extern const struct node ring[3];
const struct node ring[3] = {
    {-1, &ring[2], -5000000000}, {2, &ring[0], 7}, {3, &ring[1], 1ll << 40}};

int16_t grid[3][4] = {{1, -2, 3}, {0}, {-32768, 32767}};
int16_t *corners[] = {&grid[0][0], &grid[0][3], grid[2], &grid[2][1]};
int16_t **last_corner = &corners[3];
uint8_t *inside_a_value = (uint8_t *)&grid[0][1] + 1;
const char *names[] = {"zero", &"someone"[4], 0};

uint8_t odd_byte = 0x81;
uint32_t after_odd_byte = 0xdeadbeef;
_Alignas(32) uint8_t aligned[3] = {1};
uint32_t zeros[700];
struct { uint16_t head; uint32_t tail[600]; } mostly_zero = {9, {8, 7}};

NOINLINE uint16_t next_ticket(void) {
  static uint16_t ticket = 41;
  return ++ticket;
}

int main(void) {
  const struct node *volatile node = ring;
  for (int i = 0; i < 4; i++, node = node->next) mix64(node->weight + node->tag);
  report("ring");

  **last_corner -= 7;
  EACH(i, corners) mix(*corners[i]);
  report("corners");
  show("inside", *inside_a_value);
  for (const char **name = names; *name; name++) puts(*name);

  show("after odd byte", after_odd_byte + odd_byte);
  show("misalignment", HIDE(uintptr_t, (uintptr_t)aligned) % 32);
  zeros[699] = mostly_zero.tail[1];
  mostly_zero.tail[599] += mostly_zero.head;
  show("far elements",
       zeros[HIDE(uint16_t, 699)] + zeros[600] + mostly_zero.tail[HIDE(uint16_t, 599)]);
  next_ticket();
  show("ticket", next_ticket());
  return 0;
}
