// What LLVM keeps in C++: lowerings, combines, addressing modes, inserters, expansions and frames.
// docs/rules.md has an example of each.
#library

// Of the rules that match, the most specific wins, and then the one that is written first. A step
// that it makes has its name, its reason and its line.
class Rule<string name, dag match, string reason> {
  string Name = name;
  dag Match = match;
  string Reason = reason;

  // A C expression of the matched $names, which must be true.
  code Condition = [{}];
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
}

//===-- Rules on the DAG --------------------------------------------------===//
// `match` is written as a pattern is. `result` is made of nodes, the matched $names, numbers and
// [{ C expressions }]. The chain is passed on by itself; glue is written as a last operand.

class DagRule<string name, dag match, dag result, string reason> : Rule<name, match, reason> {
  dag Result = result;
}

// For an operation whose action is Custom, or a node of the target's own.
class Lower<string name, dag match, dag result, string reason = "">
    : DagRule<name, match, result, reason>;

// Tried by each combiner, after its own rules.
class Combine<string name, dag match, dag result, string reason = "">
    : DagRule<name, match, result, reason>;

// An address that is split into `operands` values by the AddressModes of this function.
class ComplexPattern<ValueType type, int operands, string function, list<SDNode> roots = [],
                     list<SDNodeProperty> unused_properties = [], int complexity = -1>
    : SDPatternOperator {
  ValueType Ty = type;
  int NumOperands = operands;
  string SelectFunc = function;
  list<SDNode> RootNodes = roots;
  int Complexity = complexity;
}

// `parts` is (ops base, offset, ...).
class AddressMode<string function, string name, dag match, dag parts>
    : DagRule<name, match, parts, ""> {
  string SelectFunc = function;
}

// Constants that are loaded from memory when optimizing, as they take too long to compute.
class PooledConstants<ImmLeaf constants> { ImmLeaf Constants = constants; }

class RuleOperator;
def target : RuleOperator;      // (target x): a number or a symbol that selection leaves alone
def with_offset : RuleOperator; // (with_offset $symbol, n): the symbol at another offset
def result_of : RuleOperator;   // (result_of node, 1): a later result of a node
def unsupported : RuleOperator; // (unsupported "what"): fails the function

// In a pattern's result, instructions with nothing between them, which pass flags or HI and LO to
// each other. Their results are those of the matched node, in order.
def glued : RuleOperator;

//===-- Relocations and operands ------------------------------------------===//

// Applied to a symbol, as in (MO_HI $symbol), it has that printed by `syntax`.
class Relocation<string syntax = "$symbol"> {
  string Syntax = syntax;
  int Flags = ?; // the number that dumps show, if it matters
}

// These also say which part of the address it stands for. An addition puts the first two together.
class SignedLowPart<string syntax, int width> : Relocation<syntax> { int LowBits = width; }
class RoundedHighPart<string syntax, int width> : Relocation<syntax> { int LowBits = width; }
class AddressBits<string syntax, int from, int width> : Relocation<syntax> {
  int FirstBit = from;
  int Bits = width;
}

// One way to print an operand whose PrintMethod is `method`. `parts` is (ops ...), with an entry for
// each part, as in a rule on machine code.
class OperandPrinter<string method, dag parts, string syntax> : Rule<method, parts, ""> {
  string AsmString = syntax;
}

//===-- Rules on machine code ---------------------------------------------===//
// `match` is an instruction, results first. An operand there is a $name, which may have a register
// class or an ImmLeaf before it, or the register or number that it must be. In the instructions that
// are made, an operand may also be a [{ C expression }], or an SDNodeXForm, a Relocation or a
// SubRegIndex applied to a $name.

// Replaces a pseudo that is marked usesCustomInserter, before registers are allocated. Each entry is
// (block "name", instructions...), and a branch names its block by that string. The first block is
// the pseudo's own, and what followed the pseudo follows the last. A $name may be written many times,
// and (set $a, $b) gives one the value of another; the PHIs are worked out.
class CustomInserter<string name, dag match, list<dag> blocks, string reason = "">
    : Rule<name, match, reason> {
  list<dag> Blocks = blocks;
}
def block : RuleOperator;

// Replaces a pseudo after registers are allocated, or answers one of the requests below.
class Expansion<string name, dag match, list<dag> instructions, string reason = "">
    : Rule<name, match, reason> {
  list<dag> Instructions = instructions;
}

// The same for all operands, as further classes of the pseudo itself.
class PseudoInstExpansion<dag result> { list<dag> ResultInsts = [result]; }
class PseudoInstSequence<list<dag> results> { list<dag> ResultInsts = results; }

// The branch that is taken just when another is not. Meanings tell this too.
class OppositeBranch<dag branch, dag opposite> : Rule<"invert-branch", branch, ""> {
  list<dag> Instructions = [opposite];
}

//===-- Requests ----------------------------------------------------------===//
// What the backend asks for by itself, besides COPY. Where no Expansion answers, it looks for an
// instruction whose Meaning does. An Expansion may also be made of these.

class Request<dag results, dag inputs, list<dag> meaning = []> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let Meaning = meaning;
  let isPseudo = 1;
}

def spill : Request<(outs), (ins unknown:$value, unknown:$base, unknown:$offset),
                    [(store $value, (add $base, $offset))]>;
def reload : Request<(outs unknown:$value), (ins unknown:$base, unknown:$offset),
                     [(set $value, (load (add $base, $offset)))]>;
def add_offset : Request<(outs unknown:$to), (ins unknown:$from, unknown:$bytes),
                         [(set $to, (add $from, $bytes))]>;
def add_registers : Request<(outs unknown:$to), (ins unknown:$left, unknown:$right)>;
def load_constant : Request<(outs unknown:$to), (ins unknown:$value)>; // patterns tell this
def push_register : Request<(outs), (ins unknown:$value)>;
def pop_register : Request<(outs unknown:$value), (ins)>;
def jump : Request<(outs), (ins unknown:$target)>;
def far_jump : Request<(outs), (ins unknown:$target)>;
def no_operation : Request<(outs), (ins)>; // for a delay slot

// From the top, a frame holds the variadic arguments that came in registers and the saved registers,
// which are $saved bytes; then the locals and the outgoing arguments, which are $locals bytes.
def prologue : Request<(outs), (ins unknown:$size, unknown:$saved, unknown:$locals)>;
def epilogue : Request<(outs), (ins unknown:$size, unknown:$saved, unknown:$locals)>;

// Their parts. $top is how far the top of the frame is above the stack pointer: before the request,
// or for reset_stack, after it.
def grow_stack : Request<(outs), (ins unknown:$bytes)>;
def shrink_stack : Request<(outs), (ins unknown:$bytes)>;
def save_registers : Request<(outs), (ins unknown:$top)>;
def restore_registers : Request<(outs), (ins unknown:$top)>;
def push_registers : Request<(outs), (ins)>; // grows the stack by $saved
def pop_registers : Request<(outs), (ins)>;
def set_frame_pointer : Request<(outs), (ins unknown:$top)>; // if the function has one
def reset_stack : Request<(outs), (ins unknown:$top)>;

// They mark a call, unless the description has instructions for that.
def call_frame_setup : Request<(outs), (ins unknown:$size, unknown:$pushed),
                               [(callseq_start $size, $pushed)]>;
def call_frame_destroy : Request<(outs), (ins unknown:$size, unknown:$popped),
                                 [(callseq_end $size, $popped)]>;
