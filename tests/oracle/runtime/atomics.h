/* The library calls that atomics become. There is one thread, so plain accesses will do. */
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t n);
int memcmp(const void *a, const void *b, size_t n);

/* The ordering that the last call asked for, and the second one of a compare-exchange. */
int last_order, last_failure_order;

/* The compiler keeps these names for its built-ins, so they are given as assembler names. */
#define DEFINE(result, name, ...)                             \
  result library##name(__VA_ARGS__) __asm__(#name);           \
  result library##name(__VA_ARGS__)

#define SYNC_UPDATE(T, size, name, result)                           \
  DEFINE(T, __sync_fetch_and_##name##_##size, T *place, T operand) { \
    T old = *place;                                                  \
    *place = result;                                                 \
    return old;                                                      \
  }

#define UPDATE(T, size, name, result)                                         \
  SYNC_UPDATE(T, size, name, result)                                          \
  DEFINE(T, __atomic_fetch_##name##_##size, T *place, T operand, int order) { \
    last_order = order;                                                       \
    return library__sync_fetch_and_##name##_##size(place, operand);           \
  }

#define OF_SIZE(size, T, Signed)                                                         \
  UPDATE(T, size, add, old + operand)                                                    \
  UPDATE(T, size, sub, old - operand)                                                    \
  UPDATE(T, size, and, old & operand)                                                    \
  UPDATE(T, size, or, old | operand)                                                     \
  UPDATE(T, size, xor, old ^ operand)                                                    \
  UPDATE(T, size, nand, ~(old & operand))                                                \
  UPDATE(T, size, min, (Signed)old < (Signed)operand ? old : operand)                    \
  UPDATE(T, size, max, (Signed)old > (Signed)operand ? old : operand)                    \
  UPDATE(T, size, umin, old < operand ? old : operand)                                   \
  UPDATE(T, size, umax, old > operand ? old : operand)                                   \
  DEFINE(T, __sync_lock_test_and_set_##size, T *place, T value) {                        \
    T old = *place;                                                                      \
    *place = value;                                                                      \
    return old;                                                                          \
  }                                                                                      \
  DEFINE(T, __sync_val_compare_and_swap_##size, T *place, T expected, T value) {         \
    T old = *place;                                                                      \
    if (old == expected) *place = value;                                                 \
    return old;                                                                          \
  }                                                                                      \
  DEFINE(T, __atomic_load_##size, T *place, int order) {                                 \
    last_order = order;                                                                  \
    return *place;                                                                       \
  }                                                                                      \
  DEFINE(void, __atomic_store_##size, T *place, T value, int order) {                    \
    last_order = order;                                                                  \
    *place = value;                                                                      \
  }                                                                                      \
  DEFINE(T, __atomic_exchange_##size, T *place, T value, int order) {                    \
    last_order = order;                                                                  \
    return library__sync_lock_test_and_set_##size(place, value);                         \
  }                                                                                      \
  DEFINE(_Bool, __atomic_compare_exchange_##size, T *place, T *expected, T value,        \
         int order, int failure_order) {                                                 \
    return library__atomic_compare_exchange(size, place, expected, &value, order,        \
                                            failure_order);                              \
  }

DEFINE(void, __sync_synchronize, void) {}

DEFINE(void, __atomic_load, size_t size, void *place, void *value, int order) {
  last_order = order;
  memcpy(value, place, size);
}

DEFINE(void, __atomic_store, size_t size, void *place, void *value, int order) {
  last_order = order;
  memcpy(place, value, size);
}

DEFINE(void, __atomic_exchange, size_t size, char *place, char *value, char *old, int order) {
  last_order = order;
  /* `value` and `old` may be the same. */
  for (size_t i = 0; i < size; i++) {
    char byte = place[i];
    place[i] = value[i];
    old[i] = byte;
  }
}

DEFINE(_Bool, __atomic_compare_exchange, size_t size, void *place, void *expected, void *value,
       int order, int failure_order) {
  last_order = order;
  last_failure_order = failure_order;
  _Bool is_equal = memcmp(place, expected, size) == 0;
  memcpy(is_equal ? place : expected, is_equal ? value : place, size);
  return is_equal;
}

OF_SIZE(1, uint8_t, int8_t)
OF_SIZE(2, uint16_t, int16_t)
OF_SIZE(4, uint32_t, int32_t)
OF_SIZE(8, uint64_t, int64_t)
#ifdef __SIZEOF_INT128__
OF_SIZE(16, unsigned __int128, __int128)
#endif
