/* Start-up, the integer helpers of the MSP430 EABI, and a few C library functions. */
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "atomics.h"
#include "msp430-floats.h"
#include "require.h"
#include "wide-division.h"

#define WEAK __attribute__((weak))

/* The program printed too much, or used a format that printf lacks. */
enum { STATUS_BAD_OUTPUT = 126 };

_Noreturn void exit(int status);

/* The harness reads this from the simulator's memory once the program reaches `halt`. */
static volatile struct {
  int status;
  unsigned length;
  char text[4092];
} *const result = (void *)0x200;

__asm__(".section .halt,\"ax\"\n"
        "halt:   jmp halt\n"
        ".text\n"
        ".globl _start, exit, abort\n"
        "_start: mov #0xffc0, r1\n"
        "        clr &0x202\n"
        "        mov #1, r12\n"
        "        clr r13\n"
        "        call #main\n"
        "exit:   mov r12, &0x200\n"
        "        br #halt\n"
        "abort:  mov #134, r12\n"
        "        jmp exit\n");

/* `volatile` keeps the optimizer from turning a helper's loop into a call of that helper. */
#define ARITHMETIC(U, S, mul, udiv, urem, sdiv, srem, shl, lshr, ashr) \
  U mul(U a, U b) {                                                    \
    volatile U sum = 0;                                                \
    for (; b; a += a, b >>= 1)                                         \
      if (b & 1) sum += a;                                             \
    return sum;                                                        \
  }                                                                    \
  static U divide_##U(U a, U b, U *rest) {                             \
    U r = 0;                                                           \
    for (unsigned i = 0; i < 8 * sizeof a; i++) {                      \
      int carry = (S)r < 0;                                            \
      r = r + r + ((S)a < 0);                                          \
      a += a;                                                          \
      if (carry || r >= b) r -= b, a |= 1;                             \
    }                                                                  \
    *rest = r;                                                         \
    return a;                                                          \
  }                                                                    \
  static U abs_##U(S a) { return a < 0 ? -(U)a : (U)a; }               \
  U udiv(U a, U b) {                                                   \
    U rest;                                                            \
    return divide_##U(a, b, &rest);                                    \
  }                                                                    \
  U urem(U a, U b) {                                                   \
    U rest;                                                            \
    divide_##U(a, b, &rest);                                           \
    return rest;                                                       \
  }                                                                    \
  S sdiv(S a, S b) {                                                   \
    U quotient = udiv(abs_##U(a), abs_##U(b));                         \
    return (a < 0) != (b < 0) ? -quotient : quotient;                  \
  }                                                                    \
  S srem(S a, S b) {                                                   \
    U rest = urem(abs_##U(a), abs_##U(b));                             \
    return a < 0 ? -rest : rest;                                       \
  }                                                                    \
  U shl(volatile U a, int n) {                                         \
    while (n-- > 0) a += a;                                            \
    return a;                                                          \
  }                                                                    \
  U lshr(volatile U a, int n) {                                        \
    while (n-- > 0) a >>= 1;                                           \
    return a;                                                          \
  }                                                                    \
  S ashr(volatile S a, int n) {                                        \
    while (n-- > 0) a >>= 1;                                           \
    return a;                                                          \
  }

ARITHMETIC(uint16_t, int16_t, __mspabi_mpyi, __mspabi_divu, __mspabi_remu, __mspabi_divi,
           __mspabi_remi, __mspabi_slli, __mspabi_srli, __mspabi_srai)
ARITHMETIC(uint32_t, int32_t, __mspabi_mpyl, __mspabi_divul, __mspabi_remul, __mspabi_divli,
           __mspabi_remli, __mspabi_slll, __mspabi_srll, __mspabi_sral)
ARITHMETIC(uint64_t, int64_t, mpyll, divull, remull, divlli, remlli, __ashldi3, __lshrdi3,
           __ashrdi3)

/* The EABI passes these helpers' first operand in r8 to r11 and the second in r12 to r15. */
#define WIDE(name)                                                    \
  __asm__(".section .text.__mspabi_" #name ",\"ax\"\n"                \
          ".globl __mspabi_" #name "\n"                               \
          "__mspabi_" #name ":\n"                                     \
          "push r15\n push r14\n push r13\n push r12\n"               \
          "mov r8, r12\n mov r9, r13\n mov r10, r14\n mov r11, r15\n" \
          "call #" #name "\n"                                         \
          "add #8, r1\n"                                              \
          "ret\n");
WIDE(mpyll)
WIDE(divull)
WIDE(remull)
WIDE(divlli)
WIDE(remlli)
WIDE(addd)
WIDE(subd)
WIDE(mpyd)
WIDE(divd)
WIDE(cmpd)

int32_t __mulosi4(int32_t a, int32_t b, int *overflow) {
  int64_t product = mpyll(a, b);
  *overflow = product != (int32_t)product;
  return product;
}

int64_t __mulodi4(int64_t a, int64_t b, int *overflow) {
  int64_t product = mpyll(a, b);
  *overflow = a == -1 ? b == INT64_MIN : a != 0 && divlli(product, a) != b;
  return product;
}

/* Copies upwards only, so that using it in place of memmove shows. */
WEAK void *memcpy(void *to, const void *from, size_t n) {
  for (size_t i = 0; i < n; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

WEAK void *memmove(void *to, const void *from, size_t n) {
  if (to < from) return memcpy(to, from, n);
  while (n--) ((char *)to)[n] = ((const char *)from)[n];
  return to;
}

WEAK void *memset(void *to, int c, size_t n) {
  while (n--) ((char *)to)[n] = c;
  return to;
}

WEAK int memcmp(const void *a, const void *b, size_t n) {
  for (const unsigned char *x = a, *y = b; n--; x++, y++)
    if (*x != *y) return *x - *y;
  return 0;
}

WEAK size_t strlen(const char *s) {
  size_t n = 0;
  while (s[n]) n++;
  return n;
}

WEAK int strcmp(const char *a, const char *b) { return memcmp(a, b, strlen(a) + 1); }

WEAK int putchar(int c) {
  if (result->length == sizeof result->text) exit(STATUS_BAD_OUTPUT);
  result->text[result->length++] = c;
  return c;
}

static void put_text(const char *s) {
  while (*s) putchar(*s++);
}

WEAK int puts(const char *s) {
  put_text(s);
  return putchar('\n');
}

static void put_decimal(uint64_t value) {
  uint64_t digit;
  uint64_t rest = divide_uint64_t(value, 10, &digit);
  if (rest) put_decimal(rest);
  putchar('0' + digit);
}

static void put_signed(int64_t value) {
  if (value < 0) putchar('-');
  put_decimal(abs_uint64_t(value));
}

static void put_hexadecimal(uint64_t value, const char *digits) {
  if (value >> 4) put_hexadecimal(value >> 4, digits);
  putchar(digits[value & 15]);
}

#define NEXT(sign)                             \
  (longs == 2   ? va_arg(list, sign long long) \
   : longs == 1 ? va_arg(list, sign long)      \
                : va_arg(list, sign int))

/* Knows %d %i %u %x %X, each with l or ll, and %s %c %%. No widths. */
WEAK int printf(const char *format, ...) {
  va_list list;
  va_start(list, format);
  for (; *format; format++) {
    if (*format != '%') {
      putchar(*format);
      continue;
    }
    int longs = 0;
    while (*++format == 'l') longs++;
    switch (*format) {
    case '%': putchar('%'); break;
    case 'c': putchar(va_arg(list, int)); break;
    case 's': put_text(va_arg(list, char *)); break;
    case 'd':
    case 'i': put_signed(NEXT(signed)); break;
    case 'u': put_decimal(NEXT(unsigned)); break;
    case 'x': put_hexadecimal(NEXT(unsigned), "0123456789abcdef"); break;
    case 'X': put_hexadecimal(NEXT(unsigned), "0123456789ABCDEF"); break;
    default: exit(STATUS_BAD_OUTPUT);
    }
  }
  va_end(list);
  return 0;
}
