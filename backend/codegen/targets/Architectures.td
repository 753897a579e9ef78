// What is true of LLVM's architectures, as far as running their DAGs needs it. A run of llc takes
// the entry for its triple, and a description the one whose hooks it borrows. Whatever is not
// stated here is unknown, and a block that depends on it is not checked.

include "Target.td"

// One of a target's own nodes, by its name after the namespace. `Meaning` is as for an SDNode.
// With -1 for the operands, their number may vary.
class Node<string name, int operands, dag meaning, string record = ""> {
  string Name = name;
  int NumOperands = operands;
  dag Meaning = meaning;

  // The def by which hooks find this node in a description, whatever opcode that gives it.
  string Record = record;
}

// Target flags that ask for the low bits of an address, or for the rounded bits above them.
class AddressPart<int flags, int width, bit high> {
  int Flags = flags;
  int Bits = width;
  bit IsHigh = high;
}

// Triples are listed by their first part or by -march's name, where * stands for any text. The
// first entry that fits is taken, and within it a big-endian name.
class Architecture<string namespace, list<string> little, list<string> big = []> {
  string Namespace = namespace;
  list<string> LittleEndian = little;
  list<string> BigEndian = big;

  // Registers are named as dumps print them.
  string StackPointer = ?;
  string AbsoluteBase = ?;

  // Its lowering shifts by counts that are too large, because the machine ignores their high bits.
  bit MasksShiftCounts = 0;

  list<Node> Nodes = [];
  list<AddressPart> Relocations = [];

  // In a description, the low part of an address is as wide as this instruction's immediate.
  string LowPartInstruction = ?;
}

def call : MeaningOperator;
def tail_call : MeaningOperator;
def low_part_width : MeaningOperator;

//===-- RISC-V ------------------------------------------------------------===//

def riscv_holds : PatFrag<(ops node:$a, node:$b, node:$cc),
    (setcc $a, $b, (numbered_condition $cc, SETEQ, SETNE, SETLT, SETGE, SETULT, SETUGE))>;

def word : PatFrag<(ops node:$value), (i32 (trunc $value))>;
class WordShift<SDNode shift> { dag Code = (sext (shift (word $a), (and $b, 31))); }
class WordDivision<SDNode division> { dag Code = (sext (division (word $a), (word $b))); }

def : Architecture<"RISCVISD", ["riscv32", "riscv64", "myriscvx*"]> {
  let StackPointer = "x2";
  let LowPartInstruction = "ADDI";
  let Relocations = [AddressPart<3, 12, 0>, AddressPart<4, 12, 1>,
                     AddressPart<8, 12, 0>, AddressPart<9, 12, 1>];
  let Nodes = [
    Node<"CALL", -1, (call $a)>,
    Node<"TAIL", -1, (tail_call $a)>,
    Node<"BR_CC", 4, (brcond (riscv_holds $a, $b, $c), $d)>,
    Node<"SELECT_CC", 5, (select (riscv_holds $a, $b, $c), $d, $e), "riscv_selectcc">,
    Node<"HI", 1, (shl $a, (low_part_width)), "riscv_hi">,
    Node<"ADD_LO", 2, (add $a, $b), "riscv_add_lo">,
    Node<"ADD_TPREL", 2, (add $a, (thread_pointer)), "riscv_add_tprel">,
    Node<"LA_TLS_IE", 1, (sub $a, (thread_pointer)), "riscv_la_tls_ie">,
    Node<"MULHSU", 2, (sub (mulhu $a, $b), (select (setlt $a, 0), $b, 0))>,
    Node<"SLLW", 2, WordShift<shl>.Code, "riscv_sllw">,
    Node<"SRAW", 2, WordShift<sra>.Code, "riscv_sraw">,
    Node<"SRLW", 2, WordShift<srl>.Code, "riscv_srlw">,
    Node<"ROLW", 2, WordShift<rotl>.Code>,
    Node<"RORW", 2, WordShift<rotr>.Code>,
    Node<"DIVW", 2, WordDivision<sdiv>.Code, "riscv_divw">,
    Node<"DIVUW", 2, WordDivision<udiv>.Code, "riscv_divuw">,
    Node<"REMUW", 2, WordDivision<urem>.Code, "riscv_remuw">,
    Node<"CLZW", 1, (sext (ctlz (word $a)))>,
    Node<"CTZW", 1, (sext (cttz (word $a)))>
  ];
}

//===-- MSP430 ------------------------------------------------------------===//

def msp430_holds : PatFrag<(ops node:$cc),
    (test_flags (numbered_condition $cc, SETEQ, SETNE, SETUGE, SETULT, SETGE, SETLT))>;

def : Architecture<"MSP430ISD", ["msp430"]> {
  let StackPointer = "sp";
  let AbsoluteBase = "sr";
  let Nodes = [
    Node<"CALL", -1, (call $a)>,
    Node<"Wrapper", 1, (add $a, 0), "MSP430Wrapper">,
    Node<"CMP", 2, (set_flags $a, $b), "MSP430cmp">,
    Node<"BR_CC", 2, (brcond (msp430_holds $b), $a), "MSP430brcc">,
    Node<"SELECT_CC", 3, (select (msp430_holds $c), $a, $b), "MSP430selectcc">,
    Node<"RLA", 1, (shl $a, 1), "MSP430rla">,
    Node<"RRA", 1, (sra $a, 1), "MSP430rra">,
    Node<"RRCL", 1, (srl $a, 1), "MSP430rrc">,
    Node<"SHL", 2, (shl $a, $b), "MSP430shl">,
    Node<"SRA", 2, (sra $a, $b), "MSP430sra">,
    Node<"SRL", 2, (srl $a, $b), "MSP430srl">,
    Node<"ADDframe", 2, (add $a, $b), "ADDframe">
  ];
}

//===-- The others --------------------------------------------------------===//

let StackPointer = "rsp" in
def : Architecture<"X86ISD", ["x86_64*", "x86-64", "amd64"]>;
let StackPointer = "esp" in
def : Architecture<"X86ISD", ["i*86", "x86"]>;

let StackPointer = "sp" in {
  def : Architecture<"AArch64ISD", ["aarch64*", "arm64*"], ["aarch64_be"]>;
  def : Architecture<"ARMISD", ["arm*", "thumb*"], ["armeb*", "thumbeb*", "arm*eb", "thumb*eb"]>;
  def : Architecture<"AVRISD", ["avr"]>;
  def : Architecture<"M68kISD", [], ["m68k"]>;
  def : Architecture<"XCoreISD", ["xcore"]>;
}

// These are two entries, as only the end of a name tells the order.
let StackPointer = "sp", MasksShiftCounts = 1 in {
  def : Architecture<"MipsISD", ["mips*el"]>;
  def : Architecture<"MipsISD", [], ["mips*"]>;
}

def : Architecture<"PPCISD", ["powerpc*le", "ppc*le"]>;
def : Architecture<"PPCISD", [], ["powerpc*", "ppc*"]>;

def : Architecture<"AMDGPUISD", ["amdgcn", "r600"]>;
def : Architecture<"BPFISD", ["bpfel"], ["bpfeb"]>;
def : Architecture<"HexagonISD", ["hexagon"]>;
def : Architecture<"LanaiISD", [], ["lanai"]>;
def : Architecture<"LoongArchISD", ["loongarch*"]>;
def : Architecture<"NVPTXISD", ["nvptx*"]>;
def : Architecture<"SPISD", ["sparcel"], ["sparc", "sparcv9", "sparc64"]>;
def : Architecture<"SystemZISD", [], ["s390x", "systemz"]>;
def : Architecture<"VEISD", ["ve"]>;
def : Architecture<"WebAssemblyISD", ["wasm*"]>;
def : Architecture<"XtensaISD", ["xtensa"]>;
