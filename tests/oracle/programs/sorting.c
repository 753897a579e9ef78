/* Three sorts and a search: indexed loads and stores, with signed and unsigned comparisons. */
#include "oracle.h"

enum { LENGTH = 48 };

NOINLINE void insertion_sort(int8_t *items, int length) {
  for (int i = 1; i < length; i++) {
    int8_t item = items[i];
    int place = i;
    for (; place > 0 && items[place - 1] > item; place--) items[place] = items[place - 1];
    items[place] = item;
  }
}

NOINLINE void quick_sort(uint16_t *first, uint16_t *end) {
  if (end - first < 2) return;
  uint16_t pivot = end[-1], *boundary = first;
  for (uint16_t *item = first; item < end; item++) {
    if (*item > pivot) continue;
    uint16_t moved = *item;
    *item = *boundary;
    *boundary++ = moved;
  }
  quick_sort(first, boundary - 1);
  quick_sort(boundary, end);
}

NOINLINE void merge_sort(int32_t *items, int32_t *spare, unsigned length) {
  if (length < 2) return;
  unsigned half = length / 2, left = 0, right = half;
  merge_sort(items, spare, half);
  merge_sort(items + half, spare, length - half);
  for (unsigned i = 0; i < length; i++) {
    int take_left = right == length || (left < half && items[left] <= items[right]);
    spare[i] = take_left ? items[left++] : items[right++];
  }
  for (unsigned i = 0; i < length; i++) items[i] = spare[i];
}

NOINLINE unsigned lower_bound(const int32_t *items, unsigned length, int32_t wanted) {
  unsigned low = 0, high = length;
  while (low < high) {
    unsigned middle = (low + high) / 2;
    if (items[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

int main(void) {
  int8_t bytes[LENGTH];
  uint16_t halves[LENGTH];
  int32_t words[LENGTH], spare[LENGTH];
  EACH(i, words) {
    words[i] = (int32_t)next_random();
    halves[i] = (uint16_t)next_random();
    bytes[i] = (int8_t)next_random();
  }
  insertion_sort(bytes, LENGTH);
  quick_sort(halves, halves + LENGTH);
  merge_sort(words, spare, LENGTH);

  OVER_VALUES("insertion", int8_t, bytes, a);
  OVER_VALUES("quick", uint16_t, halves, a);
  OVER_VALUES("merge", int32_t, words, a);
  show("negatives", lower_bound(words, LENGTH, HIDE(int32_t, 0)));
  return 0;
}
