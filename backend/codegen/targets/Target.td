// The classes that a target description is written with. Every target includes this file.
// Where LLVM has a class for the job, it has the same name here.

//===-- Types and features ------------------------------------------------===//

class ValueType<int size> { int Size = size; }
def i1 : ValueType<1>;
def i8 : ValueType<8>;
def i16 : ValueType<16>;
def i32 : ValueType<32>;
def i64 : ValueType<64>;
def i128 : ValueType<128>;
def OtherVT : ValueType<0>; // chains and branch targets

// Switched by -mattr=+name, -mattr=-name and a function's "target-features".
class SubtargetFeature<string name> { string Name = name; }

// Holds if the named feature is on; "!name" holds if it is off.
class Predicate<string condition> { string CondString = condition; }
class Requires<list<Predicate> predicates> { list<Predicate> Predicates = predicates; }

//===-- Registers ---------------------------------------------------------===//

class SubRegIndex<int size> { int Size = size; }

class Register<string name> {
  string AsmName = name;
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  bit isConstant = 0; // always reads the same, so it can be used without a copy
}

// A set of registers is (add ...), (sub set, ...) or (sequence "X%u", first, last).
def sequence;

// The members are in allocation order. A type is legal if some class lists it, and its values go
// in the first such class. The alignment of a spill slot is in bits.
class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members> {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
}

//===-- DAG nodes ---------------------------------------------------------===//

class SDPatternOperator;

class SDNodeProperty;
def SDNPCommutative : SDNodeProperty; // patterns also match with the first two operands swapped
def SDNPHasChain : SDNodeProperty;
def SDNPInGlue : SDNodeProperty;
def SDNPOptInGlue : SDNodeProperty;
def SDNPOutGlue : SDNodeProperty;
def SDNPVariadic : SDNodeProperty; // further operands go on to the instruction

// How many results and operands a pattern writes: neither chain nor glue counts.
class SDTypeProfile<int results, int operands> {
  int NumResults = results;
  int NumOperands = operands;
}
def SDTLeaf : SDTypeProfile<1, 0>;
def SDTNone : SDTypeProfile<0, 0>;
def SDTIntUnaryOp : SDTypeProfile<1, 1>;
def SDTIntBinOp : SDTypeProfile<1, 2>;

// An opcode that starts with "ISD::" is generic. Any other is the target's own.
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []>
    : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;

  // What a node of the target's own does, in generic nodes, with $a, $b and so on for its operands.
  // A node that the hooks make needs none, as they bring its meaning with them.
  dag Meaning = ?;
}

// For meanings only. (set_flags x, y) compares two values for the node that is glued to it, and
// (test_flags SETLT) there asks a condition of them. (numbered_condition n, SETEQ, SETNE, ...) is
// the condition at position n of those listed.
class MeaningOperator;
def set_flags : MeaningOperator;
def test_flags : MeaningOperator;
def numbered_condition : MeaningOperator;

// (next_address) is the address of the instruction that follows. (carry_bit SR, 0) is the bit of a
// register in which an addition leaves its carry.
def next_address : MeaningOperator;
def carry_bit : MeaningOperator;

def imm : SDNode<"ISD::Constant", SDTLeaf>;
def timm : SDNode<"ISD::TargetConstant", SDTLeaf>;
def bb : SDNode<"ISD::BasicBlock", SDTLeaf>;
def frameindex : SDNode<"ISD::FrameIndex", SDTLeaf>;
def globaladdr : SDNode<"ISD::GlobalAddress", SDTLeaf>;
def tglobaladdr : SDNode<"ISD::TargetGlobalAddress", SDTLeaf>;
def globaltlsaddr : SDNode<"ISD::GlobalTLSAddress", SDTLeaf>;
def tglobaltlsaddr : SDNode<"ISD::TargetGlobalTLSAddress", SDTLeaf>;
def blockaddress : SDNode<"ISD::BlockAddress", SDTLeaf>;
def tblockaddress : SDNode<"ISD::TargetBlockAddress", SDTLeaf>;
def jumptable : SDNode<"ISD::JumpTable", SDTLeaf>;
def tjumptable : SDNode<"ISD::TargetJumpTable", SDTLeaf>;
def constpool : SDNode<"ISD::ConstantPool", SDTLeaf>;
def tconstpool : SDNode<"ISD::TargetConstantPool", SDTLeaf>;
def thread_pointer : SDNode<"ISD::THREAD_POINTER", SDTLeaf, [SDNPHasChain]>;
def texternalsym : SDNode<"ISD::TargetExternalSymbol", SDTLeaf>;

foreach op = ["add", "mul", "mulhs", "mulhu", "and", "or", "xor", "smin", "smax", "umin", "umax",
              "saddsat", "uaddsat"] in
  def op : SDNode<"ISD::" # !toupper(op), SDTIntBinOp, [SDNPCommutative]>;
foreach op = ["sub", "sdiv", "udiv", "srem", "urem", "shl", "sra", "srl", "rotl", "rotr",
              "ssubsat", "usubsat", "sshlsat", "ushlsat"] in
  def op : SDNode<"ISD::" # !toupper(op), SDTIntBinOp>;
foreach op = ["abs", "bswap", "bitreverse", "ctpop", "ctlz", "cttz", "ctlz_zero_undef",
              "cttz_zero_undef"] in
  def op : SDNode<"ISD::" # !toupper(op), SDTIntUnaryOp>;

def fshl : SDNode<"ISD::FSHL", SDTypeProfile<1, 3>>;
def fshr : SDNode<"ISD::FSHR", SDTypeProfile<1, 3>>;

// The carry travels as glue.
def addc : SDNode<"ISD::ADDC", SDTIntBinOp, [SDNPCommutative, SDNPOutGlue]>;
def adde : SDNode<"ISD::ADDE", SDTIntBinOp, [SDNPCommutative, SDNPInGlue, SDNPOutGlue]>;
def subc : SDNode<"ISD::SUBC", SDTIntBinOp, [SDNPOutGlue]>;
def sube : SDNode<"ISD::SUBE", SDTIntBinOp, [SDNPInGlue, SDNPOutGlue]>;

// The carry is a third operand and a second result.
def addcarry : SDNode<"ISD::ADDCARRY", SDTypeProfile<2, 3>>;
def subcarry : SDNode<"ISD::SUBCARRY", SDTypeProfile<2, 3>>;

def sext : SDNode<"ISD::SIGN_EXTEND", SDTIntUnaryOp>;
def zext : SDNode<"ISD::ZERO_EXTEND", SDTIntUnaryOp>;
def anyext : SDNode<"ISD::ANY_EXTEND", SDTIntUnaryOp>;
def trunc : SDNode<"ISD::TRUNCATE", SDTIntUnaryOp>;
def sext_inreg : SDNode<"ISD::SIGN_EXTEND_INREG", SDTIntBinOp>;

def setcc : SDNode<"ISD::SETCC", SDTypeProfile<1, 3>>;
def select : SDNode<"ISD::SELECT", SDTypeProfile<1, 3>>;
def selectcc : SDNode<"ISD::SELECT_CC", SDTypeProfile<1, 5>>;

def br : SDNode<"ISD::BR", SDTypeProfile<0, 1>, [SDNPHasChain]>;
def brcond : SDNode<"ISD::BRCOND", SDTypeProfile<0, 2>, [SDNPHasChain]>;
def brcc : SDNode<"ISD::BR_CC", SDTypeProfile<0, 4>, [SDNPHasChain]>;
def brind : SDNode<"ISD::BRIND", SDTypeProfile<0, 1>, [SDNPHasChain]>;
def br_jt : SDNode<"ISD::BR_JT", SDTypeProfile<0, 2>, [SDNPHasChain]>;
def debugtrap : SDNode<"ISD::DEBUGTRAP", SDTNone, [SDNPHasChain]>;
def trap : SDNode<"ISD::TRAP", SDTNone, [SDNPHasChain]>;
def atomic_fence : SDNode<"ISD::ATOMIC_FENCE", SDTypeProfile<0, 2>, [SDNPHasChain]>;

def dynamic_stackalloc : SDNode<"ISD::DYNAMIC_STACKALLOC", SDTIntBinOp, [SDNPHasChain]>;
def stacksave : SDNode<"ISD::STACKSAVE", SDTLeaf, [SDNPHasChain]>;
def stackrestore : SDNode<"ISD::STACKRESTORE", SDTypeProfile<0, 1>, [SDNPHasChain]>;
def vastart : SDNode<"ISD::VASTART", SDTypeProfile<0, 1>, [SDNPHasChain]>;

def callseq_start : SDNode<"ISD::CALLSEQ_START", SDTypeProfile<0, 2>, [SDNPHasChain, SDNPOutGlue]>;
def callseq_end : SDNode<"ISD::CALLSEQ_END", SDTypeProfile<0, 2>,
                         [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue]>;

// Any load or store. Patterns use the fragments below, which also say how wide it is.
def ld : SDNode<"ISD::LOAD", SDTypeProfile<1, 1>, [SDNPHasChain]>;
def st : SDNode<"ISD::STORE", SDTypeProfile<0, 2>, [SDNPHasChain]>;

class CondCode;
foreach code_name = ["EQ", "NE", "LT", "LE", "GT", "GE", "ULT", "ULE", "UGT", "UGE"] in
  def SET # code_name : CondCode;

//===-- Patterns ----------------------------------------------------------===//

def ops;
def node;
def set;
def implicit;

// A name for a piece of a pattern.
class PatFrag<dag operands, dag fragment> : SDPatternOperator {
  dag Operands = operands;
  dag Fragment = fragment;
  code ImmediateCode = [{}];
  bit IsNonExtLoad = 0;
  bit IsAnyExtLoad = 0;
  bit IsSignExtLoad = 0;
  bit IsZeroExtLoad = 0;
  bit IsNonTruncStore = 0;
  bit IsTruncStore = 0;
  ValueType MemoryVT = ?;
}

// A constant for which a C expression of `Imm`, its sign-extended value, is true. The expression
// has C's integer operators but for division, and isInt<N>(), isUInt<N>(), SignExtend64<N>(),
// isPowerOf2_64() and Log2_64().
class ImmLeaf<ValueType type, code predicate> : PatFrag<(ops), (type imm)> {
  let ImmediateCode = predicate;
}

// In a pattern's result, computes an immediate from a matched one, by an expression as above.
class SDNodeXForm<SDNode opcode, code expression> {
  SDNode Opcode = opcode;
  code XFormFunction = expression;
}

// An addressing mode that the target's hooks match, giving `operands` values.
class ComplexPattern<ValueType type, int operands, string function> : SDPatternOperator {
  ValueType Ty = type;
  int NumOperands = operands;
  string SelectFunc = function;
}

def not : PatFrag<(ops node:$value), (xor node:$value, -1)>;
def ineg : PatFrag<(ops node:$value), (sub 0, node:$value)>;

foreach code_name = ["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge"] in
  def "set" # code_name : PatFrag<(ops node:$left, node:$right),
      (setcc node:$left, node:$right, !cast<CondCode>("SET" # !toupper(code_name)))>;

class LoadFrag : PatFrag<(ops node:$address), (ld node:$address)>;
class StoreFrag : PatFrag<(ops node:$value, node:$address), (st node:$value, node:$address)>;

def load : LoadFrag { let IsNonExtLoad = 1; }
def store : StoreFrag { let IsNonTruncStore = 1; }
foreach type = [i8, i16, i32] in
  let MemoryVT = type in {
    def "extload" # type : LoadFrag { let IsAnyExtLoad = 1; }
    def "sextload" # type : LoadFrag { let IsSignExtLoad = 1; }
    def "zextload" # type : LoadFrag { let IsZeroExtLoad = 1; }
    def "truncstore" # type : StoreFrag { let IsTruncStore = 1; }
  }

// Of the patterns that match a node, the most complex wins, then the one with fewer
// instructions, then the one that is written first.
class Pat<dag pattern, dag result> {
  dag PatternToMatch = pattern;
  dag Result = result;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
}

//===-- Instructions ------------------------------------------------------===//

def outs;
def ins;
def variable_ops;
def unknown;

// An operand that is not a register.
class Operand<ValueType type> {
  ValueType Type = type;
  int Width = ?;             // bits of the field; for a branch target, of its distance in bytes
  bit Signed = 1;
  dag MIOperandInfo = (ops); // the parts, if it stands for several operands
  string PrintMethod = "";   // a printer of the target's hooks
}

class Instruction {
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
  string AsmString = "";
  list<dag> Pattern = [];

  // What it does, in generic nodes. The selector never reads this.
  list<dag> Meaning = [];

  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  list<Register> Uses = [];
  list<Register> Defs = [];
  string Constraints = ""; // "$input = $result" ties the two to one register
  int Size = 0;            // bytes, at most

  bit isPseudo = 0;
  bit usesCustomInserter = 0;
  bit isCall = 0;
  bit isReturn = 0;
  bit isBranch = 0;
  bit isTerminator = 0;
  bit isBarrier = 0;          // control never goes on to the next instruction
  bit isReMaterializable = 0; // may be run again in place of a reload
}

// Replaces a pseudo after register allocation.
class PseudoInstExpansion<dag result> { list<dag> ResultInsts = [result]; }
class PseudoInstSequence<list<dag> results> { list<dag> ResultInsts = results; }

// Prints an instruction with these operands another way. The first alias that fits is used.
class InstAlias<string assembly, dag result> {
  string AsmString = assembly;
  dag ResultInst = result;
}

class StandardPseudo<dag inputs> : Instruction {
  let OutOperandList = (outs unknown:$result);
  let InOperandList = inputs;
  let isPseudo = 1;
}
def PHI : StandardPseudo<(ins variable_ops)>;
def COPY : StandardPseudo<(ins unknown:$value)>;
def IMPLICIT_DEF : StandardPseudo<(ins)> { let isReMaterializable = 1; }
def EXTRACT_SUBREG : StandardPseudo<(ins unknown:$whole, unknown:$index)>;
def INSERT_SUBREG : StandardPseudo<(ins unknown:$whole, unknown:$part, unknown:$index)>;

// Its size is that of one statement.
def INLINEASM : Instruction { let isPseudo = 1; let Size = 8; }

//===-- Legalization ------------------------------------------------------===//
// LLVM sets these in C++. A later definition overrides an earlier one.

class LegalizeAction;
def Legal : LegalizeAction;   // selection must find a pattern
def Promote : LegalizeAction; // do it in the next wider legal type
def Expand : LegalizeAction;  // rewrite it in other generic nodes
def LibCall : LegalizeAction; // call its RuntimeLibcall
def Custom : LegalizeAction;  // ask the target's hooks

// The type is the result's, but for setcc, selectcc and brcc, where it is that of the compared
// values; sext_inreg, where it is the narrow one; and other nodes without a result: OtherVT.
class OperationAction<list<SDNode> nodes, list<ValueType> types, LegalizeAction action> {
  list<SDNode> Nodes = nodes;
  list<ValueType> Types = types;
  LegalizeAction Action = action;
  list<Predicate> Predicates = [];
}

// For fragments such as sextloadi8. The action is Legal or Expand.
class LoadExtAction<list<PatFrag> loads, LegalizeAction action> {
  list<PatFrag> Loads = loads;
  LegalizeAction Action = action;
  list<Predicate> Predicates = [];
}

// Few processors have these, so a target says when it does. All else starts out legal.
def : OperationAction<[smin, smax, umin, umax, abs, fshl, fshr, bitreverse, saddsat, uaddsat,
                       ssubsat, usubsat, sshlsat, ushlsat, ctlz_zero_undef, cttz_zero_undef,
                       addc, adde, subc, sube, addcarry, subcarry, dynamic_stackalloc, stacksave],
                      [i8, i16, i32, i64], Expand>;
def : OperationAction<[br_jt, stackrestore, vastart, debugtrap], [OtherVT], Expand>;
def : OperationAction<[sext_inreg], [i1], Expand>;

//===-- Calls -------------------------------------------------------------===//

// An argument is cut into parts that fit registers. For each part, the actions of a convention
// are tried in order until one places it.
class CCAction;
class CallingConv<list<CCAction> actions> { list<CCAction> Actions = actions; }

class CCPredicateAction<CCAction action> : CCAction { CCAction SubAction = action; }
class CCIfType<list<ValueType> types, CCAction action> : CCPredicateAction<action> {
  list<ValueType> VTs = types;
}
class CCIfByVal<CCAction action> : CCPredicateAction<action>;
class CCIfVarArg<CCAction action> : CCPredicateAction<action>;    // the callee is variadic
class CCIfArgVarArg<CCAction action> : CCPredicateAction<action>; // this is one of its `...`
class CCIfSplit<CCAction action> : CCPredicateAction<action>;     // the first of several parts
class CCIfWiderThan<int width, CCAction action> : CCPredicateAction<action> { int Width = width; }

class CCPromoteToType<ValueType type> : CCAction { ValueType DestTy = type; }

// Passes the address of a copy.
class CCPassIndirect<ValueType type> : CCAction { ValueType DestTy = type; }

// Takes the first free register. Its shadow is used up with it.
class CCAssignToRegWithShadow<list<Register> registers, list<Register> shadows> : CCAction {
  list<Register> RegList = registers;
  list<Register> ShadowRegList = shadows;
}
class CCAssignToReg<list<Register> registers> : CCAssignToRegWithShadow<registers, []>;

// Takes registers only if all parts fit, except that the first argument to reach the stack may
// leave one of two parts in the last register. The members of an aggregate count together.
class CCAssignToRegBlock<list<Register> registers> : CCAction { list<Register> RegList = registers; }

class CCAssignToStackWithShadow<int size, int align, list<Register> shadows> : CCAction {
  int Size = size;
  int Align = align;
  list<Register> ShadowRegList = shadows;
}
class CCAssignToStack<int size, int align> : CCAssignToStackWithShadow<size, align, []>;

// Copies a byval argument onto the stack.
class CCPassByVal<int size, int align> : CCAction {
  int Size = size;
  int Align = align;
}

class CalleeSavedRegs<dag registers> { dag SaveList = registers; }

// The function that does an operation for which there is no instruction.
class RuntimeLibcall<SDNode operation, ValueType type, string name> {
  SDNode Node = operation;
  ValueType Type = type;
  string Name = name;
  CallingConv ArgumentCC = ?; // if it is not the target's usual one
}

// Floats and atomics are left to the functions that libgcc, libm and libatomic have for them, such
// as "__adddf3". This says that the target's runtime calls one of those differently.
class RenamedLibcall<string usual_name, string name> {
  string UsualName = usual_name;
  string Name = name;
  CallingConv ArgumentCC = ?;
}

// A function with this calling convention keeps every register, and ends with its own node. If it
// has the attribute "interrupt"="N", its address goes in the section whose name ends in that N.
class InterruptHandlers<string convention, SDNode return_node, string vector_section> {
  string Convention = convention;
  SDNode ReturnNode = return_node;
  string VectorSection = vector_section;
}

//===-- The target --------------------------------------------------------===//

// A description defines exactly one.
class Target {
  string Name = ?;

  // The built-in target whose Rust code this one borrows, for custom lowering, custom inserters,
  // addressing modes and frames. That code finds nodes and instructions by their names here.
  string Hooks = ?;

  // The real machine that this is, if it is one. `dagdbg check` then also gives the assembly to that
  // machine's assembler, with every feature on, and runs it on an emulator.
  string Triple = ?;

  string DataLayout = ?;
  list<SubtargetFeature> DefaultFeatures = [];
  ValueType BooleanType = ?; // of a setcc's result, which is 0 or 1
  ValueType ShiftAmountType = ?;

  Register StackPointer = ?;
  list<Register> ReservedRegs = [];

  CallingConv ArgumentCC = ?;
  CallingConv ReturnCC = ?;
  CalleeSavedRegs CalleeSaved = ?;
  bit ReturnsStructPointer = 0; // a function returns its sret argument

  SDNode CallNode = ?;
  SDNode TailCallNode = ?;    // unset if there are no tail calls
  bit AvoidsTailCalls = 0;    // only musttail makes one
  SDNode ReturnNode = ?;
  Register ReturnAddress = ?; // if set, the first operand of ReturnNode
  Instruction CallFrameSetup = ?;
  Instruction CallFrameDestroy = ?;

  // How many ranges of cases make a jump table worthwhile; unset if there are no jump tables.
  int MinimumJumpTableEntries = ?;

  string CommentString = "#";
  int FunctionAlignment = 1;
}
