/* Vectors as variables, arguments, results, members and PHIs. */
#include "oracle.h"

#define VECTOR(name, type, count)                                       \
  typedef type name __attribute__((vector_size(count * sizeof(type)))); \
  NOINLINE void mix_##name(name vector) {                               \
    for (int i = 0; i < count; i++) mix64(vector[i]);                   \
  }                                                                     \
  NOINLINE name random_##name(void) {                                   \
    name vector = {0};                                                  \
    for (int i = 0; i < count; i++) vector[i] = next_random();          \
    return vector;                                                      \
  }

VECTOR(u8x8, uint8_t, 8)
VECTOR(s16x4, int16_t, 4)
VECTOR(u16x4, uint16_t, 4)
VECTOR(u32x2, uint32_t, 2)
VECTOR(u32x4, uint32_t, 4)
VECTOR(u64x1, uint64_t, 1)

#define ARITHMETIC(name)                                                    \
  do {                                                                      \
    name a = random_##name(), b = random_##name();                          \
    mix_##name(a + b), mix_##name(a * b - ~a), mix_##name(a / (b | 1));     \
    mix_##name(a << (b & 7)), mix_##name(a >> 3), mix_##name((name)(a < b)); \
    report(#name);                                                          \
  } while (0)

struct Tagged {
  uint8_t tag;
  u16x4 vector;
};

NOINLINE struct Tagged bump(struct Tagged tagged) {
  tagged.vector += (uint16_t)tagged.tag++;
  return tagged;
}

NOINLINE u32x4 fibonacci(u32x4 a, u32x4 b, int steps) {
  while (steps--) {
    u32x4 sum = a + b;
    a = b;
    b = sum;
  }
  return a;
}

int main(void) {
  ARITHMETIC(u8x8);
  ARITHMETIC(u16x4);
  ARITHMETIC(u32x2);
  ARITHMETIC(u64x1);

  u8x8 bytes = random_u8x8();
  s16x4 shorts = random_s16x4();
  mix_u32x2((u32x2)bytes), mix_u8x8((u8x8)shorts), mix_u64x1((u64x1)shorts), mix64((uint64_t)bytes);
  mix_u32x4(__builtin_convertvector(shorts, u32x4)), mix_s16x4(shorts >> 5), mix_s16x4(shorts % 7);
  report("casts");

  mix_u8x8(__builtin_shufflevector(bytes, ~bytes, 15, 0, 9, 9, 3, 2, 1, 8));
  mix_s16x4(__builtin_shufflevector(shorts, shorts, 3, 2, 1, 0));
  bytes[HIDE(int, 5)] = shorts[HIDE(int, 2)];
  mix_u8x8(bytes);
  report("lanes");

  u32x4 first = random_u32x4();
  mix_u32x4(fibonacci(first, first + 1, HIDE(int, 9)));
  mix_u16x4(bump(bump((struct Tagged){200, {1, 2, 3, 0xffff}})).vector);
  report("calls");
  return 0;
}
