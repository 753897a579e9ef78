// RISC-V.

def riscv_holds : PatFrag<(ops node:$a, node:$b, node:$cc),
    (setcc $a, $b, (numbered_condition $cc, SETEQ, SETNE, SETLT, SETGE, SETULT, SETUGE))>;

def word : PatFrag<(ops node:$value), (i32 (trunc $value))>;
class WordShift<SDNode shift> { dag Code = (sext (shift (word $a), (and $b, 31))); }
class WordDivision<SDNode division> { dag Code = (sext (division (word $a), (word $b))); }

def : Architecture<"RISCVISD", ["riscv32", "riscv64", "myriscvx*"]> {
  let Registers = riscv_registers;
  let StackPointer = "x2";
  let Relocations = [AddressPart<3, 12, 0>, AddressPart<4, 12, 1>,
                     AddressPart<8, 12, 0>, AddressPart<9, 12, 1>];
  let Nodes = [
    Node<"CALL", -1, (call $a)>,
    Node<"TAIL", -1, (tail_call $a)>,
    Node<"BR_CC", 4, (brcond (riscv_holds $a, $b, $c), $d)>,
    Node<"SELECT_CC", 5, (select (riscv_holds $a, $b, $c), $d, $e)>,
    Node<"HI", 1, (shl $a, 12)>,
    Node<"ADD_LO", 2, (add $a, $b)>,
    Node<"ADD_TPREL", 2, (add $a, (thread_pointer))>,
    Node<"LA_TLS_IE", 1, (sub $a, (thread_pointer))>,
    Node<"MULHSU", 2, (sub (mulhu $a, $b), (select (setlt $a, 0), $b, 0))>,
    Node<"SLLW", 2, WordShift<shl>.Code>,
    Node<"SRAW", 2, WordShift<sra>.Code>,
    Node<"SRLW", 2, WordShift<srl>.Code>,
    Node<"DIVW", 2, WordDivision<sdiv>.Code>,
    Node<"DIVUW", 2, WordDivision<udiv>.Code>,
    Node<"REMUW", 2, WordDivision<urem>.Code>,
    Node<"ROLW", 2, WordShift<rotl>.Code>,
    Node<"RORW", 2, WordShift<rotr>.Code>,
    Node<"CLZW", 1, (sext (ctlz (word $a)))>,
    Node<"CTZW", 1, (sext (cttz (word $a)))>,
    Node<"ABSW", 1, (sext (abs (word $a)))>,
    Node<"NEGW_MAX", 1, (smax $a, (sext (ineg (word $a))))>,
    Node<"CZERO_EQZ", 2, (select (seteq $b, 0), 0, $a)>,
    Node<"CZERO_NEZ", 2, (select (seteq $b, 0), $a, 0)>,
    Node<"SHL_ADD", 3, (add (shl $a, $b), $c)>,
    Node<"BREV8", 1, (bswap (bitreverse $a))>,
    Node<"LLA", 1, (if_flagged 0, $a)>,
    Node<"BuildPairF64", 2, (pair $a, $b)>,
    Node<"SplitF64", 1, (halves $a)>,
    Node<"FMV_W_X_RV64", 1, (trunc $a)>,
    Node<"FMV_X_ANYEXTW_RV64", 1, (anyext $a)>,
  ];
}
