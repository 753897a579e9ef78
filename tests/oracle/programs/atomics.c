/* Atomic operations of each size. */
#include "oracle.h"

#define DEFINE_TEST(type)                                                               \
  NOINLINE void test_##type(type a, type b) {                                           \
    static _Alignas(8) type place;                                                      \
    __atomic_store_n(&place, a, __ATOMIC_RELEASE);                                      \
    mix64(__atomic_fetch_add(&place, b, __ATOMIC_SEQ_CST));                             \
    mix64(__atomic_sub_fetch(&place, 3, __ATOMIC_RELAXED));                             \
    mix64(__atomic_fetch_xor(&place, a, __ATOMIC_ACQUIRE));                             \
    mix64(__atomic_fetch_nand(&place, b, __ATOMIC_ACQ_REL));                            \
    mix64(__atomic_or_fetch(&place, 0x11, __ATOMIC_SEQ_CST));                           \
    mix64(__atomic_fetch_and(&place, ~b, __ATOMIC_SEQ_CST));                            \
    mix64(__atomic_exchange_n(&place, b, __ATOMIC_SEQ_CST));                            \
    type expected = a;                                                                  \
    for (int attempt = 0; attempt < 2; attempt++) {                                     \
      mix(__atomic_compare_exchange_n(&place, &expected, ~a, 0, __ATOMIC_SEQ_CST,       \
                                      __ATOMIC_ACQUIRE));                               \
      mix64(expected);                                                                  \
    }                                                                                   \
    mix64(__sync_fetch_and_add(&place, 1));                                             \
    mix(__sync_bool_compare_and_swap(&place, (type)-a, b));                             \
    mix64(__sync_val_compare_and_swap(&place, a, 0));                                   \
    mix64(__atomic_load_n(&place, __ATOMIC_ACQUIRE));                                   \
    report(#type);                                                                      \
  }
DEFINE_TEST(int8_t)
DEFINE_TEST(uint16_t)
DEFINE_TEST(int32_t)
DEFINE_TEST(uint64_t)

struct Large {
  uint32_t words[5];
};

int main(void) {
  test_int8_t(-100, 77);
  test_uint16_t(0xfedc, 0x8421);
  test_int32_t(-0x12345678, 0x0f0f0f0f);
  test_uint64_t(0xfedcba9876543210, 0x80000001ffffffff);

  static const char *pointer = "atomic";
  mix(*__atomic_exchange_n(&pointer, "pointer", __ATOMIC_SEQ_CST));
  mix(*__atomic_load_n(&pointer, __ATOMIC_RELAXED));

  static struct Large place;
  struct Large value = {{1, 2, 3, 4, 5}}, old;
  __atomic_exchange(&place, &value, &old, __ATOMIC_SEQ_CST);
  __atomic_load(&place, &value, __ATOMIC_SEQ_CST);
  mix(old.words[4]), mix(value.words[4]);
  report("others");
  return 0;
}
