// What `Hooks = "riscv32"` adds to a description.
#library

include "RISCVRules.td"

// Its instructions need not state their meanings, so these say what those would tell.
let AddedComplexity = -100 in {
  defvar fits = ImmLeaf<iPTR, "isInt<" # !cast<string>(LowBits) # ">(Imm)">;
  defvar is_64 = !exists<SDNode>("riscv_sllw");
  defvar store_word = !cast<Instruction>(!if(is_64, "SD", "SW"));
  defvar load_word = !cast<Instruction>(!if(is_64, "LD", "LW"));
  defvar words = !getdagarg<RegisterClass>(ADD.OutOperandList, 0);

  def : Expansion<"expand-copy", (COPY words:$to, words:$from), [(ADDI $to, $from, 0)]>;
  def : Expansion<"spill", (spill words:$value, $base, fits:$n), [(store_word $value, $base, $n)]>;
  def : Expansion<"reload", (reload words:$value, $base, fits:$n), [(load_word $value, $base, $n)]>;
  def : Expansion<"add-offset", (add_offset $to, $from, fits:$n), [(ADDI $to, $from, $n)]>;
  def : Expansion<"add-registers", (add_registers $to, $a, $b), [(ADD $to, $a, $b)]>;
  def : Expansion<"jump", (jump $to), [(PseudoBR $to)]>;
  def : Expansion<"far-jump", (far_jump $to), [(PseudoJump PrintedAs<"t6">.Found, $to)]>;
  foreach n = 0...5 in
    def : OppositeBranch<(Branches[n] $a, $b, $to), (Branches[!xor(n, 1)] $a, $b, $to)>;
}

def : TargetOptions {
  let Architectures = !if(!exists<SDNode>("riscv_sllw"), ["riscv64"],
                          ["riscv32", "myriscvx32", "myriscvx"]);
}
