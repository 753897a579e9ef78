/* Byte loops over text, calls to the C library, and literals that assembly must quote. */
#include "oracle.h"
#include <string.h>

NOINLINE void reverse(char *text) {
  for (char *end = text + strlen(text); text < --end; text++) {
    char first = *text;
    *text = *end;
    *end = first;
  }
}

NOINLINE void capitalize(char *text) {
  for (char previous = ' '; *text; previous = *text++)
    if (previous == ' ' && *text >= 'a' && *text <= 'z') *text -= 'a' - 'A';
}

NOINLINE int16_t find(const char *text, const char *wanted) {
  for (const char *start = text; *start; start++) {
    size_t length = 0;
    while (wanted[length] && start[length] == wanted[length]) length++;
    if (!wanted[length]) return (int16_t)(start - text);
  }
  return -1;
}

NOINLINE char *format(int32_t number, char *end) {
  uint32_t rest = number < 0 ? -(uint32_t)number : (uint32_t)number;
  *--end = 0;
  do *--end = (char)('0' + rest % 10);
  while (rest /= 10);
  if (number < 0) *--end = '-';
  return end;
}

uint8_t awkward[] = "quote\" slash\\ tab\t nul\0" "7 high\xff\x80 ; # // %";

int main(void) {
  char text[] = "a chain is not glue", digits[12];
  capitalize(text);
  puts(text);
  show("found", find(text, "Not"));
  show("absent", find(text, "Nod"));
  reverse(text);
  printf("[%s] %c\n", text, text[2]);
  puts(format(HIDE(int32_t, INT32_MIN), digits + sizeof digits));
  show("before", strcmp(text, "f") < 0);
  OVER_VALUES("awkward", uint8_t, awkward, a);
  return 0;
}
