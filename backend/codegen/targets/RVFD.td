//===-- Floats in registers: F and D --------------------------------------===//
#library

class FloatRegisters<string name> {
  list<Register> Arguments = !foreach(n, !range(10, 18), !cast<Register>(!subst("%u", !cast<string>(n), name)));
  dag Saved = (add (sequence name, 8, 9), (sequence name, 18, 27));
  dag All = (add (sequence name, 10, 17), (sequence name, 0, 7), (sequence name, 28, 31), Saved);
}
def SingleRegs : FloatRegisters<"F%u_F">;
def DoubleRegs : FloatRegisters<"F%u_D">;

let Predicates = [HasStdExtF] in def FPR32 : RegisterClass<"RISCV", [f32], 32, SingleRegs.All>;
let Predicates = [HasStdExtD] in def FPR64 : RegisterClass<"RISCV", [f64], 64, DoubleRegs.All>;

def : AlsoCalleeSaved<SingleRegs.Saved>, Requires<PassesSingles>;
def : AlsoCalleeSaved<DoubleRegs.Saved>, Requires<PassesDoubles>;

// A float that finds no register here travels as an integer, and so does each one of a `...`.
class FloatsIn<list<int> positions> : CallingConv<[
  CCIfHolds<PassesSingles, CCIfType<[f16, bf16, f32], CCAssignToReg<SingleRegs.Arguments[positions]>>>,
  CCIfHolds<PassesDoubles, CCIfType<[f16, bf16, f32], CCAssignToReg<SingleRegs.Arguments[positions]>>>,
  CCIfHolds<PassesDoubles, CCIfType<[f64], CCAssignToReg<DoubleRegs.Arguments[positions]>>>
]>;
def CC_RISCV : CallingConv<[
  CCIf<"!ArgFlags.isVarArg()", CCDelegateTo<FloatsIn<!range(8)>>>,
  CCDelegateTo<!cast<CallingConv>(!strconcat("CC_RV", XLenName))>
]>;
def RetCC_RISCV : CallingConv<[
  CCDelegateTo<FloatsIn<[0, 1]>>,
  CCDelegateTo<!cast<CallingConv>(!strconcat("RetCC_RV", XLenName))>
]> {
  let MaxParts = 2;
}

// An instruction that is selected for just what it means.
class FloatInst<RegisterClass result, dag inputs, string assembly, dag meaning>
    : RVInst<(outs result:$rd), inputs, assembly, [(set $rd, meaning)]> {
  let Pattern = [(set result:$rd, meaning)];
}
class FloatUnary<RegisterClass to, RegisterClass from, string mnemonic, SDNode node, string mode = "">
    : FloatInst<to, (ins from:$rs1), mnemonic # "\t$rd, $rs1" # mode, (node from:$rs1)>;
class FloatBinary<RegisterClass to, RegisterClass from, string mnemonic, SDPatternOperator node>
    : FloatInst<to, (ins from:$rs1, from:$rs2), mnemonic # "\t$rd, $rs1, $rs2", (node from:$rs1, from:$rs2)>;

class Format<RegisterClass registers, string letter, string size, Predicate extension> {
  RegisterClass Reg = registers;
  ValueType Type = registers.RegTypes[0];
  string Letter = letter; // at the end of a mnemonic
  string Size = size;     // the same for a load or a store
  Predicate Extension = extension;
  ImmLeaf Zero = ImmLeaf<Type, [{ return Imm == 0; }], ?, fpimm>;
}
def Single : Format<FPR32, "s", "w", HasStdExtF>;
def Double : Format<FPR64, "d", "d", HasStdExtD>;

class OfFormat<string stem, Format format> {
  Instruction It = !cast<Instruction>(stem # "_" # !toupper(format.Letter));
}

// An integer that is converted fills a register.
defvar Whole = !if(IsRV64, "l", "w");

foreach f = [Single, Double] in let Predicates = [f.Extension] in {
  defvar FPR = f.Reg;
  defvar s = f.Letter;
  defvar S = !toupper(s);

  def FL # !toupper(f.Size) : RVInst<(outs FPR:$rd), (ins GPR:$rs1, simm12:$imm),
      "fl" # f.Size # "\t$rd, ${imm}($rs1)", [(set $rd, (load (add $rs1, $imm)))]> {
    let Pattern = [(set FPR:$rd, (load (AddrRegImm GPR:$rs1, simm12:$imm)))];
  }
  def FS # !toupper(f.Size) : RVInst<(outs), (ins FPR:$rs2, GPR:$rs1, simm12:$imm),
      "fs" # f.Size # "\t$rs2, ${imm}($rs1)", [(store $rs2, (add $rs1, $imm))]> {
    let Pattern = [(store FPR:$rs2, (AddrRegImm GPR:$rs1, simm12:$imm))];
  }

  def FADD_ # S : FloatBinary<FPR, FPR, "fadd." # s, fadd>;
  def FSUB_ # S : FloatBinary<FPR, FPR, "fsub." # s, fsub>;
  def FMUL_ # S : FloatBinary<FPR, FPR, "fmul." # s, fmul>;
  def FDIV_ # S : FloatBinary<FPR, FPR, "fdiv." # s, fdiv>;
  def FSGNJ_ # S : FloatBinary<FPR, FPR, "fsgnj." # s, fcopysign>;
  def FSQRT_ # S : FloatUnary<FPR, FPR, "fsqrt." # s, fsqrt>;
  def FNEG_ # S : FloatUnary<FPR, FPR, "fneg." # s, fneg>;
  def FABS_ # S : FloatUnary<FPR, FPR, "fabs." # s, fabs>;
  def FMADD_ # S : FloatInst<FPR, (ins FPR:$rs1, FPR:$rs2, FPR:$rs3), "fmadd." # s # "\t$rd, $rs1, $rs2, $rs3",
                             (fma FPR:$rs1, FPR:$rs2, FPR:$rs3)>;
  def : OperationAction<[fsqrt, fma], [f.Type], Legal>;
  def : InstAlias<"fmv." # s # "\t$rd, $rs", (OfFormat<"FSGNJ", f>.It $rd, $rs, $rs)>;

  def FCVT_X_ # S : FloatUnary<GPR, FPR, !strconcat("fcvt.", Whole) # "." # s, fp_to_sint, ", rtz">;
  def FCVT_XU_ # S : FloatUnary<GPR, FPR, !strconcat("fcvt.", Whole) # "u." # s, fp_to_uint, ", rtz">;
  def FCVT_ # S # _X : FloatUnary<FPR, GPR, !strconcat("fcvt.", s, ".", Whole), sint_to_fp>;
  def FCVT_ # S # _XU : FloatUnary<FPR, GPR, !strconcat("fcvt.", s, ".", Whole) # "u", uint_to_fp>;
  // Any other constant is loaded from memory.
  def : Pat<(f.Zero), (!cast<Instruction>("FCVT_" # S # "_X") ZeroReg)>;

  // These three fail for a NaN, so their opposites hold for one.
  def FEQ_ # S : FloatBinary<GPR, FPR, "feq." # s, setoeq>;
  def FLT_ # S : FloatBinary<GPR, FPR, "flt." # s, setolt>;
  def FLE_ # S : FloatBinary<GPR, FPR, "fle." # s, setole>;
  defvar FEQ = OfFormat<"FEQ", f>.It;
  defvar FLT = OfFormat<"FLT", f>.It;
  defvar FLE = OfFormat<"FLE", f>.It;
  defvar differs = (OR (FLT $a, $b), (FLT $b, $a));
  defvar is_ordered = (AND (FEQ $a, $a), (FEQ $b, $b));
  def : Pat<(setogt FPR:$a, FPR:$b), (FLT $b, $a)>;
  def : Pat<(setoge FPR:$a, FPR:$b), (FLE $b, $a)>;
  def : Pat<(setone FPR:$a, FPR:$b), differs>;
  def : Pat<(seto FPR:$a, FPR:$b), is_ordered>;
  def : Pat<(setune FPR:$a, FPR:$b), (XORI (FEQ $a, $b), 1)>;
  def : Pat<(setuge FPR:$a, FPR:$b), (XORI (FLT $a, $b), 1)>;
  def : Pat<(setugt FPR:$a, FPR:$b), (XORI (FLE $a, $b), 1)>;
  def : Pat<(setule FPR:$a, FPR:$b), (XORI (FLT $b, $a), 1)>;
  def : Pat<(setult FPR:$a, FPR:$b), (XORI (FLE $b, $a), 1)>;
  def : Pat<(setueq FPR:$a, FPR:$b), (XORI differs, 1)>;
  def : Pat<(setuo FPR:$a, FPR:$b), (XORI is_ordered, 1)>;

  def : OperationAction<[selectcc, brcc], [f.Type], Expand>;
  def : OperationAction<[select], [f.Type], Custom>;
  let usesCustomInserter = 1 in
  def Select_ # FPR # _Using_CC_GPR
      : Pseudo<(outs FPR:$rd), (ins GPR:$left, GPR:$right, i32imm:$cc, FPR:$yes, FPR:$no),
               [(set FPR:$rd, (riscv_selectcc GPR:$left, GPR:$right, timm:$cc, FPR:$yes, FPR:$no))]>;
  foreach n = 0...5 in def : InsertSelect<!cast<Instruction>("Select_" # FPR # "_Using_CC_GPR"), n>;
}

let Predicates = [HasStdExtD] in {
  def FCVT_S_D : FloatUnary<FPR32, FPR64, "fcvt.s.d", fpround>;
  def FCVT_D_S : FloatUnary<FPR64, FPR32, "fcvt.d.s", fpextend>;
}

// Bits move between the two kinds of registers if they fit one. Others go by way of the stack.
if IsRV64 then {
  let Predicates = [HasStdExtD] in {
    def FMV_X_D : FloatUnary<GPR, FPR64, "fmv.x.d", bitconvert>;
    def FMV_D_X : FloatUnary<FPR64, GPR, "fmv.d.x", bitconvert>;
  }

  // i32 is not a legal type, so a node stands for the conversion and the change of width at once.
  def riscv_fmv_w_x : SDNode<ISD # "FMV_W_X_RV64", SDTUnaryOp> { let Meaning = (trunc $a); }
  def riscv_fmv_x_w : SDNode<ISD # "FMV_X_SIGNEXTW_RV64", SDTUnaryOp> { let Meaning = (sext $a); }
  let Predicates = [HasStdExtF] in {
    def FMV_X_W : FloatUnary<GPR, FPR32, "fmv.x.w", riscv_fmv_x_w>;
    def FMV_W_X : FloatUnary<FPR32, GPR, "fmv.w.x", riscv_fmv_w_x>;
    def : OperationAction<[bitconvert], [f32], Custom>;
  }
  let Reason = "the move takes the low half of a 64-bit register" in {
    def : Lower<"lower-bitcast", (f32 (bitconvert i32:$x)), (riscv_fmv_w_x (i64 (anyext $x)))>;
    def : Lower<"lower-bitcast", (i32 (bitconvert f32:$x)), (trunc (i64 (riscv_fmv_x_w $x)))>;
  }
} else {
  let Predicates = [HasStdExtF] in {
    def FMV_X_W : FloatUnary<GPR, FPR32, "fmv.x.w", bitconvert>;
    def FMV_W_X : FloatUnary<FPR32, GPR, "fmv.w.x", bitconvert>;
  }
}
