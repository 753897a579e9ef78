// A copy of the target myriscvx. Target.td is built in.
//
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

//===-- Features ----------------------------------------------------------===//

def FeatureStdExtM : SubtargetFeature<"m">;
def HasStdExtM : Predicate<"m">;
def NoStdExtM : Predicate<"!m">;

//===-- Operation actions -------------------------------------------------===//

def : OperationAction<[globaladdr, select], [i32], Custom>;
def : OperationAction<[rotl, rotr, bswap, ctpop, ctlz, cttz, selectcc, brcc], [i32], Expand>;
def : OperationAction<[sext_inreg], [i8, i16], Expand>;

let Predicates = [NoStdExtM] in {
  def : OperationAction<[mul, sdiv, udiv, srem, urem], [i32], LibCall>;
  def : OperationAction<[mulhs, mulhu], [i32], Expand>;
}

multiclass Helper<SDNode operation, string stem> {
  def _I32 : RuntimeLibcall<operation, i32, "__" # stem # "si3">;
  def _I64 : RuntimeLibcall<operation, i64, "__" # stem # "di3">;
}
defm MUL : Helper<mul, "mul">;
defm SDIV : Helper<sdiv, "div">;
defm UDIV : Helper<udiv, "udiv">;
defm SREM : Helper<srem, "mod">;
defm UREM : Helper<urem, "umod">;

//===-- Calling convention ------------------------------------------------===//

def CC_RV32 : CallingConv<[
  CCIfByVal<CCPassIndirect<i32>>,
  CCIfWiderThan<64, CCPassIndirect<i32>>,
  // A 64-bit variadic argument starts in an even register, or else on the stack.
  CCIfArgVarArg<CCIfSplit<CCAssignToRegWithShadow<ArgumentRegs[0, 2, 4, 6],
                                                  ArgumentRegs[0, 1, 3, 5]>>>,
  CCIfArgVarArg<CCIfSplit<CCAssignToStackWithShadow<4, 8, ArgumentRegs>>>,
  CCAssignToReg<ArgumentRegs>,
  CCIfSplit<CCAssignToStack<4, 8>>,
  CCAssignToStack<4, 4>
]>;

def RetCC_RV32 : CallingConv<[CCAssignToReg<ArgumentRegs[0, 1]>]>;

//===-- The target's own nodes --------------------------------------------===//

defvar CallProperties = [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic];
def riscv_call : SDNode<ISD # "CALL", SDTypeProfile<0, 1>, CallProperties>;
def riscv_tail : SDNode<ISD # "TAIL", SDTypeProfile<0, 1>, CallProperties>;

// (left, right, condition, if true, if false); the condition numbers BEQ to BGEU below.
def riscv_selectcc : SDNode<ISD # "SELECT_CC", SDTypeProfile<1, 5>>;

// The upper 20 and the lower 12 bits of an address.
def riscv_hi : SDNode<ISD # "HI", SDTIntUnaryOp>;
def riscv_add_lo : SDNode<ISD # "ADD_LO", SDTIntBinOp>;

//===-- Operands ----------------------------------------------------------===//

def simm12 : Operand<i32>, ImmLeaf<i32, [{ return isInt<12>(Imm); }]> { let Width = 12; }
let Signed = 0 in {
  def uimm5 : Operand<i32>, ImmLeaf<i32, [{ return isUInt<5>(Imm); }]> { let Width = 5; }
  def uimm20 : Operand<i32> { let Width = 20; }
}
def branch_target : Operand<OtherVT> { let Width = 13; }
def jump_target : Operand<OtherVT> { let Width = 21; }
def far_target : Operand<OtherVT>;
def i32imm : Operand<i32>;

def simm12_minus1 : ImmLeaf<i32, [{ return isInt<12>(Imm + 1) && Imm != -1; }]>;
def simm12_negated : ImmLeaf<i32, [{ return isInt<12>(-Imm); }]>;
def upper_only : ImmLeaf<i32, [{ return (Imm & 0xfff) == 0; }]>;

// ADDI adds a signed number, so the upper part rounds up when bit 11 is set.
def HI20 : SDNodeXForm<imm, [{ return ((Imm + 0x800) >> 12) & 0xfffff; }]>;
def LO12 : SDNodeXForm<imm, [{ return SignExtend64<12>(Imm); }]>;
def Negated : SDNodeXForm<imm, [{ return -Imm; }]>;
def PlusOne : SDNodeXForm<imm, [{ return Imm + 1; }]>;

// A register or a stack object, plus a 12-bit offset or the lower part of a symbol.
def AddrRegImm : ComplexPattern<i32, 2, "SelectAddrRegImm">;

//===-- Instructions ------------------------------------------------------===//

class RVInst<dag results, dag inputs, string assembly, list<dag> meaning> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = assembly;
  let Meaning = meaning;
  let Size = 4;
}

class Pseudo<dag results, dag inputs, list<dag> pattern> : RVInst<results, inputs, "", []> {
  let Pattern = pattern;
  let isPseudo = 1;
}

class ALU_rr<string mnemonic, dag meaning>
    : RVInst<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), mnemonic # "\t$rd, $rs1, $rs2",
             [(set $rd, meaning)]>;

class ALU_ri<string mnemonic, Operand immediate, SDPatternOperator meaning>
    : RVInst<(outs GPR:$rd), (ins GPR:$rs1, immediate:$imm), mnemonic # "\t$rd, $rs1, $imm",
             [(set $rd, (meaning $rs1, $imm))]>;

class Load<string mnemonic, PatFrag meaning>
    : RVInst<(outs GPR:$rd), (ins GPR:$rs1, simm12:$imm), mnemonic # "\t$rd, ${imm}($rs1)",
             [(set $rd, (meaning (add $rs1, $imm)))]>;

class Store<string mnemonic, PatFrag meaning>
    : RVInst<(outs), (ins GPR:$rs2, GPR:$rs1, simm12:$imm), mnemonic # "\t$rs2, ${imm}($rs1)",
             [(meaning $rs2, (add $rs1, $imm))]>;

class Branch<string mnemonic, PatFrag meaning>
    : RVInst<(outs), (ins GPR:$rs1, GPR:$rs2, branch_target:$target),
             mnemonic # "\t$rs1, $rs2, $target", [(brcond (meaning $rs1, $rs2), $target)]> {
  let isBranch = 1;
  let isTerminator = 1;
}

def ADD : ALU_rr<"add", (add $rs1, $rs2)>;
def SUB : ALU_rr<"sub", (sub $rs1, $rs2)>;
def AND : ALU_rr<"and", (and $rs1, $rs2)>;
def OR : ALU_rr<"or", (or $rs1, $rs2)>;
def XOR : ALU_rr<"xor", (xor $rs1, $rs2)>;
def SLL : ALU_rr<"sll", (shl $rs1, (and $rs2, 31))>;
def SRL : ALU_rr<"srl", (srl $rs1, (and $rs2, 31))>;
def SRA : ALU_rr<"sra", (sra $rs1, (and $rs2, 31))>;
def SLT : ALU_rr<"slt", (setlt $rs1, $rs2)>;
def SLTU : ALU_rr<"sltu", (setult $rs1, $rs2)>;

let Predicates = [HasStdExtM] in {
  def MUL : ALU_rr<"mul", (mul $rs1, $rs2)>;
  def MULH : ALU_rr<"mulh", (mulhs $rs1, $rs2)>;
  def MULHU : ALU_rr<"mulhu", (mulhu $rs1, $rs2)>;
  def DIV : ALU_rr<"div", (sdiv $rs1, $rs2)>;
  def DIVU : ALU_rr<"divu", (udiv $rs1, $rs2)>;
  def REM : ALU_rr<"rem", (srem $rs1, $rs2)>;
  def REMU : ALU_rr<"remu", (urem $rs1, $rs2)>;
}

let isReMaterializable = 1 in {
  def ADDI : ALU_ri<"addi", simm12, add>;
  def LUI : RVInst<(outs GPR:$rd), (ins uimm20:$imm), "lui\t$rd, $imm", [(set $rd, (shl $imm, 12))]>;
}
def ANDI : ALU_ri<"andi", simm12, and>;
def ORI : ALU_ri<"ori", simm12, or>;
def XORI : ALU_ri<"xori", simm12, xor>;
def SLTI : ALU_ri<"slti", simm12, setlt>;
def SLTIU : ALU_ri<"sltiu", simm12, setult>;
def SLLI : ALU_ri<"slli", uimm5, shl>;
def SRLI : ALU_ri<"srli", uimm5, srl>;
def SRAI : ALU_ri<"srai", uimm5, sra>;

def LB : Load<"lb", sextloadi8>;
def LBU : Load<"lbu", zextloadi8>;
def LH : Load<"lh", sextloadi16>;
def LHU : Load<"lhu", zextloadi16>;
def LW : Load<"lw", load>;
def SB : Store<"sb", truncstorei8>;
def SH : Store<"sh", truncstorei16>;
def SW : Store<"sw", store>;

def BEQ : Branch<"beq", seteq>;
def BNE : Branch<"bne", setne>;
def BLT : Branch<"blt", setlt>;
def BGE : Branch<"bge", setge>;
def BLTU : Branch<"bltu", setult>;
def BGEU : Branch<"bgeu", setuge>;

def JAL : RVInst<(outs GPR:$rd), (ins jump_target:$target), "jal\t$rd, $target", [(br $target)]>;
def JALR : RVInst<(outs GPR:$rd), (ins GPR:$rs1, simm12:$imm), "jalr\t$rd, ${imm}($rs1)",
                  [(br (add $rs1, $imm))]>;
def FENCE : RVInst<(outs), (ins), "fence\trw, rw", [(atomic_fence)]>;
def UNIMP : RVInst<(outs), (ins), "unimp", [(trap)]>;

//===-- Pseudos -----------------------------------------------------------===//

let Defs = [StackReg], Uses = [StackReg], Size = 0 in {
  def ADJCALLSTACKDOWN : Pseudo<(outs), (ins i32imm:$size, i32imm:$pushed),
                                [(callseq_start timm:$size, timm:$pushed)]>;
  def ADJCALLSTACKUP : Pseudo<(outs), (ins i32imm:$size, i32imm:$popped),
                              [(callseq_end timm:$size, timm:$popped)]>;
}

let usesCustomInserter = 1 in
def Select_GPR_Using_CC_GPR
    : Pseudo<(outs GPR:$rd), (ins GPR:$left, GPR:$right, i32imm:$cc, GPR:$yes, GPR:$no),
             [(set GPR:$rd, (riscv_selectcc GPR:$left, GPR:$right, timm:$cc, GPR:$yes, GPR:$no))]>;

// The assembler expands a pseudo that has an assembly string, as only it can ask for relocations.
let isBranch = 1, isTerminator = 1, isBarrier = 1 in {
  def PseudoBR : Pseudo<(outs), (ins jump_target:$target), [(br bb:$target)]> {
    let AsmString = "j\t$target";
  }
  def PseudoJump : Pseudo<(outs GPR:$scratch), (ins far_target:$target), []> {
    let AsmString = "jump\t$target, $scratch";
    let Size = 8;
  }
}

let isCall = 1, Defs = [LinkReg] in {
  def PseudoCALL : Pseudo<(outs), (ins i32imm:$callee), []> {
    let AsmString = "call\t$callee";
    let Size = 8;
  }
  def PseudoCALLIndirect : Pseudo<(outs), (ins GPR:$callee), [(riscv_call GPR:$callee)]>,
                           PseudoInstExpansion<(JALR LinkReg, GPR:$callee, 0)>;
}

let isCall = 1, isReturn = 1, isTerminator = 1, isBarrier = 1, Uses = [StackReg] in {
  def PseudoTAIL : Pseudo<(outs), (ins i32imm:$callee), []> {
    let AsmString = "tail\t$callee";
    let Size = 8;
  }
  def PseudoTAILIndirect : Pseudo<(outs), (ins GPRTC:$callee), [(riscv_tail GPRTC:$callee)]>,
                           PseudoInstExpansion<(JALR ZeroReg, GPRTC:$callee, 0)>;
}

//===-- Patterns ----------------------------------------------------------===//

def : Pat<(i32 0), (i32 ZeroReg)>;
def : Pat<(simm12:$imm), (ADDI ZeroReg, simm12:$imm)>;
def : Pat<(upper_only:$imm), (LUI (HI20 imm:$imm))>;
def : Pat<(i32 imm:$imm), (ADDI (LUI (HI20 imm:$imm)), (LO12 imm:$imm))>;

def : Pat<(frameindex:$slot), (ADDI frameindex:$slot, 0)>;
def : Pat<(add frameindex:$slot, simm12:$imm), (ADDI frameindex:$slot, simm12:$imm)>;
def : Pat<(riscv_hi tglobaladdr:$symbol), (LUI tglobaladdr:$symbol)>;
def : Pat<(riscv_add_lo GPR:$upper, tglobaladdr:$symbol), (ADDI GPR:$upper, tglobaladdr:$symbol)>;

class PatGprGpr<SDPatternOperator operation, Instruction instruction>
    : Pat<(operation GPR:$rs1, GPR:$rs2), (instruction GPR:$rs1, GPR:$rs2)>;
class PatGprImm<SDPatternOperator operation, Instruction instruction, ImmLeaf immediate = simm12>
    : Pat<(operation GPR:$rs1, immediate:$imm), (instruction GPR:$rs1, immediate:$imm)>;

def : PatGprGpr<add, ADD>;
def : PatGprImm<add, ADDI>;
def : PatGprGpr<sub, SUB>;
def : PatGprGpr<and, AND>;
def : PatGprImm<and, ANDI>;
def : PatGprGpr<or, OR>;
def : PatGprImm<or, ORI>;
def : PatGprGpr<xor, XOR>;
def : PatGprImm<xor, XORI>;
def : PatGprGpr<shl, SLL>;
def : PatGprImm<shl, SLLI, uimm5>;
def : PatGprGpr<srl, SRL>;
def : PatGprImm<srl, SRLI, uimm5>;
def : PatGprGpr<sra, SRA>;
def : PatGprImm<sra, SRAI, uimm5>;

// The shifts read only five bits of the count, so they need no mask.
class PatMaskedShift<SDNode operation, Instruction instruction>
    : Pat<(operation GPR:$rs1, (and GPR:$rs2, 31)), (instruction GPR:$rs1, GPR:$rs2)>;
def : PatMaskedShift<shl, SLL>;
def : PatMaskedShift<srl, SRL>;
def : PatMaskedShift<sra, SRA>;

def : Pat<(and GPR:$rs1, 0xffff), (SRLI (SLLI GPR:$rs1, 16), 16)>;

let Predicates = [HasStdExtM] in {
  def : PatGprGpr<mul, MUL>;
  def : PatGprGpr<mulhs, MULH>;
  def : PatGprGpr<mulhu, MULHU>;
  def : PatGprGpr<sdiv, DIV>;
  def : PatGprGpr<udiv, DIVU>;
  def : PatGprGpr<srem, REM>;
  def : PatGprGpr<urem, REMU>;
}

// "Less than" is the only comparison with an instruction. The others swap or invert it.
multiclass Comparisons<PatFrag lt, PatFrag gt, PatFrag ge, PatFrag le, Instruction slt,
                       Instruction slti> {
  def : PatGprGpr<lt, slt>;
  def : PatGprImm<lt, slti>;
  def : Pat<(gt GPR:$rs1, GPR:$rs2), (slt GPR:$rs2, GPR:$rs1)>;
  def : Pat<(ge GPR:$rs1, GPR:$rs2), (XORI (slt GPR:$rs1, GPR:$rs2), 1)>;
  def : Pat<(le GPR:$rs1, GPR:$rs2), (XORI (slt GPR:$rs2, GPR:$rs1), 1)>;
  def : Pat<(le GPR:$rs1, simm12_minus1:$imm), (slti GPR:$rs1, (PlusOne imm:$imm))>;
}
defm : Comparisons<setlt, setgt, setge, setle, SLT, SLTI>;
defm : Comparisons<setult, setugt, setuge, setule, SLTU, SLTIU>;

def : Pat<(seteq GPR:$rs1, 0), (SLTIU GPR:$rs1, 1)>;
def : Pat<(setne GPR:$rs1, 0), (SLTU ZeroReg, GPR:$rs1)>;
def : Pat<(seteq GPR:$rs1, simm12_negated:$imm), (SLTIU (ADDI GPR:$rs1, (Negated imm:$imm)), 1)>;
def : Pat<(setne GPR:$rs1, simm12_negated:$imm),
          (SLTU ZeroReg, (ADDI GPR:$rs1, (Negated imm:$imm)))>;
def : Pat<(seteq GPR:$rs1, GPR:$rs2), (SLTIU (XOR GPR:$rs1, GPR:$rs2), 1)>;
def : Pat<(setne GPR:$rs1, GPR:$rs2), (SLTU ZeroReg, (XOR GPR:$rs1, GPR:$rs2))>;

class PatBranch<PatFrag condition, Instruction instruction>
    : Pat<(brcond (condition GPR:$rs1, GPR:$rs2), bb:$target),
          (instruction GPR:$rs1, GPR:$rs2, bb:$target)>;
class PatSwappedBranch<PatFrag condition, Instruction instruction>
    : Pat<(brcond (condition GPR:$rs1, GPR:$rs2), bb:$target),
          (instruction GPR:$rs2, GPR:$rs1, bb:$target)>;

def : PatBranch<seteq, BEQ>;
def : PatBranch<setne, BNE>;
def : PatBranch<setlt, BLT>;
def : PatBranch<setge, BGE>;
def : PatBranch<setult, BLTU>;
def : PatBranch<setuge, BGEU>;
def : PatSwappedBranch<setgt, BLT>;
def : PatSwappedBranch<setle, BGE>;
def : PatSwappedBranch<setugt, BLTU>;
def : PatSwappedBranch<setule, BGEU>;
def : Pat<(brcond GPR:$flag, bb:$target), (BNE GPR:$flag, ZeroReg, bb:$target)>;

class PatLoad<PatFrag operation, Instruction instruction>
    : Pat<(operation (AddrRegImm GPR:$rs1, simm12:$imm)), (instruction GPR:$rs1, simm12:$imm)>;
class PatStore<PatFrag operation, Instruction instruction>
    : Pat<(operation GPR:$rs2, (AddrRegImm GPR:$rs1, simm12:$imm)),
          (instruction GPR:$rs2, GPR:$rs1, simm12:$imm)>;

def : PatLoad<sextloadi8, LB>;
def : PatLoad<zextloadi8, LBU>;
def : PatLoad<extloadi8, LBU>;
def : PatLoad<sextloadi16, LH>;
def : PatLoad<zextloadi16, LHU>;
def : PatLoad<extloadi16, LH>;
def : PatLoad<load, LW>;
def : PatStore<truncstorei8, SB>;
def : PatStore<truncstorei16, SH>;
def : PatStore<store, SW>;

foreach callee = [tglobaladdr, texternalsym] in {
  def : Pat<(riscv_call callee:$callee), (PseudoCALL callee:$callee)>;
  def : Pat<(riscv_tail callee:$callee), (PseudoTAIL callee:$callee)>;
}

def : Pat<(atomic_fence timm, timm), (FENCE)>;
def : Pat<(trap), (UNIMP)>;

//===-- Aliases -----------------------------------------------------------===//

def : InstAlias<"li\t$rd, $imm", (ADDI GPR:$rd, ZeroReg, simm12:$imm)>;
def : InstAlias<"mv\t$rd, $rs", (ADDI GPR:$rd, GPR:$rs, 0)>;
def : InstAlias<"not\t$rd, $rs", (XORI GPR:$rd, GPR:$rs, -1)>;
def : InstAlias<"neg\t$rd, $rs", (SUB GPR:$rd, ZeroReg, GPR:$rs)>;
def : InstAlias<"seqz\t$rd, $rs", (SLTIU GPR:$rd, GPR:$rs, 1)>;
def : InstAlias<"snez\t$rd, $rs", (SLTU GPR:$rd, ZeroReg, GPR:$rs)>;
def : InstAlias<"beqz\t$rs, $target", (BEQ GPR:$rs, ZeroReg, branch_target:$target)>;
def : InstAlias<"bnez\t$rs, $target", (BNE GPR:$rs, ZeroReg, branch_target:$target)>;
def : InstAlias<"bltz\t$rs, $target", (BLT GPR:$rs, ZeroReg, branch_target:$target)>;
def : InstAlias<"bgez\t$rs, $target", (BGE GPR:$rs, ZeroReg, branch_target:$target)>;
def : InstAlias<"ret", (JALR ZeroReg, LinkReg, 0)>;
def : InstAlias<"jr\t$rs", (JALR ZeroReg, GPR:$rs, 0)>;
def : InstAlias<"jalr\t$rs", (JALR LinkReg, GPR:$rs, 0)>;

//===-- The target --------------------------------------------------------===//

// The hooks use t6 for offsets and jumps that do not fit an instruction, so it must be reserved.
class RV32Target : Target {
  let Hooks = "riscv32";
  let DataLayout = "e-m:e-p:32:32-i64:64-n32-S128";
  let DefaultFeatures = [FeatureStdExtM];
  let BooleanType = i32;
  let ShiftAmountType = i32;
  let StackPointer = StackReg;
  let ArgumentCC = CC_RV32;
  let ReturnCC = RetCC_RV32;
  let CallNode = riscv_call;
  let TailCallNode = riscv_tail;
  let CallFrameSetup = ADJCALLSTACKDOWN;
  let CallFrameDestroy = ADJCALLSTACKUP;
  let FunctionAlignment = 4;
}

// `ret` becomes this node when the DAG is built, the pseudo at selection, JALR after register
// allocation, and the alias `ret` when it is printed.
def MYRISCVXRet : SDNode<ISD # "Ret", SDTNone, [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;

let isReturn = 1, isTerminator = 1, isBarrier = 1 in
def RetRA : Pseudo<(outs), (ins), [(MYRISCVXRet)]>, PseudoInstExpansion<(JALR ZERO, RA, 0)>;

def : RV32Target {
  let Name = "toy";
  let ReservedRegs = [ZERO, RA, SP, GP, TP, T6];
  let CalleeSaved = CSR_LP32;
  let ReturnNode = MYRISCVXRet;
  let ReturnAddress = RA;
}
