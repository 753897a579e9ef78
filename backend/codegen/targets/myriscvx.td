// MYRISCVX: a teaching target with the RV32IM instruction set.

include "Target.td"

def ZERO : Register<"zero"> { let isConstant = 1; }
def RA : Register<"ra">;
def SP : Register<"sp">;
def GP : Register<"gp">;
def TP : Register<"tp">;
foreach n = 0...7 in def A # n : Register<"a" # n>;
foreach n = 0...6 in def T # n : Register<"t" # n>;
foreach n = 0...11 in def S # n : Register<"s" # n>;

defvar ZeroReg = ZERO;
defvar LinkReg = RA;
defvar StackReg = SP;
defvar ArgumentRegs = [A0, A1, A2, A3, A4, A5, A6, A7];

// Registers that calls may overwrite come first, since using one costs no save.
def GPR : RegisterClass<"MYRISCVX", [i32], 32,
    (add (sequence "A%u", 0, 7), (sequence "T%u", 0, 6), (sequence "S%u", 0, 11),
         ZERO, RA, SP, GP, TP)>;

// For the address of a tail call, which must outlive the epilogue's restores.
def GPRTC : RegisterClass<"MYRISCVX", [i32], 32,
    (add (sequence "A%u", 0, 7), (sequence "T%u", 1, 5))>;

def CSR_LP32 : CalleeSavedRegs<(add RA, (sequence "S%u", 0, 11))>;

defvar ISD = "MYRISCVXISD::";

include "RV32IM.td"

// `ret` becomes this node when the DAG is built, the pseudo at selection, JALR after register
// allocation, and the alias `ret` when it is printed.
def MYRISCVXRet : SDNode<ISD # "Ret", SDTNone, [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;

let isReturn = 1, isTerminator = 1, isBarrier = 1 in
def RetRA : Pseudo<(outs), (ins), [(MYRISCVXRet)]>, PseudoInstExpansion<(JALR ZERO, RA, 0)>;

def : RV32Target {
  let Name = "myriscvx";
  let ReservedRegs = [ZERO, RA, SP, GP, TP, T6];
  let CalleeSaved = CSR_LP32;
  let ReturnNode = MYRISCVXRet;
  let ReturnAddress = RA;
}
