// What is true of LLVM's architectures, as far as running their DAGs and following their registers
// needs it. A run of llc takes the entry for its triple. Whatever is not stated here is unknown, and
// a block that depends on it is not checked.

include "architectures/Classes.td"
include "architectures/Fragments.td"
include "architectures/Registers.td"
include "architectures/RISCV.td"
include "architectures/MSP430.td"
include "architectures/X86.td"
include "architectures/Arm.td"

// Of the others, no nodes are known.

let StackPointer = "sp" in {
  def : Architecture<"AVRISD", ["avr"]>;
  def : Architecture<"M68kISD", [], ["m68k"]>;
  def : Architecture<"XCoreISD", ["xcore"]>;
}

// These are two entries, as only the end of a name tells the order.
let StackPointer = "sp", MasksShiftCounts = 1 in {
  def : Architecture<"MipsISD", ["mips*el"]>;
  def : Architecture<"MipsISD", [], ["mips*"]>;
}

def : Architecture<"PPCISD", ["powerpc*le", "ppc*le"]>;
def : Architecture<"PPCISD", [], ["powerpc*", "ppc*"]>;

def : Architecture<"AMDGPUISD", ["amdgcn"]> { let Registers = amdgpu_registers; }
def : Architecture<"AMDGPUISD", ["r600"]>;
def : Architecture<"BPFISD", ["bpfel"], ["bpfeb"]>;
def : Architecture<"HexagonISD", ["hexagon"]>;
def : Architecture<"LanaiISD", [], ["lanai"]>;
def : Architecture<"LoongArchISD", ["loongarch*"]>;
def : Architecture<"NVPTXISD", ["nvptx*"]>;
def : Architecture<"SPISD", ["sparcel"], ["sparc", "sparcv9", "sparc64"]>;
def : Architecture<"SystemZISD", [], ["s390x", "systemz"]>;
def : Architecture<"VEISD", ["ve"]>;
def : Architecture<"WebAssemblyISD", ["wasm*"]>;
def : Architecture<"XtensaISD", ["xtensa"]>;
