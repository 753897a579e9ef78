// Types, the nodes of a DAG, and the fragments that patterns and meanings are written with.
#library

//===-- Types -------------------------------------------------------------===//

class ValueType<int size> { int Size = size; }
foreach size = [1, 8, 16, 32, 64, 128] in def i # size : ValueType<size>;
foreach size = [16, 32, 64, 128] in def f # size : ValueType<size>;
def bf16 : ValueType<16>;
// No register holds a vector here. These names exist so that the refusal can say so.
foreach count = [2, 4, 8, 16] in
  foreach element = [i8, i16, i32, i64, f32, f64] in
    def v # count # element : ValueType<!mul(count, element.Size)>;
def iPTR : ValueType<0>;    // the integer that is as wide as an address
def OtherVT : ValueType<0>; // chains and branch targets

// Positions count a node's results first, and then its operands. A rule's result gets its types
// from the first three of these. The others are accepted, and not checked.
class SDTypeConstraint<int position> { int OperandNum = position; }
class SDTCisVT<int position, ValueType type> : SDTypeConstraint<position> { ValueType VT = type; }
class SDTCisPtrTy<int position> : SDTCisVT<position, iPTR>;
class SDTCisSameAs<int position, int other> : SDTypeConstraint<position> {
  int OtherOperandNum = other;
}
class SDTCisInt<int position> : SDTypeConstraint<position>;
class SDTCisFP<int position> : SDTypeConstraint<position>;
class SDTCisSameSizeAs<int position, int other> : SDTypeConstraint<position>;
class SDTCisOpSmallerThanOp<int position, int other> : SDTypeConstraint<position>;
class SDTCisVTSmallerThanOp<int position, int other> : SDTypeConstraint<position>;

// How many results and operands a pattern writes: neither chain nor glue counts. With -1 for the
// operands, it may write any number.
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints = []> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}
class SDTAlike<int results, int operands> : SDTypeProfile<results, operands,
    !foreach(position, !range(1, !add(results, operands)), SDTCisSameAs<0, position>)>;
class SDCallSeqStart<list<SDTypeConstraint> constraints> : SDTypeProfile<0, 2, constraints>;
class SDCallSeqEnd<list<SDTypeConstraint> constraints> : SDTypeProfile<0, 2, constraints>;

def SDTLeaf : SDTypeProfile<1, 0>;
def SDTNone : SDTypeProfile<0, 0>;
def SDTUnaryOp : SDTypeProfile<1, 1>;
def SDTIntUnaryOp : SDTAlike<1, 1>;
def SDTIntBinOp : SDTAlike<1, 2>;
def SDTIntBinHiLoOp : SDTAlike<2, 2>;
def SDTIntShiftOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>]>;
defvar SDTFPUnaryOp = SDTIntUnaryOp;
defvar SDTFPBinOp = SDTIntBinOp;

//===-- Nodes -------------------------------------------------------------===//

class SDPatternOperator;

class SDNodeProperty;
def SDNPCommutative : SDNodeProperty; // patterns also match with the first two operands swapped
def SDNPHasChain : SDNodeProperty;
def SDNPInGlue : SDNodeProperty;
def SDNPOptInGlue : SDNodeProperty;
def SDNPOutGlue : SDNodeProperty;
def SDNPVariadic : SDNodeProperty; // further operands go on to the instruction
foreach unused = ["Associative", "MayLoad", "MayStore", "SideEffect", "MemOperand", "WantParent",
                  "WantRoot"] in
  def SDNP # unused : SDNodeProperty;

// An opcode that starts with "ISD::" is generic. Any other is the target's own.
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = [],
             string unused_class = ""> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;

  // What a node of the target's own does, in generic nodes, with $a, $b and so on for its operands.
  dag Meaning = ?;
}

// The same, for a node that another file defines.
class NodeMeaning<SDNode node, dag meaning> {
  SDNode Node = node;
  dag Meaning = meaning;
}

class Generic<string name, SDTypeProfile profile, list<SDNodeProperty> properties = []>
    : SDNode<"ISD::" # name, profile, properties>;

def imm : Generic<"Constant", SDTLeaf>;
def timm : Generic<"TargetConstant", SDTLeaf>;
def fpimm : Generic<"ConstantFP", SDTLeaf>;
def undef : Generic<"UNDEF", SDTLeaf>;
def bb : Generic<"BasicBlock", SDTLeaf>;
def frameindex : Generic<"FrameIndex", SDTLeaf>;
def tframeindex : Generic<"TargetFrameIndex", SDTLeaf>;
def globaladdr : Generic<"GlobalAddress", SDTLeaf>;
def tglobaladdr : Generic<"TargetGlobalAddress", SDTLeaf>;
def globaltlsaddr : Generic<"GlobalTLSAddress", SDTLeaf>;
def tglobaltlsaddr : Generic<"TargetGlobalTLSAddress", SDTLeaf>;
def blockaddress : Generic<"BlockAddress", SDTLeaf>;
def tblockaddress : Generic<"TargetBlockAddress", SDTLeaf>;
def jumptable : Generic<"JumpTable", SDTLeaf>;
def tjumptable : Generic<"TargetJumpTable", SDTLeaf>;
def constpool : Generic<"ConstantPool", SDTLeaf>;
def tconstpool : Generic<"TargetConstantPool", SDTLeaf>;
def externalsym : Generic<"ExternalSymbol", SDTLeaf>;
def texternalsym : Generic<"TargetExternalSymbol", SDTLeaf>;
def thread_pointer : Generic<"THREAD_POINTER", SDTLeaf, [SDNPHasChain]>;

foreach op = ["add", "mul", "mulhs", "mulhu", "and", "or", "xor", "smin", "smax", "umin", "umax",
              "saddsat", "uaddsat", "fadd", "fmul"] in
  def op : Generic<!toupper(op), SDTIntBinOp, [SDNPCommutative]>;
foreach op = ["sub", "sdiv", "udiv", "srem", "urem", "ssubsat", "usubsat", "sshlsat", "ushlsat",
              "fsub", "fdiv", "frem", "fcopysign", "fminnum", "fmaxnum"] in
  def op : Generic<!toupper(op), SDTIntBinOp>;
foreach op = ["shl", "sra", "srl", "rotl", "rotr"] in
  def op : Generic<!toupper(op), SDTIntShiftOp>;
foreach op = ["abs", "bswap", "bitreverse", "ctpop", "ctlz", "cttz", "ctlz_zero_undef",
              "cttz_zero_undef", "fneg", "fabs", "fsqrt"] in
  def op : Generic<!toupper(op), SDTIntUnaryOp>;
foreach op = ["fshl", "fshr", "fma"] in
  def op : Generic<!toupper(op), SDTAlike<1, 3>>;

// Each has two results: the low and the high half, or the quotient and the remainder.
def smullohi : Generic<"SMUL_LOHI", SDTIntBinHiLoOp, [SDNPCommutative]>;
def umullohi : Generic<"UMUL_LOHI", SDTIntBinHiLoOp, [SDNPCommutative]>;
def sdivrem : Generic<"SDIVREM", SDTIntBinHiLoOp>;
def udivrem : Generic<"UDIVREM", SDTIntBinHiLoOp>;

// The carry travels as glue.
def addc : Generic<"ADDC", SDTIntBinOp, [SDNPCommutative, SDNPOutGlue]>;
def adde : Generic<"ADDE", SDTIntBinOp, [SDNPCommutative, SDNPInGlue, SDNPOutGlue]>;
def subc : Generic<"SUBC", SDTIntBinOp, [SDNPOutGlue]>;
def sube : Generic<"SUBE", SDTIntBinOp, [SDNPInGlue, SDNPOutGlue]>;

// The carry is a third operand and a second result.
def addcarry : Generic<"ADDCARRY", SDTypeProfile<2, 3>>;
def subcarry : Generic<"SUBCARRY", SDTypeProfile<2, 3>>;

def sext : Generic<"SIGN_EXTEND", SDTUnaryOp>;
def zext : Generic<"ZERO_EXTEND", SDTUnaryOp>;
def anyext : Generic<"ANY_EXTEND", SDTUnaryOp>;
def trunc : Generic<"TRUNCATE", SDTUnaryOp>;
def bitconvert : Generic<"BITCAST", SDTUnaryOp>;
def fpextend : Generic<"FP_EXTEND", SDTUnaryOp>;
def fpround : Generic<"FP_ROUND", SDTUnaryOp>;
foreach op = ["fp_to_sint", "fp_to_uint", "sint_to_fp", "uint_to_fp"] in
  def op : Generic<!toupper(op), SDTUnaryOp>;

// The second operand is a narrower type.
def sext_inreg : Generic<"SIGN_EXTEND_INREG", SDTIntShiftOp>;
def assertsext : Generic<"AssertSext", SDTIntShiftOp>;
def assertzext : Generic<"AssertZext", SDTIntShiftOp>;

// (setcc left, right, code), (select flag, yes, no), (selectcc left, right, yes, no, code).
def setcc : Generic<"SETCC", SDTypeProfile<1, 3, [SDTCisSameAs<1, 2>]>>;
def select : Generic<"SELECT", SDTypeProfile<1, 3, [SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
def selectcc : Generic<"SELECT_CC",
    SDTypeProfile<1, 5, [SDTCisSameAs<1, 2>, SDTCisSameAs<0, 3>, SDTCisSameAs<0, 4>]>>;

// (brcond flag, block), (brcc code, left, right, block).
def br : Generic<"BR", SDTypeProfile<0, 1>, [SDNPHasChain]>;
def brcond : Generic<"BRCOND", SDTypeProfile<0, 2>, [SDNPHasChain]>;
def brcc : Generic<"BR_CC", SDTypeProfile<0, 4, [SDTCisSameAs<1, 2>]>, [SDNPHasChain]>;
def brind : Generic<"BRIND", SDTypeProfile<0, 1>, [SDNPHasChain]>;
def br_jt : Generic<"BR_JT", SDTypeProfile<0, 2>, [SDNPHasChain]>;
def debugtrap : Generic<"DEBUGTRAP", SDTNone, [SDNPHasChain]>;
def trap : Generic<"TRAP", SDTNone, [SDNPHasChain]>;
def atomic_fence : Generic<"ATOMIC_FENCE", SDTypeProfile<0, 2>, [SDNPHasChain]>;

def dynamic_stackalloc : Generic<"DYNAMIC_STACKALLOC", SDTIntBinOp, [SDNPHasChain]>;
def stacksave : Generic<"STACKSAVE", SDTLeaf, [SDNPHasChain]>;
def stackrestore : Generic<"STACKRESTORE", SDTypeProfile<0, 1>, [SDNPHasChain]>;
def vastart : Generic<"VASTART", SDTypeProfile<0, 1>, [SDNPHasChain]>;

def callseq_start : Generic<"CALLSEQ_START", SDTypeProfile<0, 2>, [SDNPHasChain, SDNPOutGlue]>;
def callseq_end : Generic<"CALLSEQ_END", SDTypeProfile<0, 2>,
                          [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue]>;

// What calls and returns become, unless the Target names nodes of its own.
def call : SDNode<"TargetISD::CALL", SDTypeProfile<0, 1>,
                  [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic]>;
def ret : SDNode<"TargetISD::RET", SDTNone, [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;

// Any load or store. Patterns use the fragments below, which also say how wide it is.
def ld : Generic<"LOAD", SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>, [SDNPHasChain]>;
def st : Generic<"STORE", SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>, [SDNPHasChain]>;

//===-- Intrinsics --------------------------------------------------------===//

class LLVMType<ValueType type> { ValueType VT = type; }
foreach type = [i1, i8, i16, i32, i64] in def llvm_ # type # _ty : LLVMType<type>;
def llvm_float_ty : LLVMType<f32>;
def llvm_double_ty : LLVMType<f64>;
def llvm_ptr_ty : LLVMType<iPTR>;

// Without IntrNoMem, or with IntrHasSideEffects, an intrinsic keeps its place in the chain.
class IntrinsicProperty;
foreach name = ["IntrNoMem", "IntrHasSideEffects", "IntrReadMem", "IntrWriteMem", "IntrArgMemOnly",
                "IntrSpeculatable", "IntrWillReturn", "Commutative"] in
  def name : IntrinsicProperty;

// `def int_mine_gcd : Intrinsic<...>` makes a node of each call to `llvm.mine.gcd`.
class Intrinsic<list<LLVMType> results, list<LLVMType> parameters = [],
                list<IntrinsicProperty> properties = [], string name = "">
    : SDNode<"Intrinsic::" # !subst("int_", "", NAME),
             SDTypeProfile<!size(results), !size(parameters)>> {
  defvar has = !foreach(wanted, [IntrNoMem, IntrHasSideEffects, Commutative],
                        !not(!empty(!filter(it, properties, !eq(it, wanted)))));
  let Properties = !if(!and(has[0], !not(has[1])), [], [SDNPHasChain])
                 # !if(has[2], [SDNPCommutative], []);
  string LLVMName = name;
  list<ValueType> ResultTypes = !foreach(it, results, it.VT);
  list<ValueType> ParameterTypes = !foreach(it, parameters, it.VT);
  string TargetPrefix = "";
}

//===-- Meanings ----------------------------------------------------------===//

// (set_flags x, y) compares two values, and (test_flags SETLT) asks a condition of the last two that
// were compared. (numbered_condition n, SETEQ, SETNE, ...) is the condition at position n of those
// listed.
class MeaningOperator;
def set_flags : MeaningOperator;
def test_flags : MeaningOperator;
def numbered_condition : MeaningOperator;

// (next_address) is where a call made here returns to. (carry_bit SR, 0) is the bit of a register in
// which an addition leaves its carry. (nothing) is all that a nop does.
def next_address : MeaningOperator;
def carry_bit : MeaningOperator;
def nothing : MeaningOperator;

// (results x, y) gives the results of a node in order.
def results : MeaningOperator;

//===-- Fragments ---------------------------------------------------------===//

def ops;
def node;
def set;
def implicit;

// In a pattern's result, computes an immediate from a matched one, by a C expression of `Imm`.
class SDNodeXForm<SDNode opcode, code expression> {
  SDNode Opcode = opcode;
  code XFormFunction = expression;
}

// A name for a piece of a pattern, which may have a condition on its node `N`.
class PatFrag<dag operands, dag fragment, code predicate = [{}], SDNodeXForm transform = ?>
    : SDPatternOperator {
  dag Operands = operands;
  dag Fragment = fragment;
  code PredicateCode = predicate;
  code ImmediateCode = [{}];
  SDNodeXForm OperandTransform = transform;
  bit IsNonExtLoad = 0;
  bit IsAnyExtLoad = 0;
  bit IsSignExtLoad = 0;
  bit IsZeroExtLoad = 0;
  bit IsNonTruncStore = 0;
  bit IsTruncStore = 0;
  ValueType MemoryVT = ?;
}
class PatLeaf<dag fragment, code predicate = [{}], SDNodeXForm transform = ?>
    : PatFrag<(ops), fragment, predicate, transform>;

// A constant for which a C expression of `Imm`, its sign-extended value, is true. The manual lists
// what such an expression can use. For a float, `Imm` is its bits.
class ImmLeaf<ValueType type, code predicate, SDNodeXForm transform = ?, SDNode leaf = imm>
    : PatFrag<(ops), (type leaf), [{}], transform> {
  let ImmediateCode = predicate;
}
class TImmLeaf<ValueType type, code predicate, SDNodeXForm transform = ?>
    : ImmLeaf<type, predicate, transform, timm>;

def not : PatFrag<(ops node:$value), (xor node:$value, -1)>;
def ineg : PatFrag<(ops node:$value), (sub 0, node:$value)>;

// On floats, a U also holds for a NaN, and an O does not.
class CondCode;
foreach name = ["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge",
                "oeq", "one", "olt", "ole", "ogt", "oge", "o", "uo", "ueq", "une"] in {
  def SET # !toupper(name) : CondCode;
  def "set" # name : PatFrag<(ops node:$left, node:$right),
      (setcc node:$left, node:$right, !cast<CondCode>("SET" # !toupper(name)))>;
}

class LoadFrag : PatFrag<(ops node:$address), (ld node:$address)>;
class StoreFrag : PatFrag<(ops node:$value, node:$address), (st node:$value, node:$address)>;

def load : LoadFrag { let IsNonExtLoad = 1; }
def store : StoreFrag { let IsNonTruncStore = 1; }
foreach type = [i1, i8, i16, i32] in
  let MemoryVT = type in {
    def "extload" # type : LoadFrag { let IsAnyExtLoad = 1; }
    def "sextload" # type : LoadFrag { let IsSignExtLoad = 1; }
    def "zextload" # type : LoadFrag { let IsZeroExtLoad = 1; }
    def "truncstore" # type : StoreFrag { let IsTruncStore = 1; }
  }
