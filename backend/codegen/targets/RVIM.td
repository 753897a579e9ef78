// What RV32IM and RV64IM have in common, which is all of RV32IM. The including file defines the
// registers and their classes GPR and GPRTC; and, as variables, ZeroReg, LinkReg, StackReg, the list
// ArgumentRegs, and ISD, the prefix of its own nodes' names.

defvar XLenVT = GPR.RegTypes[0];
defvar XLen = XLenVT.Size;
defvar XLenName = !cast<string>(XLen);
defvar IsRV64 = !eq(XLen, 64);

//===-- Features ----------------------------------------------------------===//

def FeatureStdExtM : SubtargetFeature<"m">;
def HasStdExtM : Predicate<"m">;
def NoStdExtM : Predicate<"!m">;

//===-- Operation actions -------------------------------------------------===//

def : OperationAction<[globaladdr, globaltlsaddr, blockaddress, jumptable, constpool, select],
                      [XLenVT], Custom>;
def : OperationAction<[debugtrap], [OtherVT], Legal>;
def : OperationAction<[rotl, rotr, bswap, ctpop, ctlz, cttz, selectcc, brcc], [XLenVT], Expand>;
def : OperationAction<[sext_inreg], [i8, i16], Expand>;

let Predicates = [NoStdExtM] in {
  def : OperationAction<[mul, sdiv, udiv, srem, urem], [XLenVT], LibCall>;
  def : OperationAction<[mulhs, mulhu], [XLenVT], Expand>;
}

multiclass Helper<SDNode operation, string stem> {
  def _I32 : RuntimeLibcall<operation, i32, "__" # stem # "si3">;
  def _I64 : RuntimeLibcall<operation, i64, "__" # stem # "di3">;
  if IsRV64 then
    def _I128 : RuntimeLibcall<operation, i128, "__" # stem # "ti3">;
}
defm MUL : Helper<mul, "mul">;
defm SDIV : Helper<sdiv, "div">;
defm UDIV : Helper<udiv, "udiv">;
defm SREM : Helper<srem, "mod">;
defm UREM : Helper<urem, "umod">;

//===-- Calling convention ------------------------------------------------===//

defvar SlotSize = !div(XLen, 8);
defvar PairSize = !mul(SlotSize, 2);

def !strconcat("CC_RV", XLenName) : CallingConv<[
  CCIfByVal<CCPassIndirect<XLenVT>>,
  CCIfWiderThan<!mul(XLen, 2), CCPassIndirect<XLenVT>>,
  // A variadic argument of two parts starts in an even register, or else on the stack.
  CCIfArgVarArg<CCIfSplit<CCAssignToRegWithShadow<ArgumentRegs[0, 2, 4, 6],
                                                  ArgumentRegs[0, 1, 3, 5]>>>,
  CCIfArgVarArg<CCIfSplit<CCAssignToStackWithShadow<SlotSize, PairSize, ArgumentRegs>>>,
  CCAssignToReg<ArgumentRegs>,
  CCIfSplit<CCAssignToStack<SlotSize, PairSize>>,
  CCAssignToStack<SlotSize, SlotSize>
]>;

def !strconcat("RetCC_RV", XLenName) : CallingConv<[CCAssignToReg<ArgumentRegs[0, 1]>]>;

//===-- The target's own nodes --------------------------------------------===//

defvar CallProperties = [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic];
def riscv_call : SDNode<ISD # "CALL", SDTypeProfile<0, 1>, CallProperties>;
def riscv_tail : SDNode<ISD # "TAIL", SDTypeProfile<0, 1>, CallProperties>;

// (left, right, condition, if true, if false); the condition numbers BEQ to BGEU below.
def riscv_selectcc : SDNode<ISD # "SELECT_CC", SDTypeProfile<1, 5>>;

// The upper 20 and the lower 12 bits of an address.
def riscv_hi : SDNode<ISD # "HI", SDTIntUnaryOp>;
def riscv_add_lo : SDNode<ISD # "ADD_LO", SDTIntBinOp>;

// For a thread-local variable: adding tp to the upper bits of its distance from there, and reading
// that distance from the global offset table.
def riscv_add_tprel : SDNode<ISD # "ADD_TPREL", SDTIntBinOp>;
def riscv_la_tls_ie : SDNode<ISD # "LA_TLS_IE", SDTIntUnaryOp>;

//===-- Operands ----------------------------------------------------------===//

def simm12 : Operand<XLenVT>, ImmLeaf<XLenVT, [{ return isInt<12>(Imm); }]> { let Width = 12; }
let Signed = 0 in {
  def uimm5 : Operand<XLenVT>, ImmLeaf<XLenVT, [{ return isUInt<5>(Imm); }]> { let Width = 5; }
  if IsRV64 then
    def uimm6 : Operand<XLenVT>, ImmLeaf<XLenVT, [{ return isUInt<6>(Imm); }]> { let Width = 6; }
  def uimm20 : Operand<XLenVT> { let Width = 20; }
}
defvar ShiftCount = !cast<Operand>(!if(IsRV64, "uimm6", "uimm5"));
defvar ShiftLeaf = !cast<ImmLeaf>(ShiftCount);
defvar CountMask = !sub(XLen, 1);
def branch_target : Operand<OtherVT> { let Width = 13; }
def jump_target : Operand<OtherVT> { let Width = 21; }
def far_target : Operand<OtherVT>;
def i32imm : Operand<XLenVT>;

def simm12_minus1 : ImmLeaf<XLenVT, [{ return isInt<12>(Imm + 1) && Imm != -1; }]>;
def simm12_negated : ImmLeaf<XLenVT, [{ return isInt<12>(-Imm); }]>;
def upper_only : ImmLeaf<XLenVT, [{ return isInt<32>(Imm) && (Imm & 0xfff) == 0; }]>;

// ADDI adds a signed number, so the upper part rounds up when bit 11 is set.
def HI20 : SDNodeXForm<imm, [{ return ((Imm + 0x800) >> 12) & 0xfffff; }]>;
def LO12 : SDNodeXForm<imm, [{ return SignExtend64<12>(Imm); }]>;
def Negated : SDNodeXForm<imm, [{ return -Imm; }]>;
def PlusOne : SDNodeXForm<imm, [{ return Imm + 1; }]>;

// A register or a stack object, plus a 12-bit offset or the lower part of a symbol.
def AddrRegImm : ComplexPattern<XLenVT, 2, "SelectAddrRegImm">;

//===-- Instructions ------------------------------------------------------===//

class RVInst<dag results, dag inputs, string assembly, list<dag> meaning> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = assembly;
  let Meaning = meaning;
  let Size = 4;
}

class Pseudo<dag results, dag inputs, list<dag> pattern, list<dag> meaning = []>
    : RVInst<results, inputs, "", meaning> {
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
def SLL : ALU_rr<"sll", (shl $rs1, (and $rs2, CountMask))>;
def SRL : ALU_rr<"srl", (srl $rs1, (and $rs2, CountMask))>;
def SRA : ALU_rr<"sra", (sra $rs1, (and $rs2, CountMask))>;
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
  def LUI : RVInst<(outs GPR:$rd), (ins uimm20:$imm), "lui\t$rd, $imm",
                   [(set $rd, !if(IsRV64, (sext_inreg (shl $imm, 12), i32), (shl $imm, 12)))]>;
}
def ANDI : ALU_ri<"andi", simm12, and>;
def ORI : ALU_ri<"ori", simm12, or>;
def XORI : ALU_ri<"xori", simm12, xor>;
def SLTI : ALU_ri<"slti", simm12, setlt>;
def SLTIU : ALU_ri<"sltiu", simm12, setult>;
def SLLI : ALU_ri<"slli", ShiftCount, shl>;
def SRLI : ALU_ri<"srli", ShiftCount, srl>;
def SRAI : ALU_ri<"srai", ShiftCount, sra>;

def LB : Load<"lb", sextloadi8>;
def LBU : Load<"lbu", zextloadi8>;
def LH : Load<"lh", sextloadi16>;
def LHU : Load<"lhu", zextloadi16>;
def LW : Load<"lw", !if(IsRV64, sextloadi32, load)>;
def SB : Store<"sb", truncstorei8>;
def SH : Store<"sh", truncstorei16>;
def SW : Store<"sw", !if(IsRV64, truncstorei32, store)>;

def BEQ : Branch<"beq", seteq>;
def BNE : Branch<"bne", setne>;
def BLT : Branch<"blt", setlt>;
def BGE : Branch<"bge", setge>;
def BLTU : Branch<"bltu", setult>;
def BGEU : Branch<"bgeu", setuge>;

def JAL : RVInst<(outs GPR:$rd), (ins jump_target:$target), "jal\t$rd, $target",
                 [(set $rd, (next_address)), (br $target)]>;
def JALR : RVInst<(outs GPR:$rd), (ins GPR:$rs1, simm12:$imm), "jalr\t$rd, ${imm}($rs1)",
                  [(set $rd, (next_address)), (brind (and (add $rs1, $imm), -2))]>;
def FENCE : RVInst<(outs), (ins), "fence\trw, rw", [(atomic_fence)]>;
def EBREAK : RVInst<(outs), (ins), "ebreak", [(debugtrap)]>;
def UNIMP : RVInst<(outs), (ins), "unimp", [(trap)]>;

//===-- Pseudos -----------------------------------------------------------===//

let Defs = [StackReg], Uses = [StackReg], Size = 0 in {
  def ADJCALLSTACKDOWN : Pseudo<(outs), (ins i32imm:$size, i32imm:$pushed),
                                [(callseq_start timm:$size, timm:$pushed)],
                                [(callseq_start $size, $pushed)]>;
  def ADJCALLSTACKUP : Pseudo<(outs), (ins i32imm:$size, i32imm:$popped),
                              [(callseq_end timm:$size, timm:$popped)],
                              [(callseq_end $size, $popped)]>;
}

let usesCustomInserter = 1 in
def Select_GPR_Using_CC_GPR
    : Pseudo<(outs GPR:$rd), (ins GPR:$left, GPR:$right, i32imm:$cc, GPR:$yes, GPR:$no),
             [(set GPR:$rd, (riscv_selectcc GPR:$left, GPR:$right, timm:$cc, GPR:$yes, GPR:$no))],
             [(set $rd, (riscv_selectcc $left, $right, $cc, $yes, $no))]>;

// The assembler expands a pseudo that has an assembly string, as only it can ask for relocations.
let isBranch = 1, isTerminator = 1, isBarrier = 1 in {
  def PseudoBR : Pseudo<(outs), (ins jump_target:$target), [(br bb:$target)], [(br $target)]> {
    let AsmString = "j\t$target";
  }
  def PseudoJump : Pseudo<(outs GPR:$scratch), (ins far_target:$target), [], [(br $target)]> {
    let AsmString = "jump\t$target, $scratch";
    let Size = 8;
  }
  def PseudoBRIND : Pseudo<(outs), (ins GPR:$address), [(brind GPR:$address)], [(brind $address)]>,
                    PseudoInstExpansion<(JALR ZeroReg, GPR:$address, 0)>;
}

let isCall = 1, Defs = [LinkReg] in {
  def PseudoCALL : Pseudo<(outs), (ins i32imm:$callee), [], [(riscv_call $callee)]> {
    let AsmString = "call\t$callee";
    let Size = 8;
  }
  def PseudoCALLIndirect
      : Pseudo<(outs), (ins GPR:$callee), [(riscv_call GPR:$callee)], [(riscv_call $callee)]>,
        PseudoInstExpansion<(JALR LinkReg, GPR:$callee, 0)>;
}

let isCall = 1, isReturn = 1, isTerminator = 1, isBarrier = 1, Uses = [StackReg] in {
  def PseudoTAIL : Pseudo<(outs), (ins i32imm:$callee), [], [(riscv_tail $callee)]> {
    let AsmString = "tail\t$callee";
    let Size = 8;
  }
  def PseudoTAILIndirect
      : Pseudo<(outs), (ins GPRTC:$callee), [(riscv_tail GPRTC:$callee)], [(riscv_tail $callee)]>,
        PseudoInstExpansion<(JALR ZeroReg, GPRTC:$callee, 0)>;
}

def PseudoReadTP : Pseudo<(outs GPR:$rd), (ins), [(set GPR:$rd, (thread_pointer))],
                          [(set $rd, (thread_pointer))]> {
  let AsmString = "mv\t$rd, tp";
}
def PseudoAddTPRel : Pseudo<(outs GPR:$rd), (ins GPR:$upper, i32imm:$symbol),
                            [(set GPR:$rd, (riscv_add_tprel GPR:$upper, tglobaltlsaddr:$symbol))],
                            [(set $rd, (riscv_add_tprel $upper, $symbol))]> {
  let AsmString = "add\t$rd, $upper, tp, $symbol";
}
def PseudoLA_TLS_IE : Pseudo<(outs GPR:$rd), (ins i32imm:$symbol),
                             [(set GPR:$rd, (riscv_la_tls_ie tglobaltlsaddr:$symbol))],
                             [(set $rd, (riscv_la_tls_ie $symbol))]> {
  let AsmString = "la.tls.ie\t$rd, $symbol";
  let Size = 8;
}

//===-- Patterns ----------------------------------------------------------===//

def : Pat<(XLenVT 0), (XLenVT ZeroReg)>;
def : Pat<(simm12:$imm), (ADDI ZeroReg, simm12:$imm)>;
def : Pat<(upper_only:$imm), (LUI (HI20 imm:$imm))>;
if !not(IsRV64) then
  def : Pat<(XLenVT imm:$imm), (ADDI (LUI (HI20 imm:$imm)), (LO12 imm:$imm))>;

def : Pat<(frameindex:$slot), (ADDI frameindex:$slot, 0)>;
def : Pat<(add frameindex:$slot, simm12:$imm), (ADDI frameindex:$slot, simm12:$imm)>;
foreach symbol = [tglobaladdr, tglobaltlsaddr, tblockaddress, tjumptable, tconstpool] in {
  def : Pat<(riscv_hi symbol:$symbol), (LUI symbol:$symbol)>;
  def : Pat<(riscv_add_lo GPR:$upper, symbol:$symbol), (ADDI GPR:$upper, symbol:$symbol)>;
}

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
def : PatGprImm<shl, SLLI, ShiftLeaf>;
def : PatGprGpr<srl, SRL>;
def : PatGprImm<srl, SRLI, ShiftLeaf>;
def : PatGprGpr<sra, SRA>;
def : PatGprImm<sra, SRAI, ShiftLeaf>;

// The shifts read only the low bits of the count, so they need no mask.
class PatMaskedShift<SDNode operation, Instruction instruction>
    : Pat<(operation GPR:$rs1, (and GPR:$rs2, CountMask)), (instruction GPR:$rs1, GPR:$rs2)>;
def : PatMaskedShift<shl, SLL>;
def : PatMaskedShift<srl, SRL>;
def : PatMaskedShift<sra, SRA>;

// Two shifts clear the top without a register for the mask.
def wide_low_mask : ImmLeaf<XLenVT, [{ return Imm > 2047 && (Imm & (Imm + 1)) == 0; }]>;
def LeadingZeros : SDNodeXForm<imm, !strconcat("return ", XLenName, " - 1 - Log2_64(Imm);")>;
def : Pat<(and GPR:$rs1, wide_low_mask:$mask),
          (SRLI (SLLI GPR:$rs1, (LeadingZeros $mask)), (LeadingZeros $mask))>;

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
def : PatStore<truncstorei8, SB>;
def : PatStore<truncstorei16, SH>;

if !not(IsRV64) then {
  def : PatLoad<load, LW>;
  def : PatStore<store, SW>;
}

foreach callee = [tglobaladdr, texternalsym] in {
  def : Pat<(riscv_call callee:$callee), (PseudoCALL callee:$callee)>;
  def : Pat<(riscv_tail callee:$callee), (PseudoTAIL callee:$callee)>;
}

def : Pat<(atomic_fence timm, timm), (FENCE)>;
def : Pat<(trap), (UNIMP)>;
def : Pat<(debugtrap), (EBREAK)>;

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
def : InstAlias<"blez\t$rs, $target", (BGE ZeroReg, GPR:$rs, branch_target:$target)>;
def : InstAlias<"bgtz\t$rs, $target", (BLT ZeroReg, GPR:$rs, branch_target:$target)>;
def : InstAlias<"ret", (JALR ZeroReg, LinkReg, 0)>;
def : InstAlias<"jr\t$rs", (JALR ZeroReg, GPR:$rs, 0)>;
def : InstAlias<"jalr\t$rs", (JALR LinkReg, GPR:$rs, 0)>;

include "RISCVRules.td"

//===-- The target --------------------------------------------------------===//

// t6 is for offsets and jumps that do not fit an instruction, so it must be reserved.
class RVTarget : Target {
  let Architectures = !if(IsRV64, ["riscv64"], ["riscv32", "myriscvx32", "myriscvx"]);
  let Triple = !strconcat("riscv", XLenName);
  let DataLayout = !if(IsRV64, "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
                               "e-m:e-p:32:32-i64:64-n32-S128");
  let DefaultFeatures = [FeatureStdExtM];
  let BooleanType = XLenVT;
  let ShiftAmountType = XLenVT;
  let StackPointer = StackReg;
  let ArgumentCC = !cast<CallingConv>(!strconcat("CC_RV", XLenName));
  let ReturnCC = !cast<CallingConv>(!strconcat("RetCC_RV", XLenName));
  let CallNode = riscv_call;
  let TailCallNode = riscv_tail;
  let CallFrameSetup = ADJCALLSTACKDOWN;
  let CallFrameDestroy = ADJCALLSTACKUP;
  let MinimumJumpTableEntries = 4;
  let FunctionAlignment = 4;
}
