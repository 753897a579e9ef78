// What `Hooks = "riscv64"` adds to a description.

include "hooks/riscv32.td"
include "RV64Rules.td"
