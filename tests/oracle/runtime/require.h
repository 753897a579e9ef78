/* How a test that is written in IR reports. It cannot call printf, whose types differ by machine. */
#include <stdint.h>

int printf(const char *format, ...);

/* Says which call, counting from 1, was given false. */
void require(_Bool holds) {
  static unsigned count;
  count++;
  if (!holds) printf("requirement %u fails\n", count);
}

static uint32_t noted;

/* Folds a result into the next `print_notes`. */
void note(uint64_t value) {
  for (int half = 0; half < 2; half++, value >>= 32) {
    noted += (uint32_t)value + 1;
    noted += noted << 10;
    noted ^= noted >> 6;
  }
}

void print_notes(const char *label) {
  printf("%s %lx\n", label, (unsigned long)noted);
  noted = 0;
}
