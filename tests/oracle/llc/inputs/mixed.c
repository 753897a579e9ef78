/* Vectors, floats, calls, a jump table, wide arithmetic and variables with debug expressions. */
typedef int ints __attribute__((vector_size(4 * sizeof(int))));
typedef float floats __attribute__((vector_size(32)));
typedef signed char bytes __attribute__((vector_size(8)));

struct pair {
  short low, high;
};

extern int table[16];
extern int report(int, double);

ints shuffle(ints a, ints b) { return __builtin_shufflevector(a, b, 0, 5, 2, 7) * (ints){1, 2, 3, 4}; }

void scale(floats *values, float factor) { *values = *values * factor + 1.5f; }

void blend(bytes *values, bytes *others) { *values = (*values >> 1) + *others; }

int dispatch(int kind, short *slot) {
  int result = 0;
  switch (kind) {
  case 0: result = table[3]; break;
  case 1: result = report(kind, 2.5); break;
  case 2: result = *slot; break;
  case 3: result = kind / *slot; break;
  case 4: *slot = 7; break;
  case 900: result = -1; break;
  }
  return result;
}

long long sum(const struct pair *pairs, int count, long long seed) {
  for (int index = 0; index < count; index++) {
    struct pair pair = pairs[index];
    int unused = pair.low + 4;
    seed = (seed << (pair.high & 7)) + pair.low;
  }
  return seed;
}
