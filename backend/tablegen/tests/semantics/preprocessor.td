#define WIDE

/* Comments /* nest */ and hide
#define NARROW
*/
#ifdef WIDE
  #ifndef NARROW
    defvar Width = 64;
  #else
    defvar Width = 32;
  #endif
#else
  #define NARROW
  #ifdef WIDE
    Skipped text needn't be TableGen @ all.
  #else
    include "missing.td"
  #endif
#endif

#ifdef NARROW
assert false, "a skipped #define defines nothing";
#endif
assert !eq(Width, 64), "conditionals nest";
