/* Thread-local variables, of each model. Not on msp430. */
#include "oracle.h"

#define MODEL(name) __attribute__((tls_model(name)))

_Thread_local uint32_t initialized = 0x12345678;
static _Thread_local uint8_t zeroed;
_Thread_local _Alignas(32) uint64_t aligned = 7;
_Thread_local uint16_t beyond_an_immediate[3000];
_Thread_local const char *text = "text";
MODEL("local-exec") _Thread_local int32_t local_exec = -1;
MODEL("initial-exec") _Thread_local int32_t initial_exec = -2;
MODEL("global-dynamic") _Thread_local int32_t global_dynamic = -3;

NOINLINE uint16_t *place(unsigned index) { return &beyond_an_immediate[index]; }

NOINLINE void change(void) {
  initialized += 3, zeroed--, aligned <<= 33, text++;
  beyond_an_immediate[2999] += 5;
  local_exec *= 3, initial_exec *= 5, global_dynamic *= 7;
}

int main(void) {
  for (int round = 0; round < 3; round++) {
    mix(initialized), mix(zeroed), mix64(aligned), mix(*text), mix(*place(2999)), mix(*place(0));
    mix(local_exec), mix(initial_exec), mix(global_dynamic);
    mix(HIDE(uintptr_t, (uintptr_t)&aligned) % 32);
    change();
  }
  report("thread-locals");
  return 0;
}
