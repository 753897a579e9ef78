// Pieces of meanings that several of LLVM's architectures share.

def build_pair : MeaningOperator;
def poison : MeaningOperator;

def bit_at : PatFrag<(ops node:$value, node:$position), (i1 (trunc (srl $value, $position)))>;
def is_zero : PatFrag<(ops node:$value), (i1 (seteq $value, 0))>;
def is_negative : PatFrag<(ops node:$value), (i1 (setlt $value, 0))>;
def width_of : PatFrag<(ops node:$value), (ctpop (or $value, -1))>;

def pair : PatFrag<(ops node:$low, node:$high), (i64 (build_pair $low, $high))>;
def halves : PatFrag<(ops node:$whole), (results (trunc $whole), (trunc (srl $whole, 32)))>;

//===-- Flags -------------------------------------------------------------===//

// Negative, zero, carry and overflow, in the order that ARM's conditional compares give them.
def N : PatFrag<(ops node:$flags), (bit_at $flags, 3)>;
def Z : PatFrag<(ops node:$flags), (bit_at $flags, 2)>;
def C : PatFrag<(ops node:$flags), (bit_at $flags, 1)>;
def V : PatFrag<(ops node:$flags), (bit_at $flags, 0)>;

def flag : PatFrag<(ops node:$holds, node:$position), (shl (i32 (zext (i1 $holds))), $position)>;
def nzcv : PatFrag<(ops node:$n, node:$z, node:$c, node:$v),
    (or (or (flag $n, 3), (flag $z, 2)), (or (flag $c, 1), (flag $v, 0)))>;

def result_flags : PatFrag<(ops node:$result, node:$carry, node:$overflow),
    (nzcv (is_negative $result), (is_zero $result), $carry, $overflow)>;

// Those of adding two numbers and perhaps a carry, of which $sum is the result.
def sum_flags : PatFrag<(ops node:$a, node:$b, node:$sum),
    (result_flags $sum,
        (is_negative (or (and $a, $b), (and (or $a, $b), (not $sum)))),
        (is_negative (and (xor $a, $sum), (xor $b, $sum))))>;

def is_less : PatFrag<(ops node:$flags), (xor (N $flags), (V $flags))>;
def is_at_most : PatFrag<(ops node:$flags), (or (Z $flags), (is_less $flags))>;

// Conditions come in pairs, and the odd number of each is the opposite of the even one.
def of_pair : PatFrag<(ops node:$code, node:$even), (xor (bit_at $code, 0), $even)>;
