//===-- Lowering on words -------------------------------------------------===//
#library

def low_word : PatFrag<(ops node:$value), (i32 (trunc $value))>;
foreach row = [[shl, riscv_sllw], [srl, riscv_srlw], [sra, riscv_sraw]] in
  def : NodeMeaning<row[1], (sext (row[0] (low_word $a), (and $b, 31)))>;
foreach row = [[sdiv, riscv_divw], [udiv, riscv_divuw], [urem, riscv_remuw]] in
  def : NodeMeaning<row[1], (sext (row[0] (low_word $a), (low_word $b)))>;

// With a constant on the right, the generic node is better: the combiner understands it.
let Condition = [{ !isConstant($b) }] in
foreach row = [[shl, riscv_sllw], [srl, riscv_srlw], [sra, riscv_sraw],
               [sdiv, riscv_divw], [udiv, riscv_divuw], [urem, riscv_remuw]] in
  def : Lower<"lower-word", (i32 (row[0] $a, $b)),
              (trunc (assertsext (i64 (row[1] (anyext $a), (anyext $b))), i32)),
              "a W instruction reads only the low 32 bits, so they need no extension">;

// The others take three instructions at most.
def : PooledConstants<ImmLeaf<i64, [{
  return !isInt<32>(Imm >> countr_zero(Imm)) && (Imm & (Imm + 1)) != 0;
}]>>;

def : TargetOptions { let SignExtendedTypes = [i32]; }
