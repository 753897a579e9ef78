/* Structs and unions returned in registers and through a hidden pointer. */
#include "oracle.h"

struct bytes { int8_t low, high; };
struct division { int32_t quotient, remainder; };
struct matrix { uint32_t cell[2][2]; };
union view { uint64_t whole; uint16_t part[4]; };

NOINLINE struct bytes split(uint16_t word) {
  return (struct bytes){(int8_t)word, (int8_t)(word >> 8)};
}

NOINLINE struct division divide(int32_t a, int32_t b) { return (struct division){a / b, a % b}; }

NOINLINE struct matrix multiply(struct matrix a, struct matrix b) {
  struct matrix product;
  for (int row = 0; row < 2; row++)
    for (int column = 0; column < 2; column++)
      product.cell[row][column] =
          a.cell[row][0] * b.cell[0][column] + a.cell[row][1] * b.cell[1][column];
  return product;
}

NOINLINE struct matrix power(struct matrix base, uint8_t exponent) {
  if (exponent == 1) return base;
  struct matrix half = power(multiply(base, base), exponent / 2);
  return exponent & 1 ? multiply(half, base) : half;
}

NOINLINE union view reverse(union view v) {
  return (union view){.part = {v.part[3], v.part[2], v.part[1], v.part[0]}};
}

int main(void) {
  struct bytes b = split(HIDE(uint16_t, 0x7f80));
  show("low", b.low);
  show("high", b.high);

  struct division d = divide(HIDE(int32_t, -1000003), HIDE(int32_t, 97));
  show("quotient", d.quotient);
  show("remainder", d.remainder);

  struct matrix m = {{{1, 1}, {HIDE(uint32_t, 1), 0}}};
  m = power(m, HIDE(uint8_t, 45));
  show("fibonacci", m.cell[0][1]);

  mix64(reverse((union view){HIDE(uint64_t, 0x1111222233334444)}).whole);
  report("union");
  return 0;
}
