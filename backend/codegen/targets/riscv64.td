// RISC-V with 64-bit registers, the M, F and D extensions and the lp64 ABIs.

include "Target.td"

defvar GPRType = i64;

include "RISCV.td"

//===-- Memory ------------------------------------------------------------===//

def LWU : Load<"lwu", zextloadi32>;
def LD : Load<"ld", load>;
def SD : Store<"sd", store>;

def : PatLoad<sextloadi32, LW>;
def : PatLoad<extloadi32, LW>;
def : PatLoad<zextloadi32, LWU>;
def : PatLoad<load, LD>;
def : PatStore<truncstorei32, SW>;
def : PatStore<store, SD>;

//===-- Arithmetic on words -----------------------------------------------===//
// i32 is not a legal type. A W instruction works on the low 32 bits, and copies its result's sign.

def sext_word : PatFrag<(ops node:$value), (sext_inreg node:$value, i32)>;
def zext_word : PatFrag<(ops node:$value), (and node:$value, 0xffffffff)>;

class ALUW_rr<string mnemonic, dag meaning> : ALU_rr<mnemonic, (sext_word meaning)>;
class ALUW_ri<string mnemonic, Operand immediate, dag meaning>
    : ALU_ri<mnemonic, immediate, add> {
  let Meaning = [(set $rd, (sext_word meaning))];
}

def ADDW : ALUW_rr<"addw", (add $rs1, $rs2)>;
def SUBW : ALUW_rr<"subw", (sub $rs1, $rs2)>;
def SLLW : ALUW_rr<"sllw", (shl $rs1, (and $rs2, 31))>;
def SRLW : ALUW_rr<"srlw", (srl (zext_word $rs1), (and $rs2, 31))>;
def SRAW : ALUW_rr<"sraw", (sra (sext_word $rs1), (and $rs2, 31))>;
def ADDIW : ALUW_ri<"addiw", simm12, (add $rs1, $imm)>;
def SLLIW : ALUW_ri<"slliw", uimm5, (shl $rs1, $imm)>;
def SRLIW : ALUW_ri<"srliw", uimm5, (srl (zext_word $rs1), $imm)>;
def SRAIW : ALUW_ri<"sraiw", uimm5, (sra (sext_word $rs1), $imm)>;

let Predicates = [HasStdExtM] in {
  def MULW : ALUW_rr<"mulw", (mul $rs1, $rs2)>;
  def DIVW : ALUW_rr<"divw", (sdiv (sext_word $rs1), (sext_word $rs2))>;
  def DIVUW : ALUW_rr<"divuw", (udiv (zext_word $rs1), (zext_word $rs2))>;
  def REMW : ALUW_rr<"remw", (srem (sext_word $rs1), (sext_word $rs2))>;
  def REMUW : ALUW_rr<"remuw", (urem (zext_word $rs1), (zext_word $rs2))>;
}

// Once promoted, these would no longer show that they read only 32 bits, so rules rename them.
def : OperationAction<[shl, srl, sra], [i32], Custom>;
let Predicates = [HasStdExtM] in
def : OperationAction<[sdiv, udiv, urem], [i32], Custom>;

foreach name = ["SLLW", "SRLW", "SRAW", "DIVW", "DIVUW", "REMUW"] in {
  def "riscv_" # !tolower(name) : SDNode<ISD # name, SDTIntBinOp>;
  def : PatGprGpr<!cast<SDNode>("riscv_" # !tolower(name)), !cast<Instruction>(name)>;
}

def keeps_five_bits : ImmLeaf<i64, [{ return (Imm & 31) == 31; }]>;
class PatMaskedWordShift<SDNode operation, Instruction instruction>
    : Pat<(operation GPR:$rs1, (and GPR:$rs2, keeps_five_bits)), (instruction GPR:$rs1, GPR:$rs2)>;
def : PatMaskedWordShift<riscv_sllw, SLLW>;
def : PatMaskedWordShift<riscv_srlw, SRLW>;
def : PatMaskedWordShift<riscv_sraw, SRAW>;

def : Pat<(sext_word GPR:$rs1), (ADDIW GPR:$rs1, 0)>;
def : Pat<(sext_word (add GPR:$rs1, GPR:$rs2)), (ADDW GPR:$rs1, GPR:$rs2)>;
def : Pat<(sext_word (add GPR:$rs1, simm12:$imm)), (ADDIW GPR:$rs1, simm12:$imm)>;
def : Pat<(sext_word (sub GPR:$rs1, GPR:$rs2)), (SUBW GPR:$rs1, GPR:$rs2)>;
def : Pat<(sext_word (mul GPR:$rs1, GPR:$rs2)), (MULW GPR:$rs1, GPR:$rs2)>;
def : Pat<(sext_word (shl GPR:$rs1, uimm5:$imm)), (SLLIW GPR:$rs1, uimm5:$imm)>;
def : Pat<(sra (sext_word GPR:$rs1), uimm5:$imm), (SRAIW GPR:$rs1, uimm5:$imm)>;
def : Pat<(srem (sext_word GPR:$rs1), (sext_word GPR:$rs2)), (REMW GPR:$rs1, GPR:$rs2)>;

// Any shift at all clears the bit that would be copied.
def uimm5_nonzero : ImmLeaf<i64, [{ return isUInt<5>(Imm) && Imm != 0; }]>;
def : Pat<(srl (zext_word GPR:$rs1), uimm5_nonzero:$imm), (SRLIW GPR:$rs1, uimm5_nonzero:$imm)>;

def : InstAlias<"sext.w\t$rd, $rs", (ADDIW GPR:$rd, GPR:$rs, 0)>;
def : InstAlias<"negw\t$rd, $rs", (SUBW GPR:$rd, ZeroReg, GPR:$rs)>;

//===-- Constants ---------------------------------------------------------===//

def simm32 : ImmLeaf<i64, [{ return isInt<32>(Imm); }]>;
def simm12_shifted : ImmLeaf<i64, [{ return isInt<12>(Imm >> Log2_64(Imm & -Imm)); }]>;
def simm32_shifted : ImmLeaf<i64, [{ return isInt<32>(Imm >> Log2_64(Imm & -Imm)); }]>;
def low_ones : ImmLeaf<i64, [{ return (Imm & (Imm + 1)) == 0; }]>;

def TrailingZeros : SDNodeXForm<imm, [{ return Log2_64(Imm & -Imm); }]>;
def Unshifted : SDNodeXForm<imm, [{ return Imm >> Log2_64(Imm & -Imm); }]>;
def UpperWord : SDNodeXForm<imm, [{ return (Imm - SignExtend64<32>(Imm)) >> 32; }]>;

class Word<dag value> { dag Code = (ADDIW (LUI (HI20 value)), (LO12 value)); }

def : Pat<(simm32:$imm), Word<(i64 imm:$imm)>.Code>;
def : Pat<(simm12_shifted:$imm), (SLLI (ADDI ZeroReg, (Unshifted $imm)), (TrailingZeros $imm))>;
def : Pat<(simm32_shifted:$imm), (SLLI Word<(Unshifted $imm)>.Code, (TrailingZeros $imm))>;
def : Pat<(low_ones:$imm), (SRLI (ADDI ZeroReg, -1), (LeadingZeros $imm))>;

// Only for -O0. Otherwise these are loaded from a constant pool.
def : Pat<(i64 imm:$imm), (ADD (SLLI Word<(UpperWord $imm)>.Code, 32), Word<(i64 $imm)>.Code)>;

include "RV64Rules.td"

//===-- The target --------------------------------------------------------===//

def CSR_LP64 : CalleeSavedRegs<SavedRegs>;

def : RISCVTarget {
  let Name = "riscv64";
  let CalleeSaved = CSR_LP64;
}
