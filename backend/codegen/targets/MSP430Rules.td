//===-- Addresses ---------------------------------------------------------===//
#library

class PrintedAs<string name> {
  defvar all = !filter(register, !instances<Register>(), !eq(register.AsmName, name));
  Register Found = !if(!empty(all), ?, !head(all));
}
defvar NoBase = PrintedAs<"r2">.Found;

def : NodeMeaning<MSP430Wrapper, (add $a, 0)>;

class Wrap<dag match, dag result>
    : Lower<"lower-global", match, result, "the wrapper lets patterns use a symbol as an immediate">;
foreach symbol = [globaladdr, blockaddress, jumptable] in
  def : Wrap<(symbol:$s), (MSP430Wrapper (target $s))>;

// The linker refuses a sum that wraps, which one that leaves its object might.
let Condition = [{ offsetOf($s) < 0 || offsetOf($s) > sizeOf($s) }] in
def : Wrap<(globaladdr:$s), (add (MSP430Wrapper (target (with_offset $s, 0))), [{ offsetOf($s) }])>;

class Mode<string name, dag match, dag parts> : AddressMode<"SelectAddr", name, match, parts>;
def : Mode<"symbol", (MSP430Wrapper $s), (ops NoBase, $s)>;
def : Mode<"number", (imm:$address), (ops NoBase, $address)>;
def : Mode<"base-and-offset", (add $base, imm:$offset), (ops $base, $offset)>;
def : Mode<"base", (iPTR $base), (ops $base, 0)>;

// A stack object's offset is added to the displacement later, which must be a number for that.
let Condition = [{ !isFrameIndex($index) }] in
def : Mode<"element", (add $index, (MSP430Wrapper $s)), (ops $index, $s)>;
let Condition = [{ !isFrameIndex($index) && offsetOf($s) + $n >= 0 && offsetOf($s) + $n <= sizeOf($s) }] in
def : Mode<"member-of-element", (add (add $index, (MSP430Wrapper tglobaladdr:$s)), imm:$n),
           (ops $index, (with_offset $s, [{ offsetOf($s) + $n }]))>;

foreach method = ["printMemOperand", "printSrcMemOperand"] in {
  def : OperandPrinter<method, (ops NoBase, $offset), "&$offset">;
  def : OperandPrinter<method, (ops $base, $offset), "${offset}($base)">;
}
def : OperandPrinter<"printSrcMemOperand", (ops $base, 0), "@$base">;

//===-- Comparisons -------------------------------------------------------===//

// The conditions that a jump can test, numbered as in LLVM.
defvar JumpConditions = [SETEQ, SETNE, SETUGE, SETULT, SETGE, SETLT];
defvar JumpNames = ["eq", "ne", "hs", "lo", "ge", "l"];
defvar IfEqual = 0;
defvar IfNotEqual = 1;

def flags_say : PatFrag<(ops node:$cc),
    (test_flags (numbered_condition $cc, SETEQ, SETNE, SETUGE, SETULT, SETGE, SETLT))>;
def : NodeMeaning<MSP430cmp, (set_flags $a, $b)>;
def : NodeMeaning<MSP430brcc, (brcond (flags_say $b), $a)>;
def : NodeMeaning<MSP430selectcc, (select (flags_say $c), $a, $b)>;

// `right` is what the second operand must be, and `compare` sets the flags for condition `n`.
multiclass LowerComparison<CondCode condition, dag right, dag compare, int n, code guard = [{}]> {
  let Condition = guard in {
    def : Lower<"lower-branch", (brcc condition, $a, right, $to),
                (MSP430brcc $to, (target (i8 n)), compare),
                "a comparison sets the flags, and is glued to the jump that reads them">;
    def : Lower<"lower-select", (selectcc $a, right, $yes, $no, condition),
                (MSP430selectcc $yes, $no, (target (i8 n)), compare),
                "a comparison sets the flags, and is glued to the select that reads them">;
  }
}

foreach n = 0...5 in {
  defm : LowerComparison<JumpConditions[n], (node:$b), (MSP430cmp $a, $b), n>;
  def : OperandPrinter<"printCCOperand", (ops n), JumpNames[n]>;
}

// No jump tests `>` or `<=`, so the operands change places. But only the right one can be an
// immediate, so `x > 4` becomes `x >= 5`, where there is a next number.
defvar Reversed = [SETULE, SETUGT, SETLE, SETGT];
foreach n = 2...5 in {
  defvar condition = Reversed[!sub(n, 2)];
  defm : LowerComparison<condition, (node:$b), (MSP430cmp $b, $a), n>;
  defm : LowerComparison<condition, (imm:$b), (MSP430cmp $a, [{ $b + 1 }]), !xor(n, 1),
                         !if(!lt(n, 4), [{ $b != -1 }], [{ $b + 1 != 1 << widthOf($b) - 1 }])>;
}

foreach pseudo = [Select8, Select16] in
def : CustomInserter<"insert-select", (pseudo $result, $yes, $no, $cc), [
    (block "head", (set $result, $yes), (JCC "join", $cc)),
    (block "untaken", (set $result, $no)),
    (block "join")],
  "there is no conditional move, so a branch picks the input of a PHI">;

//===-- Shifts ------------------------------------------------------------===//

def : NodeMeaning<MSP430rla, (shl $a, 1)>;
def : NodeMeaning<MSP430rra, (sra $a, 1)>;
def : NodeMeaning<MSP430rrc, (srl $a, 1)>;
def : NodeMeaning<MSP430shl, (shl $a, $b)>;
def : NodeMeaning<MSP430sra, (sra $a, $b)>;
def : NodeMeaning<MSP430srl, (srl $a, $b)>;

// A shift by a constant is peeled off a byte or a bit at a time. One by zero folds away.
let Reason = "swapping the bytes shifts by 8 at once", Condition = [{ $n >= 8 }] in {
  def : Lower<"shift-by-byte", (shl i16:$x, imm:$n), (shl (bswap (and $x, 255)), [{ $n - 8 }])>;
  def : Lower<"shift-by-byte", (srl i16:$x, imm:$n), (srl (and (bswap $x), 255), [{ $n - 8 }])>;
  def : Lower<"shift-by-byte", (sra i16:$x, imm:$n), (sra (sext_inreg (bswap $x), i8), [{ $n - 8 }])>;
}

// Once the top bit is zero, copying it is a logical shift.
let Reason = "the count is a constant, and each node shifts by one bit" in {
  def : Lower<"shift-once", (shl $x, imm:$n), (shl (MSP430rla $x), [{ $n - 1 }])>;
  def : Lower<"shift-once", (srl $x, imm:$n), (sra (MSP430rrc $x), [{ $n - 1 }])>;
  def : Lower<"shift-once", (sra $x, imm:$n), (sra (MSP430rra $x), [{ $n - 1 }])>;
}

let Reason = "the count is not a constant, so this needs a loop later" in {
  def : Lower<"lower-shift", (shl $x, $n), (MSP430shl $x, $n)>;
  def : Lower<"lower-shift", (srl $x, $n), (MSP430srl $x, $n)>;
  def : Lower<"lower-shift", (sra $x, $n), (MSP430sra $x, $n)>;
}

class Sized<string stem, int width, string form = ""> {
  Instruction It = !cast<Instruction>(stem # width # form);
}

let Reason = "the processor shifts one bit at a time, so a loop counts them" in
foreach width = [8, 16] in {
  defvar Add = Sized<"ADD", width, "rr">.It;
  defvar Rra = Sized<"RRA", width, "r">.It;
  defvar Rrc = Sized<"RRC", width, "r">.It;

  def : CustomInserter<"insert-shift-loop", (Sized<"Shl", width>.It $x, $source, $count), [
    (block "head", (set $x, $source), (CMP8ri $count, 0), (JCC "rest", IfEqual)),
    (block "body", (Add $x, $x, $x), (SUB8ri $count, $count, 1), (JCC "body", IfNotEqual)),
    (block "rest")]>;

  def : CustomInserter<"insert-shift-loop", (Sized<"Sra", width>.It $x, $source, $count), [
    (block "head", (set $x, $source), (CMP8ri $count, 0), (JCC "rest", IfEqual)),
    (block "body", (Rra $x, $x), (SUB8ri $count, $count, 1), (JCC "body", IfNotEqual)),
    (block "rest")]>;

  def : CustomInserter<"insert-shift-loop", (Sized<"Srl", width>.It $x, $source, $count), [
    (block "head", (set $x, $source), (CMP8ri $count, 0), (JCC "rest", IfEqual)),
    (block "body", (CLRC), (Rrc $x, $x), (SUB8ri $count, $count, 1), (JCC "body", IfNotEqual)),
    (block "rest")]>;
}

//===-- Frames ------------------------------------------------------------===//

def : Expansion<"prologue", (prologue $size, $saved, $locals),
                [(push_registers), (grow_stack $locals), (set_frame_pointer $size)]>;
def : Expansion<"epilogue", (epilogue $size, $saved, $locals),
                [(reset_stack $size), (shrink_stack $locals), (pop_registers)]>;

def : TargetOptions {
  let Architectures = ["msp430"];
  let PushesReturnAddress = 1;
  let AbsoluteBase = NoBase;
  let ImmediatePrefix = "#";

  // From anywhere but the bottom, the epilogue would have to move the stack pointer up and down
  // again, and an interrupt could come between.
  let FramePointer = PrintedAs<"r4">.Found;
  let FramePointerAtBottom = 1;

  // At the start of an operand, the assembler would take such a symbol for the register.
  let AssemblerWords = ["pc", "sp", "sr", "cg", "fp"] # !foreach(n, !range(16), "r" # n);
}
