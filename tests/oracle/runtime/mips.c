/* Adds what musl and the compiler's helpers lack. */
#include "atomics.h"
#include "extremes.h"
#include "require.h"
