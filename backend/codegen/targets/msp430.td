// The 16-bit MSP430 with its EABI, and no hardware multiplier.

include "Target.td"

//===-- Registers ---------------------------------------------------------===//

def subreg_8bit : SubRegIndex<8>;

def SP : Register<"r1">;
def SR : Register<"r2">; // the flags; as the base of an address, it means "no base"
foreach n = 4...15 in {
  def R # n # B : Register<"r" # n>;
  def R # n : Register<"r" # n> {
    let SubRegs = [!cast<Register>("R" # n # "B")];
    let SubRegIndices = [subreg_8bit];
  }
}

// Registers that calls may overwrite come first, since using one costs no save.
def GR16 : RegisterClass<"MSP430", [i16], 16,
    (add (sequence "R%u", 12, 15), (sequence "R%u", 11, 4), SP, SR)>;
// For the address of a tail call, which must outlive the epilogue's restores.
def GR16TC : RegisterClass<"MSP430", [i16], 16, (sequence "R%u", 11, 15)>;
def GR8 : RegisterClass<"MSP430", [i8], 8,
    (add (sequence "R%uB", 12, 15), (sequence "R%uB", 11, 4))>;

//===-- Calling convention ------------------------------------------------===//

def CC_MSP430 : CallingConv<[
  CCIfByVal<CCPassByVal<2, 2>>,
  CCIfType<[i8], CCPromoteToType<i16>>,
  CCIfVarArg<CCAssignToStack<2, 2>>,
  CCAssignToRegBlock<[R12, R13, R14, R15]>,
  CCAssignToStack<2, 2>
]>;

// The 64-bit helpers take their first operand in r8 to r11, and leave r8 to r10 as they were.
def CC_MSP430_Builtin : CallingConv<[CCAssignToReg<[R8, R9, R10, R11, R12, R13, R14, R15]>]>;

def RetCC_MSP430 : CallingConv<[
  CCIfType<[i8], CCAssignToReg<[R12B, R13B, R14B, R15B]>>,
  CCIfType<[i16], CCAssignToReg<[R12, R13, R14, R15]>>
]>;

def CSR_MSP430 : CalleeSavedRegs<(sequence "R%u", 10, 4)>;

//===-- Operation actions -------------------------------------------------===//

def : OperationAction<[shl, sra, srl, selectcc, brcc], [i8, i16], Custom>;
def : OperationAction<[globaladdr, blockaddress, jumptable], [i16], Custom>;
def : OperationAction<[globaltlsaddr], [i16], Expand>; // there is only one thread
def : OperationAction<[addc, adde, subc, sube], [i16], Legal>;
def : OperationAction<[setcc, select, rotl, rotr, ctpop, ctlz, cttz], [i8, i16], Expand>;
def : OperationAction<[brcond], [OtherVT], Expand>;
def : OperationAction<[mul, mulhs, mulhu, sdiv, udiv, srem, urem], [i8], Promote>;
def : OperationAction<[mul, sdiv, udiv, srem, urem], [i16], LibCall>;
def : OperationAction<[mulhs, mulhu], [i16], Expand>;
def : LoadExtAction<[sextloadi8], Expand>;

multiclass Helper<SDNode operation, string name16, string name32, string name64> {
  def _I16 : RuntimeLibcall<operation, i16, "__mspabi_" # name16>;
  def _I32 : RuntimeLibcall<operation, i32, "__mspabi_" # name32>;
  def _I64 : RuntimeLibcall<operation, i64, "__mspabi_" # name64> {
    let ArgumentCC = CC_MSP430_Builtin;
  }
}
defm MUL : Helper<mul, "mpyi", "mpyl", "mpyll">;
defm SDIV : Helper<sdiv, "divi", "divli", "divlli">;
defm UDIV : Helper<udiv, "divu", "divul", "divull">;
defm SREM : Helper<srem, "remi", "remli", "remlli">;
defm UREM : Helper<urem, "remu", "remul", "remull">;

def : RuntimeLibcall<shl, i32, "__mspabi_slll">;
def : RuntimeLibcall<srl, i32, "__mspabi_srll">;
def : RuntimeLibcall<sra, i32, "__mspabi_sral">;
def : RuntimeLibcall<shl, i64, "__ashldi3">;
def : RuntimeLibcall<srl, i64, "__lshrdi3">;
def : RuntimeLibcall<sra, i64, "__ashrdi3">;

// The EABI has its own names for most of libgcc's floating point. Two doubles go as two i64 do.
multiclass FloatHelper<string usual_name, string name, int operands> {
  def _F : RenamedLibcall<!subst("*", "sf", usual_name), "__mspabi_" # !subst("*", "f", name)>;
  def _D : RenamedLibcall<!subst("*", "df", usual_name), "__mspabi_" # !subst("*", "d", name)> {
    let ArgumentCC = !if(!eq(operands, 2), CC_MSP430_Builtin, CC_MSP430);
  }
}
defm : FloatHelper<"__add*3", "add*", 2>;
defm : FloatHelper<"__sub*3", "sub*", 2>;
defm : FloatHelper<"__mul*3", "mpy*", 2>;
defm : FloatHelper<"__div*3", "div*", 2>;
foreach test = ["eq", "ne", "lt", "le", "gt", "ge"] in
  defm : FloatHelper<"__" # test # "*2", "cmp*", 2>;
defm : FloatHelper<"__fix*si", "fix*li", 1>;
defm : FloatHelper<"__fix*di", "fix*lli", 1>;
defm : FloatHelper<"__fixuns*si", "fix*ul", 1>;
defm : FloatHelper<"__fixuns*di", "fix*ull", 1>;
defm : FloatHelper<"__floatsi*", "fltli*", 1>;
defm : FloatHelper<"__floatdi*", "fltlli*", 1>;
defm : FloatHelper<"__floatunsi*", "fltul*", 1>;
defm : FloatHelper<"__floatundi*", "fltull*", 1>;
def : RenamedLibcall<"__extendsfdf2", "__mspabi_cvtfd">;
def : RenamedLibcall<"__truncdfsf2", "__mspabi_cvtdf">;

//===-- The target's own nodes --------------------------------------------===//

def MSP430ret : SDNode<"MSP430ISD::RET_FLAG", SDTNone, [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;
def MSP430call : SDNode<"MSP430ISD::CALL", SDTypeProfile<0, 1>,
                        [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic]>;
def MSP430tail : SDNode<"MSP430ISD::TAIL", SDTypeProfile<0, 1>,
                        [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic]>;
def MSP430reti : SDNode<"MSP430ISD::RETI_FLAG", SDTNone, [SDNPHasChain]>;

def : InterruptHandlers<"msp430_intrcc", MSP430reti, "__interrupt_vector_">;

// Makes a symbol a value.
def MSP430Wrapper : SDNode<"MSP430ISD::Wrapper", SDTIntUnaryOp>;

// Shifts by one bit: left, right with the sign, and right through a cleared carry.
def MSP430rla : SDNode<"MSP430ISD::RLA", SDTIntUnaryOp>;
def MSP430rra : SDNode<"MSP430ISD::RRA", SDTIntUnaryOp>;
def MSP430rrc : SDNode<"MSP430ISD::RRC", SDTIntUnaryOp>;

// Shifts by a variable count. They become loops, which a DAG cannot hold.
def MSP430shl : SDNode<"MSP430ISD::SHL", SDTIntBinOp>;
def MSP430sra : SDNode<"MSP430ISD::SRA", SDTIntBinOp>;
def MSP430srl : SDNode<"MSP430ISD::SRL", SDTIntBinOp>;

// A comparison is glued to the node that reads its flags.
def MSP430cmp : SDNode<"MSP430ISD::CMP", SDTypeProfile<0, 2>, [SDNPOutGlue]>;
def MSP430brcc : SDNode<"MSP430ISD::BR_CC", SDTypeProfile<0, 2>, [SDNPHasChain, SDNPInGlue]>;
def MSP430selectcc : SDNode<"MSP430ISD::SELECT_CC", SDTypeProfile<1, 3>, [SDNPInGlue]>;

//===-- Operands ----------------------------------------------------------===//

def i8imm : Operand<i8> { let Width = 8; }
def i16imm : Operand<i16> { let Width = 16; }
def jmptarget : Operand<OtherVT> { let Width = 11; }
def fartarget : Operand<OtherVT>;

// 0 to 5: eq, ne, hs, lo, ge, l.
def cc : Operand<i8> { let PrintMethod = "printCCOperand"; }

def mem : Operand<i16> {
  let MIOperandInfo = (ops GR16, i16imm);
  let PrintMethod = "printMemOperand";
}

// Only a source has a short form without an offset.
def memsrc : Operand<i16> {
  let MIOperandInfo = (ops GR16, i16imm);
  let PrintMethod = "printSrcMemOperand";
}

// A register, a stack object or nothing, plus a number or a symbol.
def addr : ComplexPattern<i16, 2, "SelectAddr">;

//===-- Instructions ------------------------------------------------------===//

class Inst<dag results, dag inputs, string assembly, int size, list<dag> meaning> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = assembly;
  let Size = size;
  let Meaning = meaning;
}

class Pseudo<dag results, dag inputs, list<dag> pattern, list<dag> meaning = []>
    : Inst<results, inputs, "", 0, meaning> {
  let Pattern = pattern;
  let isPseudo = 1;
}

// Most instructions come for bytes and for words.
class Width<int size, ValueType type, RegisterClass registers, Operand immediate, string suffix> {
  int Bits = size;
  ValueType Type = type;
  RegisterClass Reg = registers;
  Operand Imm = immediate;
  string Suffix = suffix;
}
def Byte : Width<8, i8, GR8, i8imm, ".b">;
def Word : Width<16, i16, GR16, i16imm, "">;

// An instruction that overwrites its first input.
class TwoAddress<Width width, dag inputs, string assembly, int size, dag meaning>
    : Inst<(outs width.Reg:$rd), !con((ins width.Reg:$src), inputs), assembly, size,
           [(set $rd, meaning)]> {
  let Constraints = "$src = $rd";
}

multiclass Arithmetic<Width w, string mnemonic, SDPatternOperator meaning> {
  defvar name = mnemonic # w.Suffix;
  def rr : TwoAddress<w, (ins w.Reg:$rs), name # "\t$rs, $rd", 2, (meaning $src, $rs)>;
  def ri : TwoAddress<w, (ins w.Imm:$imm), name # "\t#$imm, $rd", 4, (meaning $src, $imm)>;
  def rm : TwoAddress<w, (ins memsrc:$from), name # "\t$from, $rd", 4, (meaning $src, (load $from))>;
}

multiclass RegisterPatterns<Width w, SDPatternOperator operation, string name> {
  defvar stem = name # w.Bits;
  def : Pat<(operation w.Reg:$src, w.Reg:$rs), (!cast<Instruction>(stem # "rr") $src, $rs)>;
  def : Pat<(operation w.Reg:$src, imm:$imm), (!cast<Instruction>(stem # "ri") $src, $imm)>;
}

// A load cannot be folded into a node with glue, so those with a carry have only the above.
multiclass ArithmeticPatterns<Width w, SDPatternOperator operation, string name> {
  defvar stem = name # w.Bits;
  defm : RegisterPatterns<w, operation, name>;
  def : Pat<(operation w.Reg:$src, (load addr:$from)),
            (!cast<Instruction>(stem # "rm") $src, $from)>;
}

def andnot : PatFrag<(ops node:$value, node:$mask), (and node:$value, (not node:$mask))>;

foreach w = [Byte, Word] in {
  defvar mov = "mov" # w.Suffix;
  def MOV # w.Bits # rr : Inst<(outs w.Reg:$rd), (ins w.Reg:$rs), mov # "\t$rs, $rd", 2,
                               [(set $rd, $rs)]>;
  def MOV # w.Bits # ri : Inst<(outs w.Reg:$rd), (ins w.Imm:$imm), mov # "\t#$imm, $rd", 4,
                               [(set $rd, $imm)]> {
    let Pattern = [(set w.Reg:$rd, imm:$imm)];
    let isReMaterializable = 1;
  }
  def MOV # w.Bits # rm : Inst<(outs w.Reg:$rd), (ins memsrc:$from), mov # "\t$from, $rd", 4,
                               [(set $rd, (load $from))]> {
    let Pattern = [(set w.Reg:$rd, (load addr:$from))];
  }
  def MOV # w.Bits # mr : Inst<(outs), (ins mem:$to, w.Reg:$rs), mov # "\t$rs, $to", 4,
                               [(store $rs, $to)]> {
    let Pattern = [(store w.Reg:$rs, addr:$to)];
  }
  def MOV # w.Bits # mi : Inst<(outs), (ins mem:$to, w.Imm:$imm), mov # "\t#$imm, $to", 6,
                               [(store $imm, $to)]> {
    let Pattern = [(store (w.Type imm:$imm), addr:$to)];
  }

  defm OR # w.Bits : Arithmetic<w, "bis", or>;
  defm BIC # w.Bits : Arithmetic<w, "bic", andnot>;

  let Defs = [SR] in {
    defm ADD # w.Bits : Arithmetic<w, "add", add>;
    defm SUB # w.Bits : Arithmetic<w, "sub", sub>;
    defm AND # w.Bits : Arithmetic<w, "and", and>;
    defm XOR # w.Bits : Arithmetic<w, "xor", xor>;

    def RRA # w.Bits # r : TwoAddress<w, (ins), "rra" # w.Suffix # "\t$rd", 2, (sra $src, 1)> {
      let Pattern = [(set w.Reg:$rd, (MSP430rra w.Reg:$src))];
    }

    def CMP # w.Bits # rr : Inst<(outs), (ins w.Reg:$rd, w.Reg:$rs),
                                 "cmp" # w.Suffix # "\t$rs, $rd", 2, [(MSP430cmp $rd, $rs)]> {
      let Pattern = [(MSP430cmp w.Reg:$rd, w.Reg:$rs)];
    }
    def CMP # w.Bits # ri : Inst<(outs), (ins w.Reg:$rd, w.Imm:$imm),
                                 "cmp" # w.Suffix # "\t#$imm, $rd", 4, [(MSP430cmp $rd, $imm)]> {
      let Pattern = [(MSP430cmp w.Reg:$rd, imm:$imm)];
    }
  }

  let Defs = [SR], Uses = [SR] in
  def RRC # w.Bits # r : TwoAddress<w, (ins), "rrc" # w.Suffix # "\t$rd", 2,
                                    (fshr (w.Type (zext (carry_bit SR, 0))), $src, 1)>;

  defm : ArithmeticPatterns<w, add, "ADD">;
  defm : ArithmeticPatterns<w, sub, "SUB">;
  defm : ArithmeticPatterns<w, and, "AND">;
  defm : ArithmeticPatterns<w, or, "OR">;
  defm : ArithmeticPatterns<w, xor, "XOR">;
}

let Defs = [SR], Uses = [SR] in {
  defm ADDC16 : Arithmetic<Word, "addc", adde>;
  defm SUBC16 : Arithmetic<Word, "subc", sube>;
  def CLRC : Inst<(outs), (ins), "clrc", 2, [(set SR, (and SR, -2))]>;
}

let Defs = [SR] in
def SEXT16r : TwoAddress<Word, (ins), "sxt\t$rd", 2, (sext_inreg $src, i8)>;
def SWPB16r : TwoAddress<Word, (ins), "swpb\t$rd", 2, (bswap $src)>;

// Writing a byte to a register clears the upper byte.
def ZEXT16r : Inst<(outs GR16:$rd), (ins GR16:$src), "mov.b\t$src, $rd", 2,
                   [(set $rd, (and $src, 255))]>;
def MOVZX16rr8 : Inst<(outs GR16:$rd), (ins GR8:$rs), "mov.b\t$rs, $rd", 2,
                      [(set $rd, (zext $rs))]>;
def MOVZX16rm8 : Inst<(outs GR16:$rd), (ins memsrc:$from), "mov.b\t$from, $rd", 4,
                      [(set $rd, (zextloadi8 $from))]>;

let Defs = [SP], Uses = [SP] in {
  def PUSH16r : Inst<(outs), (ins GR16:$rs), "push\t$rs", 2,
                     [(store $rs, (sub SP, 2)), (set SP, (sub SP, 2))]>;
  def POP16r : Inst<(outs GR16:$rd), (ins), "pop\t$rd", 2,
                    [(set $rd, (load SP)), (set SP, (add SP, 2))]>;
}

let isBranch = 1, isTerminator = 1 in {
  let Uses = [SR] in
  def JCC : Inst<(outs), (ins jmptarget:$target, cc:$cc), "j$cc\t$target", 2,
                 [(MSP430brcc $target, $cc)]>;
  let isBarrier = 1 in {
    def JMP : Inst<(outs), (ins jmptarget:$target), "jmp\t$target", 2, [(br $target)]>;
    def Bi : Inst<(outs), (ins fartarget:$target), "br\t#$target", 4, [(br $target)]>;
    def Br : Inst<(outs), (ins GR16:$address), "br\t$address", 2, [(brind $address)]>;
  }
}

let isCall = 1, Defs = [SR], Uses = [SP] in {
  def CALLi : Inst<(outs), (ins i16imm:$callee), "call\t#$callee", 4, [(MSP430call $callee)]>;
  def CALLr : Inst<(outs), (ins GR16:$callee), "call\t$callee", 2, [(MSP430call $callee)]>;
}

let isReturn = 1, isTerminator = 1, isBarrier = 1 in {
  def RET : Inst<(outs), (ins), "ret", 2, [(MSP430ret)]>;
  def RETI : Inst<(outs), (ins), "reti", 2, [(MSP430reti)]>;
  let isCall = 1, Uses = [SP] in {
    def TAILi : Inst<(outs), (ins i16imm:$callee), "br\t#$callee", 4, [(MSP430tail $callee)]>;
    def TAILr : Inst<(outs), (ins GR16TC:$callee), "br\t$callee", 2, [(MSP430tail $callee)]>;
  }
}

// With one core and no cache, it is enough that the compiler keeps the order.
def MEMBARRIER : Inst<(outs), (ins), ";MEMBARRIER", 0, [(atomic_fence)]>;

//===-- Pseudos -----------------------------------------------------------===//

let Defs = [SP, SR], Uses = [SP] in {
  def ADJCALLSTACKDOWN : Pseudo<(outs), (ins i16imm:$size, i16imm:$pushed),
                                [(callseq_start timm:$size, timm:$pushed)],
                                [(callseq_start $size, $pushed)]>;
  def ADJCALLSTACKUP : Pseudo<(outs), (ins i16imm:$size, i16imm:$popped),
                              [(callseq_end timm:$size, timm:$popped)],
                              [(callseq_end $size, $popped)]>;
}

// The address of a stack object.
let Defs = [SR] in
def ADDframe : Pseudo<(outs GR16:$rd), (ins GR16:$base, i16imm:$offset), [],
                      [(set $rd, (add $base, $offset))]>,
               PseudoInstSequence<[(MOV16rr $rd, $base), (ADD16ri $rd, $rd, $offset)]>;

class ShiftLoop<Width w, SDNode shift>
    : Pseudo<(outs w.Reg:$rd), (ins w.Reg:$src, GR8:$count),
             [(set w.Reg:$rd, (shift w.Reg:$src, GR8:$count))], [(set $rd, (shift $src, $count))]> {
  let usesCustomInserter = 1;
  let Defs = [SR];
}

foreach w = [Byte, Word] in {
  def Shl # w.Bits : ShiftLoop<w, MSP430shl>;
  def Sra # w.Bits : ShiftLoop<w, MSP430sra>;
  def Srl # w.Bits : ShiftLoop<w, MSP430srl>;

  let usesCustomInserter = 1, Uses = [SR] in
  def Select # w.Bits : Pseudo<(outs w.Reg:$rd), (ins w.Reg:$yes, w.Reg:$no, cc:$cc),
                               [(set w.Reg:$rd, (MSP430selectcc w.Reg:$yes, w.Reg:$no, timm:$cc))],
                               [(set $rd, (MSP430selectcc $yes, $no, $cc))]>;

  let Defs = [SR], Constraints = "$src = $rd" in
  def Rrcl # w.Bits
      : Pseudo<(outs w.Reg:$rd), (ins w.Reg:$src), [(set w.Reg:$rd, (MSP430rrc w.Reg:$src))],
               [(set $rd, (srl $src, 1))]>,
        PseudoInstSequence<[(CLRC), (!cast<Instruction>("RRC" # w.Bits # "r") $rd, $src)]>;
}

//===-- Patterns ----------------------------------------------------------===//

def : Pat<(MSP430rla GR8:$src), (ADD8rr $src, $src)>;
def : Pat<(MSP430rla GR16:$src), (ADD16rr $src, $src)>;
def : Pat<(andnot GR8:$src, GR8:$rs), (BIC8rr $src, $rs)>;
def : Pat<(andnot GR16:$src, GR16:$rs), (BIC16rr $src, $rs)>;
def : Pat<(bswap GR16:$src), (SWPB16r $src)>;

defm : RegisterPatterns<Word, addc, "ADD">;
defm : RegisterPatterns<Word, adde, "ADDC">;
defm : RegisterPatterns<Word, subc, "SUB">;
defm : RegisterPatterns<Word, sube, "SUBC">;

def : Pat<(i8 (trunc GR16:$src)), (EXTRACT_SUBREG $src, subreg_8bit)>;
def : Pat<(i16 (anyext GR8:$src)), (INSERT_SUBREG (IMPLICIT_DEF), $src, subreg_8bit)>;
def : Pat<(sext GR8:$src), (SEXT16r (INSERT_SUBREG (IMPLICIT_DEF), $src, subreg_8bit))>;
def : Pat<(zext GR8:$src), (MOVZX16rr8 $src)>;
def : Pat<(sext_inreg GR16:$src, i8), (SEXT16r $src)>;
def : Pat<(and GR16:$src, 255), (ZEXT16r $src)>;

// Seven shifts of an extended byte leave only its sign, which is all of the upper byte already.
def rra2 : PatFrag<(ops node:$value), (MSP430rra (MSP430rra node:$value))>;
def : Pat<(MSP430rra (rra2 (rra2 (rra2 (sext_inreg GR16:$src, i8))))),
          (SEXT16r (SWPB16r (SEXT16r $src)))>;

def : Pat<(zextloadi8 addr:$from), (MOVZX16rm8 $from)>;
def : Pat<(extloadi8 addr:$from), (MOVZX16rm8 $from)>;
def : Pat<(truncstorei8 GR16:$rs, addr:$to), (MOV8mr $to, (EXTRACT_SUBREG $rs, subreg_8bit))>;

foreach symbol = [tglobaladdr, tblockaddress, tjumptable] in
  def : Pat<(MSP430Wrapper symbol:$symbol), (MOV16ri $symbol)>;
def : Pat<(add GR16:$src, (MSP430Wrapper tglobaladdr:$symbol)), (ADD16ri $src, $symbol)>;
def : Pat<(store (MSP430Wrapper tglobaladdr:$symbol), addr:$to), (MOV16mi $to, $symbol)>;
def : Pat<(frameindex:$slot), (ADDframe $slot, 0)>;
def : Pat<(add frameindex:$slot, imm:$offset), (ADDframe $slot, $offset)>;

def : Pat<(br bb:$target), (JMP $target)>;
def : Pat<(MSP430brcc bb:$target, timm:$cc), (JCC $target, $cc)>;
def : Pat<(MSP430call tglobaladdr:$callee), (CALLi $callee)>;
def : Pat<(MSP430call texternalsym:$callee), (CALLi $callee)>;
def : Pat<(MSP430call GR16:$callee), (CALLr $callee)>;
def : Pat<(MSP430tail tglobaladdr:$callee), (TAILi $callee)>;
def : Pat<(MSP430tail GR16:$callee), (TAILr $callee)>;
def : Pat<(brind GR16:$address), (Br $address)>;
def : Pat<(MSP430ret), (RET)>;
def : Pat<(MSP430reti), (RETI)>;
def : Pat<(atomic_fence timm, timm), (MEMBARRIER)>;
def : OperationAction<[trap], [OtherVT], Expand>;

//===-- Aliases -----------------------------------------------------------===//

foreach w = [Byte, Word] in {
  defvar n = w.Bits;
  def : InstAlias<"clr" # w.Suffix # "\t$rd", (!cast<Instruction>("MOV" # n # "ri") $rd, 0)>;
  def : InstAlias<"inc" # w.Suffix # "\t$rd", (!cast<Instruction>("ADD" # n # "ri") $rd, $rd, 1)>;
  def : InstAlias<"inv" # w.Suffix # "\t$rd", (!cast<Instruction>("XOR" # n # "ri") $rd, $rd, -1)>;
  def : InstAlias<"tst" # w.Suffix # "\t$rd", (!cast<Instruction>("CMP" # n # "ri") $rd, 0)>;
  def : InstAlias<"rla" # w.Suffix # "\t$rd", (!cast<Instruction>("ADD" # n # "rr") $rd, $rd, $rd)>;
}

include "MSP430Rules.td"

//===-- The target --------------------------------------------------------===//

def : Target {
  let Name = "msp430";
  let Triple = "msp430";
  let DataLayout = "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16";
  let BooleanType = i8;
  let ShiftAmountType = i8;
  let StackPointer = SP;
  let ReservedRegs = [SP, SR];
  let ArgumentCC = CC_MSP430;
  let ReturnCC = RetCC_MSP430;
  let CalleeSaved = CSR_MSP430;
  let ReturnsStructPointer = 1;
  let CallNode = MSP430call;
  let TailCallNode = MSP430tail;
  let AvoidsTailCalls = 1;
  let ReturnNode = MSP430ret;
  let CallFrameSetup = ADJCALLSTACKDOWN;
  let CallFrameDestroy = ADJCALLSTACKUP;
  let MinimumJumpTableEntries = 4;
  let CommentString = ";";
  let FunctionAlignment = 2;
}
