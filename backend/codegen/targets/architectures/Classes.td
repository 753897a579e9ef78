// What an entry of Architectures.td is made of.

include "Target.td"

// One of a target's own nodes, by its name after the namespace. `Meaning` is as for an SDNode.
// With -1 for the operands, their number may vary. Where LLVM's versions differ in that number, a
// node is listed once for each. On vectors, a meaning holds for each lane.
//
// Flags are a number, whether they travel as a value or as glue. Glue that carries them in counts
// as the last operand, and glue that carries them out as the last result.
class Node<string name, int operands, dag meaning> {
  string Name = name;
  int NumOperands = operands;
  dag Meaning = meaning;
}

// Target flags that ask for the low bits of an address, or for the rounded bits above them.
class AddressPart<int flags, int width, bit high> {
  int Flags = flags;
  int Bits = width;
  bit IsHigh = high;
}

// Registers are named as dumps print them, and # stands for any number. A tuple such as d0_d1 is
// known by its members.

// Whole registers that can take each other's values, and how the names of their classes begin.
class Bank<string name, list<string> registers, list<string> classes> {
  string Name = name;
  list<string> Registers = registers;
  list<string> Classes = classes;
}

// A name that means some of a whole register, with a bit for each piece that it covers. A name that
// spans several whole registers is listed once for each.
class Part<string name, string whole, int lanes = -1> {
  string Name = name;
  string Whole = whole;
  int Lanes = lanes;
}

// Each of `pieces` starts the names of sub-register indices that go on with a number, and that do
// not overlap if their numbers differ: "qsub" for qsub0 and qsub1.
class RegisterFile<list<Bank> banks, list<Part> parts, list<string> constants = [],
                   list<string> pieces = []> {
  list<Bank> Banks = banks;
  list<Part> Parts = parts;
  list<string> Constants = constants;
  list<string> Pieces = pieces;
}

// Triples are listed by their first part or by -march's name, where * stands for any text. The
// first entry that fits is taken, and within it a big-endian name.
class Architecture<string namespace, list<string> little, list<string> big = []> {
  string Namespace = namespace;
  list<string> LittleEndian = little;
  list<string> BigEndian = big;

  RegisterFile Registers = ?;
  string StackPointer = ?;
  string AbsoluteBase = ?;

  // Its lowering shifts by counts that are too large, because the machine ignores their high bits.
  bit MasksShiftCounts = 0;
  // The same, because the machine then shifts all bits out.
  bit SaturatesShiftCounts = 0;

  list<Node> Nodes = [];
  list<AddressPart> Relocations = [];
}

def call : MeaningOperator;
def tail_call : MeaningOperator;

// (pick n, x, y, ...) is the operand at position n of those that follow, and is not known if there
// is none. (target_flags) are those of the symbol among a node's operands.
def pick : MeaningOperator;
def target_flags : MeaningOperator;

// A value that is known only if the symbol has just these target flags.
def if_flagged : PatFrag<(ops node:$flags, node:$value), (pick (xor (target_flags), $flags), $value)>;
