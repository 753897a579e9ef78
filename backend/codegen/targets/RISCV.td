// RISC-V under LLVM's names. The including file sets GPRType, the type that fills a register.

def X0 : Register<"zero"> { let isConstant = 1; }
def X1 : Register<"ra">;
def X2 : Register<"sp">;
def X3 : Register<"gp">;
def X4 : Register<"tp">;
foreach n = 5...7 in def X # n : Register<"t" # !sub(n, 5)>;
foreach n = 8...9 in def X # n : Register<"s" # !sub(n, 8)>;
foreach n = 10...17 in def X # n : Register<"a" # !sub(n, 10)>;
foreach n = 18...27 in def X # n : Register<"s" # !sub(n, 16)>;
foreach n = 28...31 in def X # n : Register<"t" # !sub(n, 25)>;

// Each register for floats has a name for its low 32 bits, and one for all 64.
def sub_32 : SubRegIndex<32>;
foreach n = 0...31 in {
  defvar name = !cond(!lt(n, 8) : "ft" # n, !lt(n, 10) : "fs" # !sub(n, 8), !lt(n, 18) : "fa" # !sub(n, 10),
                      !lt(n, 28) : "fs" # !sub(n, 16), true : "ft" # !sub(n, 20));
  def F # n # _F : Register<name>;
  def F # n # _D : Register<name, ["f" # n]> {
    let SubRegs = [!cast<Register>("F" # n # "_F")];
    let SubRegIndices = [sub_32];
  }
}

defvar ZeroReg = X0;
defvar LinkReg = X1;
defvar StackReg = X2;
defvar ArgumentRegs = [X10, X11, X12, X13, X14, X15, X16, X17];

// Registers that calls may overwrite come first, since using one costs no save.
def GPR : RegisterClass<"RISCV", [GPRType], GPRType.Size,
    (add (sequence "X%u", 10, 17), (sequence "X%u", 5, 7), (sequence "X%u", 28, 31),
         X8, X9, (sequence "X%u", 18, 27), (sequence "X%u", 0, 4))>;

// For the address of a tail call, which must outlive the epilogue's restores.
def GPRTC : RegisterClass<"RISCV", [GPRType], GPRType.Size,
    (add (sequence "X%u", 10, 17), X6, X7, (sequence "X%u", 28, 30))>;

defvar SavedRegs = (add X1, X8, X9, (sequence "X%u", 18, 27));

defvar ISD = "RISCVISD::";

include "RVIM.td"
include "RVFD.td"

def riscv_ret : SDNode<ISD # "RET_FLAG", SDTNone, [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;

let isReturn = 1, isTerminator = 1, isBarrier = 1 in
def PseudoRET : Pseudo<(outs), (ins), [(riscv_ret)], [(riscv_ret)]>,
                PseudoInstExpansion<(JALR X0, X1, 0)>;

class RISCVTarget : RVTarget {
  let ReservedRegs = [X0, X1, X2, X3, X4, X31];
  let ArgumentCC = CC_RISCV;
  let ReturnCC = RetCC_RISCV;
  let ReturnNode = riscv_ret;
}
