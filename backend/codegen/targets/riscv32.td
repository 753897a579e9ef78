// RISC-V with 32-bit registers, the M, F and D extensions and the ilp32 ABIs.

include "Target.td"

defvar GPRType = i32;

include "RISCV.td"

def CSR_ILP32 : CalleeSavedRegs<SavedRegs>;

def : RISCVTarget {
  let Name = "riscv32";
  let CalleeSaved = CSR_ILP32;
}
