// x86. Operands are in the order of LLVM's nodes, which is not always that of the instructions.

// The parity flag is set for an even number of ones in the low byte.
def P : PatFrag<(ops node:$flags), (bit_at $flags, 4)>;
def with_parity : PatFrag<(ops node:$result, node:$flags),
    (or $flags, (flag (not (bit_at (ctpop (and $result, 255)), 0)), 4))>;

def x86_holds : PatFrag<(ops node:$code, node:$flags),
    (of_pair $code, (pick (srl $code, 1),
        (V $flags), (C $flags), (Z $flags), (or (C $flags), (Z $flags)),
        (N $flags), (P $flags), (is_less $flags), (is_at_most $flags)))>;

// The carry flag of a subtraction is its borrow.
def x86_compare : PatFrag<(ops node:$a, node:$b, node:$difference),
    (with_parity $difference, (xor (sum_flags $a, (not $b), $difference), 2))>;
def x86_subtract : PatFrag<(ops node:$a, node:$b, node:$difference),
    (results $difference, (x86_compare $a, $b, $difference))>;
def x86_add : PatFrag<(ops node:$a, node:$b, node:$sum),
    (results $sum, (with_parity $sum, (sum_flags $a, $b, $sum)))>;
def x86_logic : PatFrag<(ops node:$result),
    (results $result, (with_parity $result, (result_flags $result, 0, 0)))>;

// The other flags are left undefined.
def x86_only : PatFrag<(ops node:$known, node:$flags), (or $flags, (and (i32 (undef)), (not $known)))>;
def x86_multiply : PatFrag<(ops node:$product, node:$overflows),
    (results $product, (x86_only 3, (nzcv 0, 0, $overflows, $overflows)))>;
def x86_scan : PatFrag<(ops node:$value, node:$position, node:$otherwise),
    (results (select (seteq $value, 0), $otherwise, $position),
             (x86_only 4, (flag (is_zero $value), 2)))>;
def highest_one : PatFrag<(ops node:$value), (sub (ctlz 1), (ctlz $value))>;

// Unordered floats set the zero, parity and carry flags.
def x86_compare_floats : PatFrag<(ops node:$a, node:$b),
    (or (or (flag (setoeq $a, $b), 2), (flag (setolt $a, $b), 1)), (mul (flag (setuo $a, $b), 0), 22))>;

// A double shift of 16 bits takes its count modulo 32, and is undefined beyond its width.
def x86_double_shift : PatFrag<(ops node:$count, node:$shifted),
    (select (setult (and $count, 31), 16), $shifted, (undef))>;

// Both the count of bits and the start may be too large.
def low_bits : PatFrag<(ops node:$value, node:$count),
    (select (setult $count, (width_of $value)), (and $value, (not (shl -1, $count))), $value)>;
def x86_extract : PatFrag<(ops node:$value, node:$start, node:$count),
    (select (setult $start, (width_of $value)), (low_bits (srl $value, $start), $count), 0)>;

class X86<list<string> triples, string stack_pointer> : Architecture<"X86ISD", triples> {
  let Registers = x86_registers;
  let StackPointer = stack_pointer;
  let Nodes = [
    Node<"CMP", 2, (x86_compare $a, $b, (sub $a, $b))>,
    Node<"FCMP", 2, (x86_compare_floats $a, $b)>,
    Node<"BT", 2, (x86_only 2, (flag (bit_at (rotr $a, $b), 0), 1))>,

    Node<"SETCC", 2, (zext (x86_holds $a, $b))>,
    Node<"SETCC_CARRY", 2, (sext (x86_holds $a, $b))>,
    Node<"CMOV", 4, (select (x86_holds $c, $d), $b, $a)>,
    Node<"BRCOND", 3, (brcond (x86_holds $b, $c), $a)>,

    Node<"ADD", 2, (x86_add $a, $b, (add $a, $b))>,
    Node<"ADC", 3, (x86_add $a, $b, (add (add $a, $b), (zext (C $c))))>,
    Node<"SUB", 2, (x86_subtract $a, $b, (sub $a, $b))>,
    Node<"SBB", 3, (x86_subtract $a, $b, (sub (sub $a, $b), (zext (C $c))))>,
    Node<"AND", 2, (x86_logic (and $a, $b))>,
    Node<"OR", 2, (x86_logic (or $a, $b))>,
    Node<"XOR", 2, (x86_logic (xor $a, $b))>,
    Node<"UMUL", 2, (x86_multiply (mul $a, $b), (setne (mulhu $a, $b), 0))>,
    Node<"SMUL", 2,
         (x86_multiply (mul $a, $b), (setne (mulhs $a, $b), (sext (is_negative (mul $a, $b)))))>,
    Node<"MUL_IMM", 2, (mul $a, $b)>,

    // Later versions say first what the result is if no bit is set.
    Node<"BSF", 1, (x86_scan $a, (cttz $a), (undef))>,
    Node<"BSF", 2, (x86_scan $b, (cttz $b), $a)>,
    Node<"BSR", 1, (x86_scan $a, (highest_one $a), (undef))>,
    Node<"BSR", 2, (x86_scan $b, (highest_one $b), $a)>,

    Node<"FSHL", 3, (x86_double_shift $c, (fshl $a, $b, $c))>,
    Node<"FSHR", 3, (x86_double_shift $c, (fshr $a, $b, $c))>,
    Node<"BZHI", 2, (low_bits $a, (and $b, 255))>,
    Node<"BEXTR", 2, (x86_extract $a, (and $b, 255), (and (srl $b, 8), 255))>,
    Node<"BEXTRI", 2, (x86_extract $a, (and $b, 255), (and (srl $b, 8), 255))>,

    Node<"FMIN", 2, (select (setolt $a, $b), $a, $b)>,
    Node<"FMAX", 2, (select (setogt $a, $b), $a, $b)>,

    Node<"VSHLI", 2, (shl $a, $b)>,
    Node<"VSRLI", 2, (srl $a, $b)>,
    Node<"VSRAI", 2, (sra $a, $b)>,
    Node<"PCMPEQ", 2, (sext (i1 (seteq $a, $b)))>,
    Node<"PCMPGT", 2, (sext (i1 (setgt $a, $b)))>,
    Node<"ANDNP", 2, (and (not $a), $b)>,

    // With target flags, these stand for a place in a table or for a distance.
    Node<"Wrapper", 1, (if_flagged 0, $a)>,
    Node<"WrapperRIP", 1, (if_flagged 0, $a)>
  ];
}

def : X86<["x86_64*", "x86-64", "amd64"], "rsp">;
def : X86<["i*86", "x86"], "esp">;
