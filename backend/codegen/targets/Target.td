// The classes that a target description is written with. Every target includes this file.
// Where LLVM has a class for the job, it has the same name here. A description may use any of these
// names for something of its own.
#library

include "dagdbg/Nodes.td"

//===-- Features ----------------------------------------------------------===//

// Switched by -mattr=+name, -mattr=-name and a function's "target-features".
class SubtargetFeature<string name, string field_name = "", string value = "", string about = "",
                       list<SubtargetFeature> implies = []> {
  string Name = name;
  string FieldName = field_name;
  list<SubtargetFeature> Implies = implies;
}

// "m" holds if that feature is on, "!m" if it is off, and "&&" joins several. LLVM's
// "Subtarget->hasMul()" stands for the feature whose field is HasMul.
class Predicate<string condition> { string CondString = condition; }
class Requires<list<Predicate> predicates> { list<Predicate> Predicates = predicates; }

def all_of;
def any_of;
class AssemblerPredicate<dag condition, string name = ""> { dag AssemblerCondDag = condition; }

// These ask about the IR, and hold only if its triple is the target's. A module flag has one of the
// values, or any if none are listed; the function lists features; it asks for one that the target lacks.
class FlagIs<string flag, list<string> values = []> : Predicate<""> {
  string Flag = flag;
  list<string> Values = values;
  bit IsNegated = 0;
}
class FlagIsNot<string flag, list<string> values> : FlagIs<flag, values> { let IsNegated = 1; }
def ListsFeatures : Predicate<"">;
class AsksFor<string feature> : Predicate<""> { string Feature = feature; }

// Switches, such as "+f,-m", that apply before the function's own.
class SwitchFeatures<string switches> {
  string Switches = switches;
  list<Predicate> Predicates = [];
}

// Fails each function, each one that has a float of these types, or each one that passes a vector.
// `what` is a noun phrase.
class Unsupported<string what, string remedy = ""> {
  string What = what;
  string Remedy = remedy;
  list<Predicate> Predicates = [];
}
class UnsupportedFloats<list<ValueType> types, string what, string remedy = "">
    : Unsupported<what, remedy> {
  list<ValueType> Types = types;
}
class UnsupportedVectors<string what> : Unsupported<what>;

include "dagdbg/Unused.td"

// Without DefaultFeatures in the Target, those of the first are on.
class Processor<string name, ProcessorItineraries itineraries, list<SubtargetFeature> features> {
  list<SubtargetFeature> Features = features;
}
class ProcessorModel<string name, SchedMachineModel model, list<SubtargetFeature> features>
    : Processor<name, NoItineraries, features>;

//===-- Registers ---------------------------------------------------------===//

// Only a register's low part can have a name of its own, so pairs of registers are refused.
class SubRegIndex<int size, int offset = 0> {
  int Size = size;
  int Offset = offset;
  string Namespace = "";
}

class Register<string name, list<string> other_names = []> : UnusedInRegister {
  string AsmName = name;
  list<string> AltNames = other_names; // for the constraints of inline assembly
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  bit isConstant = 0; // always reads as zero, so it can be used without a copy
}
class RegisterWithSubRegs<string name, list<Register> parts> : Register<name> {
  let SubRegs = parts;
}

// A set of registers is (add ...), (sub set, ...) or (sequence "X%u", first, last).
def sequence;

// What an instruction's operand can be.
class DAGOperand : UnusedInOperand;

// The members are in allocation order. A type is legal if some class lists it, and its values go
// in the first such class. The alignment of a spill slot is in bits.
class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members>
    : DAGOperand {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
  list<Predicate> Predicates = []; // only for a class of floats
  bit isAllocatable = ?;           // accepted; ReservedRegs is what counts
  int CopyCost = ?;                // accepted, and not used
}

// Other names for a class: for this one, and for the one that holds addresses.
class RegisterOperand<RegisterClass class_, string unused_method = ""> : DAGOperand {
  RegisterClass RegClass = class_;
}
def ptr_rc : DAGOperand;

// The constraints of inline assembly write the register with the nth of these names as prefix # n.
// The feature reserve_prefix # n then keeps it from the allocator, unless it is among the needed.
class NumberedRegisters<string prefix, list<string> names> {
  string Prefix = prefix;
  list<string> Names = names;
  string ReservePrefix = ?;
  list<int> Needed = [];
}

//===-- Instructions ------------------------------------------------------===//

def outs;
def ins;
def variable_ops;
def unknown;

// An operand that is not a register.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  int Width = ?;             // bits of the field; for a branch target, of its distance in bytes
  bit Signed = 1;
  dag MIOperandInfo = (ops); // the parts, if it stands for several operands
  string PrintMethod = "";   // the name that its OperandPrinters have
}
foreach type = [i8, i16, i32, i64] in def type # imm : Operand<type>;

class Instruction : UnusedInInstruction {
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
  string AsmString = ""; // "$name" or "${name}" is an operand, and "$$" a dollar sign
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
  bit hasDelaySlot = 0;       // the next instruction runs before it branches

  // With any of these it is never rematerialized, and with the last it stays out of delay slots.
  bit mayLoad = 0;
  bit mayStore = 0;
  bit hasSideEffects = 0;
}

// Prints an instruction with these operands another way. The first alias that fits is used.
class InstAlias<string assembly, dag result, int emit = 1> {
  string AsmString = assembly;
  dag ResultInst = result;
  int EmitPriority = emit; // with 0 it is not used
  list<Predicate> Predicates = [];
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

// Of the patterns that match a node, the most complex wins, then the one with fewer
// instructions, then the one that is written first.
class Pat<dag pattern, dag result> {
  dag PatternToMatch = pattern;
  dag Result = result;
  code Condition = [{}]; // a C expression of the matched $names, which must be true
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
}

// A pattern with one of these in it is passed over.
class NeverMatches : PatFrag<(ops), (ops)>;
def null_frag : NeverMatches;

include "dagdbg/Rules.td"

//===-- Legalization ------------------------------------------------------===//
// LLVM sets these in C++. A later definition overrides an earlier one.

class LegalizeAction;
def Legal : LegalizeAction;   // selection must find a pattern
def Promote : LegalizeAction; // do it in the next wider legal type
def Expand : LegalizeAction;  // rewrite it in other generic nodes
def LibCall : LegalizeAction; // call its RuntimeLibcall
def Custom : LegalizeAction;  // apply a Lower rule, or leave it if none matches

// The type is the result's, but for setcc, selectcc and brcc, where it is that of the compared
// values; sext_inreg, where it is the narrow one; a conversion, where it is that of the first float;
// and other nodes without a result: OtherVT.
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

// Few processors have these, nor the functions of the maths library, so a target says when it does.
// All else starts out legal.
def : OperationAction<[smin, smax, umin, umax, abs, fshl, fshr, bitreverse, saddsat, uaddsat,
                       ssubsat, usubsat, sshlsat, ushlsat, ctlz_zero_undef, cttz_zero_undef,
                       addc, adde, subc, sube, addcarry, subcarry, smullohi, umullohi, sdivrem,
                       udivrem, dynamic_stackalloc, stacksave],
                      [i8, i16, i32, i64], Expand>;
def : OperationAction<[br_jt, stackrestore, vastart, debugtrap], [OtherVT], Expand>;
def : OperationAction<[sext_inreg], [i1], Expand>;

include "dagdbg/Calls.td"

//===-- The target --------------------------------------------------------===//

// A letter for a constraint of inline assembly, with the numbers that it allows.
class ImmediateConstraint<string letter, int least, int most> {
  string Letter = letter;
  int Least = least;
  int Most = most;
}

// The Target has these fields. A file of shared rules may set them in a def of this class, for those
// that the Target leaves unset.
class TargetOptions {
  list<string> Architectures = ?; // how the triples begin whose IR suits it, besides its name

  Register FramePointer = ?;      // for a frame whose size varies
  bit FramePointerAtBottom = ?;   // and not just above the saved registers
  Register ScratchRegister = ?;   // reserved, for offsets and jumps that do not fit an instruction
  Register LinkRegister = ?;      // where a call leaves the address to return to
  bit PushesReturnAddress = ?;    // a call does that instead
  Register AbsoluteBase = ?;      // as the base of an address, it stands for zero

  // Functions get `.cfi_` directives and exception tables. Without them, `invoke` is refused.
  bit HasUnwindTables = ?;
  // Where a landing pad gets the exception and its selector, if not in the registers of results.
  list<Register> ExceptionRegs = ?;

  // Types that are not legal, and are cheaper to extend with their sign than with zeros.
  list<ValueType> SignExtendedTypes = ?;

  // For a callee that the linker cannot replace, and for one that it can.
  Relocation LocalCallee = ?;
  Relocation OtherCallee = ?;

  string ImmediatePrefix = ?;        // in inline assembly
  list<string> AssemblerWords = ?;   // a symbol with one of these names is printed as 0+name
  list<string> DataDirectives = ?;   // for 1, 2, 4 and 8 bytes, if not .byte, .short, .long and .quad
  list<string> FileDirectives = ?;   // the first lines of a file
  list<string> Directives = ?;       // the first lines of a function
  list<string> AroundInlineAsm = ?;  // lines before it, then "", then lines after it
}

// A description defines exactly one.
class Target : TargetOptions, UnusedInTarget {
  string Name = NAME;

  // Adds the rules of a built-in target: riscv32, riscv64, myriscvx or msp430. They use its names for
  // nodes and instructions.
  string Hooks = ?;

  // The real machine that this is, if it is one. `dagdbg check` then also gives the assembly to that
  // machine's assembler, and runs it on an emulator. llc's name for each feature must be yours, and
  // TripleFeatures are those that it must always be given, as for -mattr.
  string Triple = ?;
  string TripleFeatures = "";

  string DataLayout = ?;
  list<SubtargetFeature> DefaultFeatures = [];
  ValueType BooleanType = iPTR; // of a setcc's result, which is 0 or 1
  ValueType ShiftAmountType = iPTR;

  Register StackPointer = ?;
  list<Register> ReservedRegs = [];

  CallingConv ArgumentCC = ?;
  CallingConv ReturnCC = ?;
  CalleeSavedRegs CalleeSaved = ?;
  bit ReturnsStructPointer = 0; // a function returns its sret argument

  SDNode CallNode = call;
  SDNode TailCallNode = ?;    // unset if there are no tail calls
  bit AvoidsTailCalls = 0;    // only musttail makes one
  SDNode ReturnNode = ret;
  Register ReturnAddress = ?; // if set, the first operand of ReturnNode

  // Unless these are set, they are what callseq_start and callseq_end are selected as.
  Instruction CallFrameSetup = ?;
  Instruction CallFrameDestroy = ?;

  // How many ranges of cases make a jump table worthwhile; unset if there are no jump tables.
  int MinimumJumpTableEntries = ?;

  string CommentString = "#";
  int FunctionAlignment = 1;
}
