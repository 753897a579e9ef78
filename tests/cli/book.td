// A fragment of a target, spelled as it would be for LLVM.
let Namespace = "Book" in {
  foreach n = 0-3 in def R#n : Register<"r"#n>, DwarfRegNum<[n]> { let HWEncoding = n; }
}
def GPR : RegisterClass<"Book", [i32], 32, (add (sequence "R%u", 0, 3))>;

def SDT_BookWrap : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisPtrTy<0>]>;
def BookWrap : SDNode<"BookISD::Wrap", SDT_BookWrap>;

def short : PatLeaf<(imm), [{ return isInt<16>(N->getSExtValue()); }]>;
def addr : ComplexPattern<iPTR, 2, "SelectAddr", [frameindex], [SDNPWantParent]>;
def mem : Operand<i32> { let MIOperandInfo = (ops GPR, i32imm); let EncoderMethod = "encodeMem"; }

class Format<bits<8> opcode, dag outs, dag ins, string assembly, list<dag> pattern> : Instruction {
  field bits<32> Inst;
  let Inst{31-24} = opcode;
  let Namespace = "Book";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = assembly;
  let Pattern = pattern;
  let Itinerary = NoItinerary;
}
let isCommutable = 1, hasSideEffects = 0 in
def ADD : Format<1, (outs GPR:$d), (ins GPR:$a, GPR:$b), "add $d, $a, $b", [(set GPR:$d, (add GPR:$a, GPR:$b))]>;
def ADDI : Format<2, (outs GPR:$d), (ins GPR:$a, i32imm:$n), "add $d, $a, $$$n", [(set GPR:$d, (add GPR:$a, short:$n))]>;
let mayLoad = 1 in
def LD : Format<3, (outs GPR:$d), (ins mem:$at), "ld $d, $at", [(set GPR:$d, (load addr:$at))]>;

def CC_Common : CallingConv<[CCIfType<[i32], CCAssignToReg<[R0, R1]>>, CCAssignToStack<4, 4>]>;
def CC_Book : CallingConv<[
  CCIfType<[i8, i16], CCPromoteToType<i32>>,
  CCIf<"ArgFlags.isSplit()", CCCustom<"CC_Book_Split">>,
  CCDelegateTo<CC_Common>
]>;

def BookInstrInfo : InstrInfo;
def : ProcessorModel<"generic", NoSchedModel, []>;
def Book : Target { let InstructionSet = BookInstrInfo; }
