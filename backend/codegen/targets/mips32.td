// MIPS32 release 2: big-endian, with the o32 ABI, soft floats and absolute addresses.

include "Target.td"

//===-- Registers ---------------------------------------------------------===//

defvar RegisterNames = [
  "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
  "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra"];
foreach name = RegisterNames in
  def !toupper(name) : Register<"$" # name> { let isConstant = !eq(name, "zero"); }
def : NumberedRegisters<"$", !foreach(name, RegisterNames, "$" # name)>;

// Where a product or a quotient is left. No operand can name them.
def HI : Register<"hi">;
def LO : Register<"lo">;

// Registers that calls may overwrite come first, since using one costs no save.
def GPR : RegisterClass<"Mips", [i32], 32,
    (add V0, V1, (sequence "A%u", 0, 3), (sequence "T%u", 0, 9), (sequence "S%u", 0, 7), FP,
         ZERO, AT, K0, K1, GP, SP, RA)>;
// A callee that is position-independent finds its own address there.
def GPRCall : RegisterClass<"Mips", [i32], 32, (add T9)>;

//===-- Calling convention ------------------------------------------------===//

// All arguments have a place on the stack, and the first four words travel in registers instead.
def CC_O32 : CallingConv<[
  CCIfByVal<CCPassByVal<4, 4>>,
  CCIfVector<CCBitConvertToType<i32>>,
  // A front end marks the pieces of a struct so. The last must lie as it would in memory.
  CCIfInReg<CCPromoteToUpperBitsInType<i32>>,
  CCIfSplit<CCAssignToStack<4, 8>>,
  CCAssignToStack<4, 4>
]> {
  let HomedRegisters = [A0, A1, A2, A3];
}
def RetCC_O32 : CallingConv<[CCIfVector<CCBitConvertToType<i32>>, CCAssignToReg<[V0, V1, A0, A1]>]>;
def CSR_O32 : CalleeSavedRegs<(add RA, FP, (sequence "S%u", 7, 0))>;

def FeatureSoftFloat : SubtargetFeature<"soft-float">;
def : UnsupportedFloats<[f16, bf16, f32, f64, f128], "floats under a hard-float ABI",
                        "-mattr=+soft-float compiles for the soft-float ABI, as clang does with -msoft-float">,
      Requires<[ListsFeatures, Predicate<"!soft-float">]>;
def : Unsupported<"this ABI">, Requires<[FlagIs<"target-abi">, FlagIsNot<"target-abi", ["o32"]>]>;

//===-- Operation actions -------------------------------------------------===//

def : OperationAction<[globaladdr, globaltlsaddr, blockaddress, jumptable, constpool], [i32], Custom>;
def : OperationAction<[smullohi, umullohi, sdivrem, udivrem], [i32], Legal>;
def : OperationAction<[mulhs, mulhu, sdiv, udiv, srem, urem], [i32], Expand>;
def : OperationAction<[ctpop, cttz, selectcc, brcc], [i32], Expand>;

//===-- Addresses ---------------------------------------------------------===//

def MO_ABS_HI : RoundedHighPart<"%hi($symbol)", 16>;
def MO_ABS_LO : SignedLowPart<"%lo($symbol)", 16>;
def MO_TPREL_HI : RoundedHighPart<"%tprel_hi($symbol)", 16>;
def MO_TPREL_LO : SignedLowPart<"%tprel_lo($symbol)", 16>;

def MipsHi : SDNode<"MipsISD::Hi", SDTIntUnaryOp> { let Meaning = (shl $a, 16); }
def MipsAddLo : SDNode<"MipsISD::AddLo", SDTIntBinOp> { let Meaning = (add $a, $b); }

foreach symbol = [globaladdr, blockaddress, jumptable, constpool] in
  def : Lower<"lower-global", (symbol:$s), (MipsAddLo (MipsHi (MO_ABS_HI $s)), (MO_ABS_LO $s)),
              "an address is made of its upper and its lower half">;
def : Lower<"lower-local-exec", (globaltlsaddr:$s),
            (MipsAddLo (add (MipsHi (MO_TPREL_HI $s)), (thread_pointer)), (MO_TPREL_LO $s)),
            "the linker knows the variable's distance from the thread pointer">;

def addr : ComplexPattern<i32, 2, "SelectAddr">;
def : AddressMode<"SelectAddr", "low-half", (MipsAddLo $upper, $low), (ops $upper, $low)>;
let Condition = [{ isInt<16>($offset) }] in
def : AddressMode<"SelectAddr", "base-and-offset", (add $base, imm:$offset), (ops $base, $offset)>;
def : AddressMode<"SelectAddr", "base", (i32 $base), (ops $base, 0)>;

//===-- Operands ----------------------------------------------------------===//

class Field<int width, bit signed> : Operand<i32>, ImmLeaf<i32, !if(signed, "isInt<", "isUInt<") # width # ">(Imm)"> {
  let Width = width;
  let Signed = signed;
}
def simm16 : Field<16, 1>;
def uimm16 : Field<16, 0>;
def uimm5 : Field<5, 0>;
def brtarget : Operand<OtherVT> { let Width = 18; }
def jmptarget : Operand<OtherVT>;
def calltarget : Operand<i32>;
def mem : Operand<i32> {
  let MIOperandInfo = (ops GPR, simm16);
  let PrintMethod = "printMemOperand";
}
def : OperandPrinter<"printMemOperand", (ops $base, $offset), "${offset}($base)">;

def upper_only : ImmLeaf<i32, [{ return (Imm & 0xffff) == 0; }]>;
def simm16_negated : ImmLeaf<i32, [{ return isInt<16>(-Imm); }]>;
def HI16 : SDNodeXForm<imm, [{ return (Imm >> 16) & 0xffff; }]>;
def LO16 : SDNodeXForm<imm, [{ return Imm & 0xffff; }]>;

//===-- Instructions ------------------------------------------------------===//

class Inst<dag results, dag inputs, string assembly, list<dag> meaning> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = assembly;
  let Meaning = meaning;
  let Size = 4;
}
// An instruction that is selected for just what it means.
class Plain<dag results, dag inputs, string assembly, dag meaning> : Inst<results, inputs, assembly, [meaning]> {
  let Pattern = [meaning];
}
class Unary<string mnemonic, dag meaning>
    : Plain<(outs GPR:$rd), (ins GPR:$rs), mnemonic # "\t$rd, $rs", (set GPR:$rd, meaning)>;
class Binary<string mnemonic, SDPatternOperator node, DAGOperand right = GPR>
    : Plain<(outs GPR:$rd), (ins GPR:$rs, right:$rt), mnemonic # "\t$rd, $rs, $rt",
            (set GPR:$rd, (node GPR:$rs, right:$rt))>;

def ADDu : Binary<"addu", add>;
def SUBu : Binary<"subu", sub>;
def MUL : Binary<"mul", mul> { let Defs = [HI, LO]; }
def AND : Binary<"and", and>;
def OR : Binary<"or", or>;
def XOR : Binary<"xor", xor>;
def nor : PatFrag<(ops node:$a, node:$b), (not (or $a, $b))>;
def NOR : Binary<"nor", nor>;
def SLT : Binary<"slt", setlt>;
def SLTu : Binary<"sltu", setult>;

let isReMaterializable = 1 in {
  def ADDiu : Binary<"addiu", add, simm16>;
  def ORi : Binary<"ori", or, uimm16>;
  def LUi : Inst<(outs GPR:$rd), (ins uimm16:$imm), "lui\t$rd, $imm", [(set $rd, (shl $imm, 16))]>;
}
def ANDi : Binary<"andi", and, uimm16>;
def XORi : Binary<"xori", xor, uimm16>;
def SLTi : Binary<"slti", setlt, simm16>;
def SLTiu : Binary<"sltiu", setult, simm16>;

// A count in a register is read only for its low five bits.
multiclass Shift<string mnemonic, SDNode node> {
  def NAME : Binary<mnemonic, node, uimm5>;
  def V : Binary<mnemonic # "v", node> { let Meaning = [(set $rd, (node $rs, (and $rt, 31)))]; }
  def : Pat<(node GPR:$rs, (and GPR:$rt, 31)), (!cast<Instruction>(NAME # "V") $rs, $rt)>;
}
defm SLL : Shift<"sll", shl>;
defm SRL : Shift<"srl", srl>;
defm SRA : Shift<"sra", sra>;
defm ROTR : Shift<"rotr", rotr>;

def SEB : Unary<"seb", (sext_inreg GPR:$rs, i8)>;
def SEH : Unary<"seh", (sext_inreg GPR:$rs, i16)>;
def CLZ : Unary<"clz", (ctlz GPR:$rs)>;
def WSBH : Unary<"wsbh", (rotr (bswap GPR:$rs), 16)>;

let Constraints = "$no = $rd" in {
  def MOVN : Plain<(outs GPR:$rd), (ins GPR:$yes, GPR:$flag, GPR:$no), "movn\t$rd, $yes, $flag",
                   (set GPR:$rd, (select (setne GPR:$flag, 0), GPR:$yes, GPR:$no))>;
  def MOVZ : Plain<(outs GPR:$rd), (ins GPR:$yes, GPR:$flag, GPR:$no), "movz\t$rd, $yes, $flag",
                   (set GPR:$rd, (select (seteq GPR:$flag, 0), GPR:$yes, GPR:$no))>;
}

let Uses = [LO] in def MFLO : Inst<(outs GPR:$rd), (ins), "mflo\t$rd", [(set $rd, LO)]>;
let Uses = [HI] in def MFHI : Inst<(outs GPR:$rd), (ins), "mfhi\t$rd", [(set $rd, HI)]>;
multiclass TwoResults<string start, SDNode node, SDNode low, SDNode high> {
  let Defs = [HI, LO] in
  def NAME : Inst<(outs), (ins GPR:$rs, GPR:$rt), start # "$rs, $rt",
                  [(set LO, (low $rs, $rt)), (set HI, (high $rs, $rt))]>;
  def : Pat<(node GPR:$rs, GPR:$rt), (glued (!cast<Instruction>(NAME) $rs, $rt), (MFLO), (MFHI))>;
}
defm MULT : TwoResults<"mult\t", smullohi, mul, mulhs>;
defm MULTu : TwoResults<"multu\t", umullohi, mul, mulhu>;
// With any other first operand, the assembler would take these for its macros.
defm SDIV : TwoResults<"div\t$$zero, ", sdivrem, sdiv, srem>;
defm UDIV : TwoResults<"divu\t$$zero, ", udivrem, udiv, urem>;

class Load<string mnemonic, PatFrag node>
    : Plain<(outs GPR:$rd), (ins mem:$from), mnemonic # "\t$rd, $from", (set GPR:$rd, (node addr:$from))>;
class Store<string mnemonic, PatFrag node>
    : Plain<(outs), (ins GPR:$rs, mem:$to), mnemonic # "\t$rs, $to", (node GPR:$rs, addr:$to)>;
def LB : Load<"lb", sextloadi8>;
def LBu : Load<"lbu", zextloadi8>;
def LH : Load<"lh", sextloadi16>;
def LHu : Load<"lhu", zextloadi16>;
def LW : Load<"lw", load>;
def SB : Store<"sb", truncstorei8>;
def SH : Store<"sh", truncstorei16>;
def SW : Store<"sw", store>;

class BranchOnTwo<string mnemonic, PatFrag node>
    : Plain<(outs), (ins GPR:$rs, GPR:$rt, brtarget:$to), mnemonic # "\t$rs, $rt, $to",
            (brcond (node GPR:$rs, GPR:$rt), bb:$to)>;
class BranchOnSign<string mnemonic, PatFrag node>
    : Plain<(outs), (ins GPR:$rs, brtarget:$to), mnemonic # "\t$rs, $to", (brcond (node GPR:$rs, 0), bb:$to)>;

def MipsTailCall : SDNode<"MipsISD::TailCall", SDTypeProfile<0, 1>,
                          [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic]>;

let hasDelaySlot = 1 in {
  let isBranch = 1, isTerminator = 1 in {
    def BEQ : BranchOnTwo<"beq", seteq>;
    def BNE : BranchOnTwo<"bne", setne>;
    def BLTZ : BranchOnSign<"bltz", setlt>;
    def BGEZ : BranchOnSign<"bgez", setge>;
    def BGTZ : BranchOnSign<"bgtz", setgt>;
    def BLEZ : BranchOnSign<"blez", setle>;
    let isBarrier = 1 in {
      def B : Plain<(outs), (ins brtarget:$to), "b\t$to", (br bb:$to)>;
      def J : Inst<(outs), (ins jmptarget:$to), "j\t$to", [(br $to)]>;
      def JR : Plain<(outs), (ins GPR:$rs), "jr\t$rs", (brind GPR:$rs)>;
    }
  }
  let isCall = 1, Defs = [RA] in {
    def JAL : Inst<(outs), (ins calltarget:$callee), "jal\t$callee", [(call $callee)]>;
    def JALR : Plain<(outs), (ins GPRCall:$callee), "jalr\t$callee", (call GPRCall:$callee)>;
  }
  let isReturn = 1, isTerminator = 1, isBarrier = 1 in {
    def RET : Plain<(outs), (ins), "jr\t$$ra", (ret)>;
    let isCall = 1 in {
      def TAILJ : Inst<(outs), (ins calltarget:$callee), "j\t$callee", [(MipsTailCall $callee)]>;
      def TAILJR : Plain<(outs), (ins GPRCall:$callee), "jr\t$callee", (MipsTailCall GPRCall:$callee)>;
    }
  }
}

def NOP : Inst<(outs), (ins), "nop", [(nothing)]>;
let hasSideEffects = 1 in {
  def SYNC : Inst<(outs), (ins), "sync", [(atomic_fence)]>;
  def BREAK : Plain<(outs), (ins), "break", (trap)>;
  // A kernel may have to stand in for it, which it cannot do quickly in a delay slot.
  def RDHWR : Plain<(outs GPR:$rd), (ins), "rdhwr\t$rd, $$29", (set GPR:$rd, (thread_pointer))>;
}

//===-- Patterns ----------------------------------------------------------===//

def : Pat<(i32 0), (i32 ZERO)>;
def : Pat<(simm16:$imm), (ADDiu ZERO, $imm)>;
def : Pat<(uimm16:$imm), (ORi ZERO, $imm)>;
def : Pat<(upper_only:$imm), (LUi (HI16 $imm))>;
def : Pat<(i32 imm:$imm), (ORi (LUi (HI16 $imm)), (LO16 $imm))>;

def : Pat<(frameindex:$slot), (ADDiu $slot, 0)>;
def : Pat<(add frameindex:$slot, simm16:$imm), (ADDiu $slot, $imm)>;
foreach symbol = [tglobaladdr, tglobaltlsaddr, tblockaddress, tjumptable, tconstpool] in {
  def : Pat<(MipsHi symbol:$s), (LUi $s)>;
  def : Pat<(MipsAddLo GPR:$upper, symbol:$s), (ADDiu $upper, $s)>;
}
foreach callee = [tglobaladdr, texternalsym] in {
  def : Pat<(call callee:$callee), (JAL $callee)>;
  def : Pat<(MipsTailCall callee:$callee), (TAILJ $callee)>;
}

def : Pat<(not GPR:$rs), (NOR $rs, ZERO)>;
def : Pat<(bswap GPR:$rs), (ROTR (WSBH $rs), 16)>;
def : Pat<(rotl GPR:$rs, GPR:$rt), (ROTRV $rs, (SUBu ZERO, $rt))>;
def : Pat<(rotl GPR:$rs, imm:$n), (ROTR $rs, [{ -$n & 31 }])>;
def : Pat<(select GPR:$flag, GPR:$yes, GPR:$no), (MOVN $yes, $flag, $no)>;
def : Pat<(extloadi8 addr:$from), (LBu $from)>;
def : Pat<(extloadi16 addr:$from), (LHu $from)>;
def : Pat<(atomic_fence timm, timm), (SYNC)>;

// "Less than" is the only comparison with an instruction. The others swap or invert it.
multiclass Comparisons<PatFrag gt, PatFrag ge, PatFrag le, Instruction slt, Instruction slti> {
  def : Pat<(gt GPR:$a, GPR:$b), (slt $b, $a)>;
  def : Pat<(ge GPR:$a, GPR:$b), (XORi (slt $a, $b), 1)>;
  def : Pat<(le GPR:$a, GPR:$b), (XORi (slt $b, $a), 1)>;
  def : Pat<(brcond (ge GPR:$a, GPR:$b), bb:$to), (BEQ (slt $a, $b), ZERO, $to)>;
  def : Pat<(brcond (ge GPR:$a, simm16:$b), bb:$to), (BEQ (slti $a, $b), ZERO, $to)>;
  def : Pat<(brcond (le GPR:$a, GPR:$b), bb:$to), (BEQ (slt $b, $a), ZERO, $to)>;
}
defm : Comparisons<setgt, setge, setle, SLT, SLTi>;
defm : Comparisons<setugt, setuge, setule, SLTu, SLTiu>;

def : Pat<(seteq GPR:$a, 0), (SLTiu $a, 1)>;
def : Pat<(setne GPR:$a, 0), (SLTu ZERO, $a)>;
def : Pat<(seteq GPR:$a, simm16_negated:$n), (SLTiu (ADDiu $a, [{ -$n }]), 1)>;
def : Pat<(setne GPR:$a, simm16_negated:$n), (SLTu ZERO, (ADDiu $a, [{ -$n }]))>;
def : Pat<(seteq GPR:$a, GPR:$b), (SLTiu (XOR $a, $b), 1)>;
def : Pat<(setne GPR:$a, GPR:$b), (SLTu ZERO, (XOR $a, $b))>;
def : Pat<(brcond GPR:$flag, bb:$to), (BNE $flag, ZERO, $to)>;

//===-- Aliases -----------------------------------------------------------===//

def : InstAlias<"li\t$rd, $imm", (ADDiu $rd, ZERO, $imm)>;
def : InstAlias<"move\t$rd, $rs", (ADDiu $rd, $rs, 0)>;
def : InstAlias<"not\t$rd, $rs", (NOR $rd, $rs, ZERO)>;
def : InstAlias<"negu\t$rd, $rs", (SUBu $rd, ZERO, $rs)>;
def : InstAlias<"beqz\t$rs, $to", (BEQ $rs, ZERO, $to)>;
def : InstAlias<"bnez\t$rs, $to", (BNE $rs, ZERO, $to)>;

//===-- The target --------------------------------------------------------===//

def : ImmediateConstraint<"I", -32768, 32767>;
def : ImmediateConstraint<"J", 0, 0>;
def : ImmediateConstraint<"K", 0, 65535>;

// Copies, spills, frames and far jumps follow from the instructions' meanings, and from this.
def : Target {
  let Name = "mips32";
  let Architectures = ["mips"];
  let Triple = "mips";
  let TripleFeatures = "+mips32r2,+soft-float,+noabicalls";
  let DataLayout = "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64";
  let StackPointer = SP;
  let FramePointer = FP;
  let ScratchRegister = AT;
  let ReservedRegs = [ZERO, AT, K0, K1, GP, SP, RA];
  let ArgumentCC = CC_O32;
  let ReturnCC = RetCC_O32;
  let CalleeSaved = CSR_O32;
  let ReturnsStructPointer = 1;
  let HasUnwindTables = 1;
  let ExceptionRegs = [A0, A1];
  let TailCallNode = MipsTailCall;
  let AvoidsTailCalls = 1;
  let MinimumJumpTableEntries = 4;
  let FunctionAlignment = 4;
  // GNU's assembler would align the usual ones, even in a packed struct.
  let DataDirectives = [".byte", ".2byte", ".4byte", ".8byte"];
  let FileDirectives = [".module\tsoftfloat", ".option\tpic0"];
  // The assembler is not to fill delay slots, nor to use $at.
  let Directives = [".set\tnoreorder", ".set\tnomacro", ".set\tnoat"];
  let AroundInlineAsm = [".set\tpush", ".set\tat", ".set\tmacro", ".set\treorder", "", ".set\tpop"];
}
