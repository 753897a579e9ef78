// For a description whose registers have 32 bits.

include "RVIM.td"

class RV32Target : RVTarget;
