/* Aliases, weak symbols, common symbols, and sections of the program's own. */
#include "oracle.h"

uint32_t counter = 5;
extern uint32_t same_counter __attribute__((alias("counter")));

NOINLINE uint32_t triple(uint32_t value) { return value * 3; }
uint32_t thrice(uint32_t) __attribute__((alias("triple")));
uint32_t weak_thrice(uint32_t) __attribute__((weak, alias("triple")));

extern uint32_t absent __attribute__((weak));
void absent_function(void) __attribute__((weak));
__attribute__((weak)) uint16_t weak_value = 9;
__attribute__((common)) uint32_t common[3];
__attribute__((visibility("hidden"), aligned(32))) uint8_t hidden_byte = 1;

__attribute__((section(".data.own"))) uint32_t in_data = 0;
__attribute__((section(".rodata.own"))) const uint32_t in_rodata[] = {11, 12};
__attribute__((section(".bss.own"))) uint32_t in_bss;
__attribute__((section(".text.own"), aligned(16))) NOINLINE uint32_t in_text(void) { return 13; }

int main(void) {
  *(volatile uint32_t *)&same_counter += 2;
  mix(*(volatile uint32_t *)&counter), mix(thrice(4)), mix(weak_thrice(5));
  report("aliases");

  mix(HIDE(uintptr_t, (uintptr_t)&absent)), mix(weak_value), mix(common[2]++), mix(common[2]);
  void (*volatile function)(void) = absent_function;
  if (function) function();
  mix(HIDE(uintptr_t, (uintptr_t)&hidden_byte) % 32);
  report("symbols");

  mix(++in_data), mix(in_rodata[HIDE(int, 1)]), mix(++in_bss), mix(in_text());
  mix(HIDE(uintptr_t, (uintptr_t)in_text) % 16);
  report("sections");
  return 0;
}
