/* `__int128`, which is a pair of registers. Only on riscv64. */
#include "oracle.h"

typedef unsigned __int128 u128;
static volatile uint64_t edges[] = {0, 1, 0xffffffff, 0x123456789abcdef0, 1ull << 63, -1ull};

NOINLINE void mix128(u128 value) { mix64(value), mix64(value >> 64); }

NOINLINE void pair(u128 a, u128 b) {
  __int128 x = a, y = b, product;
  unsigned count = b & 127;
  mix128(a + b), mix128(a - b), mix128(a * b), mix128((u128)(uint64_t)a * (uint64_t)b);
  mix128((__int128)(int64_t)a * (int64_t)b), mix128(a << count), mix128(a >> count);
  mix128(x >> count), mix128(a / 10), mix(a < b), mix(x < y);
  mix(__builtin_mul_overflow(a, b, &a)), mix(__builtin_add_overflow(x, y, &product));
  if (y != 0 && y != -1) mix128(a / b), mix128(a % b), mix128(x / y), mix128(x % y);
}

int main(void) {
  EACH(i, edges) EACH(j, edges) EACH(k, edges) {
    pair((u128)edges[i] << 64 | edges[j], (u128)edges[k] << 64 | edges[i]);
  }
  report("int128");
  return 0;
}
