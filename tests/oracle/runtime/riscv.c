/* Connects picolibc to qemu's Linux system calls, and adds what it and libgcc lack. */
#include <stdio.h>
#include <stdlib.h>

#include "atomics.h"
#include "extremes.h"
#include "half.h"
#include "require.h"
#if __riscv_xlen == 32
#include "wide-division.h"
#endif

enum { SYSTEM_WRITE = 64, SYSTEM_EXIT = 93, STATUS_ABORTED = 134 };

static void system_call(long number, long first, long second, long third) {
  register long a0 __asm__("a0") = first;
  register long a1 __asm__("a1") = second;
  register long a2 __asm__("a2") = third;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
}

static int put(char c, FILE *file) {
  system_call(SYSTEM_WRITE, 1, (long)&c, 1);
  return c;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &console;
FILE *const stderr = &console;

/* The system keeps only the low byte of a status, and 256 must not pass for success. */
void _exit(int status) {
  for (;;) system_call(SYSTEM_EXIT, (unsigned)status > 255 ? 255 : status, 0, 0);
}

void abort(void) { _exit(STATUS_ABORTED); }

int main(int, char **);

void start(void) {
  static char *arguments[] = {"program", NULL};
  _exit(main(1, arguments));
}

/* The one thread uses the thread-local template in place. */
__asm__(".text\n"
        ".globl _start\n"
        "_start: la tp, __tls_start\n"
        "        tail start");
