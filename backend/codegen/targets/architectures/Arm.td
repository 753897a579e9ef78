// AArch64 and ARM, which share their flags and conditions.

// The last pair is "always", twice.
def arm_holds : PatFrag<(ops node:$code, node:$flags),
    (of_pair $code, (pick (srl $code, 1),
        (Z $flags), (C $flags), (N $flags), (V $flags), (and (C $flags), (not (Z $flags))),
        (not (is_less $flags)), (not (is_at_most $flags)), (not (bit_at $code, 0))))>;

def arm_add : PatFrag<(ops node:$a, node:$b, node:$sum), (results $sum, (sum_flags $a, $b, $sum))>;
def arm_compare : PatFrag<(ops node:$a, node:$b), (sum_flags $a, (not $b), (sub $a, $b))>;
def arm_subtract : PatFrag<(ops node:$a, node:$b), (results (sub $a, $b), (arm_compare $a, $b))>;

// A subtraction adds the complement, so its carry says that nothing was borrowed.
def with_carry : PatFrag<(ops node:$a, node:$b, node:$flags), (add (add $a, $b), (zext (C $flags)))>;
def arm_add_carry : PatFrag<(ops node:$a, node:$b, node:$flags), (arm_add $a, $b, (with_carry $a, $b, $flags))>;

def arm_compare_floats : PatFrag<(ops node:$a, node:$b),
    (nzcv (setolt $a, $b), (setoeq $a, $b), (not (setolt $a, $b)), (setuo $a, $b))>;

// The first operand if the condition holds, and otherwise something made of the second.
class ConditionalSelect<string name, dag otherwise>
    : Node<name, 4, (select (arm_holds $c, $d), $a, otherwise)>;
defvar conditional_selects = [
  ConditionalSelect<"CSINC", (add $b, 1)>,
  ConditionalSelect<"CSINV", (not $b)>,
  ConditionalSelect<"CSNEG", (ineg $b)>
];

//===-- AArch64 -----------------------------------------------------------===//

// The flags of a comparison if the condition holds, and otherwise the third operand.
class ConditionalCompare<string name, dag flags> : Node<name, 5, (select (arm_holds $d, $e), flags, $c)>;
class LaneCompare<string name, PatFrag test> : Node<name, 2, (sext (i1 (test $a, $b)))>;

def : Architecture<"AArch64ISD", ["aarch64*", "arm64*"], ["aarch64_be"]> {
  let Registers = aarch64_registers;
  let StackPointer = "sp";
  let Nodes = conditional_selects # [
    Node<"CSEL", 4, (select (arm_holds $c, $d), $a, $b)>,
    Node<"BRCOND", 3, (brcond (arm_holds $b, $c), $a)>,
    Node<"CBZ", 2, (brcond (is_zero $a), $b)>,
    Node<"CBNZ", 2, (brcond (not (is_zero $a)), $b)>,
    Node<"TBZ", 3, (brcond (not (bit_at $a, $b)), $c)>,
    Node<"TBNZ", 3, (brcond (bit_at $a, $b), $c)>,

    Node<"ADDS", 2, (arm_add $a, $b, (add $a, $b))>,
    Node<"SUBS", 2, (arm_subtract $a, $b)>,
    Node<"ANDS", 2, (results (and $a, $b), (result_flags (and $a, $b), 0, 0))>,
    Node<"ADC", 3, (with_carry $a, $b, $c)>,
    Node<"SBC", 3, (with_carry $a, (not $b), $c)>,
    Node<"ADCS", 3, (arm_add_carry $a, $b, $c)>,
    Node<"SBCS", 3, (arm_add_carry $a, (not $b), $c)>,
    Node<"FCMP", 2, (arm_compare_floats $a, $b)>,
    ConditionalCompare<"CCMP", (arm_compare $a, $b)>,
    ConditionalCompare<"CCMN", (sum_flags $a, $b, (add $a, $b))>,
    ConditionalCompare<"FCCMP", (arm_compare_floats $a, $b)>,
    Node<"EXTR", 3, (fshr $a, $b, $c)>,
    Node<"ASSERT_ZEXT_BOOL", 1, (select (is_zero (and $a, 254)), $a, (poison))>,

    Node<"DUP", 1, (trunc $a)>,
    Node<"VSHL", 2, (shl $a, $b)>,
    Node<"VLSHR", 2, (srl $a, $b)>,
    Node<"VASHR", 2, (sra $a, $b)>,
    Node<"UMULL", 2, (mul (zext $a), (zext $b))>,
    Node<"SMULL", 2, (mul (sext $a), (sext $b))>,
    LaneCompare<"CMEQ", seteq>,
    LaneCompare<"CMGE", setge>,
    LaneCompare<"CMGT", setgt>,
    LaneCompare<"CMHI", setugt>,
    LaneCompare<"CMHS", setuge>,

    // A symbol's page, its place in that, and its entry in the global offset table.
    Node<"ADRP", 1, (if_flagged 1, (and $a, -4096))>,
    Node<"ADDlow", 2, (if_flagged 34, (add $a, (and $b, 4095)))>,
    Node<"LOADgot", 1, (if_flagged 16, $a)>
  ];
}

//===-- ARM ---------------------------------------------------------------===//

def shift_flags : PatFrag<(ops node:$result, node:$carry),
    (results $result, (result_flags $result, $carry, (undef)))>;
def mask_below : PatFrag<(ops node:$count), (not (shl -1, $count))>;

// Their names changed twice.
class HalvingWithCarry<SDNode shift, list<string> names> {
  list<Node> Nodes = !foreach(name, names, Node<name, 1, (shift_flags (shift $a, 1), (bit_at $a, 0))>);
}

def : Architecture<"ARMISD", ["arm*", "thumb*"], ["armeb*", "thumbeb*", "arm*eb", "thumb*eb"]> {
  let Registers = arm_registers;
  let StackPointer = "sp";
  let SaturatesShiftCounts = 1;
  let Nodes = conditional_selects
      # HalvingWithCarry<srl, ["SRL_FLAG", "SRL_GLUE", "LSRS1"]>.Nodes
      # HalvingWithCarry<sra, ["SRA_FLAG", "SRA_GLUE", "ASRS1"]>.Nodes # [
    // Up to LLVM 19 these name the register of the flags, which come as glue.
    Node<"CMOV", 5, (select (arm_holds $c, $e), $b, $a)>,
    Node<"CMOV", 4, (select (arm_holds $c, $d), $b, $a)>,
    Node<"BRCOND", 4, (brcond (arm_holds $b, $d), $a)>,
    Node<"BRCOND", 3, (brcond (arm_holds $b, $c), $a)>,

    Node<"CMP", 2, (arm_compare $a, $b)>,
    Node<"CMPZ", 2, (arm_compare $a, $b)>,
    Node<"CMPFP", 2, (arm_compare_floats $a, $b)>,
    Node<"CMPFPE", 2, (arm_compare_floats $a, $b)>,
    Node<"CMPFPw0", 1, (arm_compare_floats $a, 0)>,
    Node<"CMPFPEw0", 1, (arm_compare_floats $a, 0)>,
    Node<"FMSTAT", 1, (results $a)>,

    Node<"ADDC", 2, (arm_add $a, $b, (add $a, $b))>,
    Node<"SUBC", 2, (arm_subtract $a, $b)>,
    Node<"SUBS", 2, (arm_subtract $a, $b)>,
    Node<"ADDE", 3, (arm_add_carry $a, $b, $c)>,
    Node<"SUBE", 3, (arm_add_carry $a, (not $b), $c)>,
    Node<"LSLS", 2, (shift_flags (shl $a, $b), (bit_at (rotl $a, $b), 0))>,
    Node<"RRX", 2, (fshr (i32 (zext (C $b))), $a, 1)>,

    Node<"SSAT", 2, (smax (smin $a, (mask_below $b)), (not (mask_below $b)))>,
    Node<"USAT", 2, (smax (smin $a, (mask_below $b)), 0)>,
    // The third operand has zeros where the field goes.
    Node<"BFI", 3, (or (and $a, $c), (and (shl $b, (cttz (not $c))), (not $c)))>,
    Node<"UMLAL", 4, (halves (add (mul (i64 (zext $a)), (zext $b)), (pair $c, $d)))>,
    Node<"SMLAL", 4, (halves (add (mul (i64 (sext $a)), (sext $b)), (pair $c, $d)))>,

    Node<"VMOVDRR", 2, (pair $a, $b)>,
    Node<"VMOVRRD", 1, (halves $a)>,
    Node<"VMOVSR", 1, (results $a)>,
    Node<"VDUP", 1, (trunc $a)>,
    Node<"VSHLIMM", 2, (shl $a, $b)>,
    Node<"VSHRuIMM", 2, (srl $a, $b)>,
    Node<"VSHRsIMM", 2, (sra $a, $b)>,

    Node<"Wrapper", 1, (if_flagged 0, $a)>
  ];
}
