//===-- Lowering, inserters and frames ------------------------------------===//
#library

class PrintedAs<string name> {
  defvar all = !filter(register, !instances<Register>(), !eq(register.AsmName, name));
  Register Found = !if(!empty(all), ?, !head(all));
}

// An address is an upper part, and as many lower bits as ADDI takes.
class ImmediateOf<Instruction instruction> {
  defvar inputs = instruction.InOperandList;
  defvar width = !getdagarg<Operand>(inputs, !sub(!size(inputs), 1)).Width;
  int Bits = !if(!initialized(width), width, 12);
}
defvar LowBits = ImmediateOf<ADDI>.Bits;

// The flags are numbered as in LLVM.
def MO_CALL : Relocation { let Flags = 1; }
def MO_PLT : Relocation { let Flags = 2; }
def MO_LO : SignedLowPart<"%lo($symbol)", LowBits> { let Flags = 3; }
def MO_HI : RoundedHighPart<"%hi($symbol)", LowBits> { let Flags = 4; }
def MO_TPREL_LO : SignedLowPart<"%tprel_lo($symbol)", LowBits> { let Flags = 8; }
def MO_TPREL_HI : RoundedHighPart<"%tprel_hi($symbol)", LowBits> { let Flags = 9; }
def MO_TPREL_ADD : Relocation<"%tprel_add($symbol)"> { let Flags = 10; }

def : NodeMeaning<riscv_hi, (shl $a, LowBits)>;
def : NodeMeaning<riscv_add_lo, (add $a, $b)>;

foreach symbol = [globaladdr, blockaddress, jumptable, constpool] in {
  def : Lower<"lower-global", (symbol:$s), (unsupported "addresses in the medium code model")>,
        Requires<[FlagIs<"Code Model", ["3"]>]>;
  def : Lower<"lower-global", (symbol:$s), (riscv_add_lo (riscv_hi (MO_HI $s)), (MO_LO $s)),
              "an address is made of its upper and its lower bits">;
}

if !exists<SDNode>("riscv_add_tprel") then {
  def : NodeMeaning<riscv_add_tprel, (add $a, (thread_pointer))>;
  let Condition = [{ isLocal($s) }] in
  def : Lower<"lower-local-exec", (globaltlsaddr:$s),
              (riscv_add_lo (riscv_add_tprel (riscv_hi (MO_TPREL_HI $s)), (MO_TPREL_ADD $s)),
                            (MO_TPREL_LO $s)),
              "the linker knows the variable's distance from tp">;
}
if !exists<SDNode>("riscv_la_tls_ie") then {
  def : NodeMeaning<riscv_la_tls_ie, (sub $a, (thread_pointer))>;
  let Condition = [{ !isLocal($s) }] in
  def : Lower<"lower-initial-exec", (globaltlsaddr:$s),
              (add (riscv_la_tls_ie (target $s)), (thread_pointer)),
              "the variable may be a library's, so a table has its distance from tp">;
}

def : AddressMode<"SelectAddrRegImm", "low-part", (riscv_add_lo $upper, $low), (ops $upper, $low)>;
let Condition = "isInt<" # ImmediateOf<LW>.Bits # ">($offset)" in
def : AddressMode<"SelectAddrRegImm", "base-and-offset", (add $base, imm:$offset),
                  (ops $base, $offset)>;
def : AddressMode<"SelectAddrRegImm", "base", (iPTR $base), (ops $base, 0)>;

// There is no conditional move. A select becomes a node that compares by itself, and numbers its
// branch as these lists do.
defvar Branches = [BEQ, BNE, BLT, BGE, BLTU, BGEU];
defvar BranchConditions = [SETEQ, SETNE, SETLT, SETGE, SETULT, SETUGE];
defvar SwappedConditions = [SETEQ, SETNE, SETGT, SETLE, SETUGT, SETULE];

def : NodeMeaning<riscv_selectcc,
    (select (setcc $a, $b, (numbered_condition $c, SETEQ, SETNE, SETLT, SETGE, SETULT, SETUGE)),
            $d, $e)>;

class LowerSelect<dag flag, dag choice>
    : Lower<"lower-select", (select flag, $yes, $no), !con(choice, (riscv_selectcc $yes, $no)),
            "a select becomes a branch, which compares by itself">;
foreach n = 0...5 in
  def : LowerSelect<(setcc iPTR:$a, $b, BranchConditions[n]), (riscv_selectcc $a, $b, (target n))>;
foreach n = 2...5 in
  def : LowerSelect<(setcc iPTR:$a, $b, SwappedConditions[n]), (riscv_selectcc $b, $a, (target n))>;
def : LowerSelect<(iPTR $flag), (riscv_selectcc $flag, 0, (target 1))>;

class InsertSelect<Instruction pseudo, int n>
    : CustomInserter<"insert-select", (pseudo $result, $a, $b, n, $yes, $no), [
        (block "head", (set $result, $yes), (Branches[n] $a, $b, "join")),
        (block "untaken", (set $result, $no)),
        (block "join")],
      "there is no conditional move, so a branch picks the input of a PHI">;
foreach n = 0...5 in def : InsertSelect<Select_GPR_Using_CC_GPR, n>;

// Copies, spills, frames and far jumps follow from the instructions' meanings, and from these.
def : TargetOptions {
  let FramePointer = PrintedAs<"s0">.Found;
  let ScratchRegister = PrintedAs<"t6">.Found;
  let LinkRegister = PrintedAs<"ra">.Found;
  let HasUnwindTables = 1;
  let LocalCallee = MO_CALL;
  let OtherCallee = MO_PLT;
}

//===-- What the IR may ask for -------------------------------------------===//

def : NumberedRegisters<"x", [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
    "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"]> {
  let ReservePrefix = "reserve-x";
  // They carry the return address, a tail call's address, the frame, arguments or a far offset.
  let Needed = [0, 1, 6, 8, 31] # !range(10, 18);
}

def : ImmediateConstraint<"I", -2048, 2047>;
def : ImmediateConstraint<"J", 0, 0>;
def : ImmediateConstraint<"K", 0, 31>;

class AbiIs<list<string> ends> : FlagIs<"target-abi",
    !foreach(end, ends, "ilp32" # end) # !foreach(end, ends, "lp64" # end)>;
class AbiIsNot<list<string> ends> : AbiIs<ends> { let IsNegated = 1; }

// In LLVM no extension is on unless it is listed.
def : SwitchFeatures<"-m">, Requires<[ListsFeatures]>;
def : SwitchFeatures<"-m">, Requires<[FlagIs<"target-abi">]>;

foreach asked = [AsksFor<"e">, AbiIs<["e"]>] in
  def : Unsupported<"RISC-V's E base or its ABIs, which have 16 registers">, Requires<[asked]>;
def : Unsupported<"this ABI">, Requires<[FlagIs<"target-abi">, AbiIsNot<["", "f", "d", "q"]>]>;
def : Unsupported<"the large code model">, Requires<[FlagIs<"Code Model", ["4"]>]>;
def : Unsupported<"the feature `tagged-globals`">, Requires<[AsksFor<"tagged-globals">]>;
foreach name = ["v", "zve32x"] in
  def : UnsupportedVectors<"passing a vector in vector registers">, Requires<[AsksFor<name>]>;

// Without a name, the ABI is the one that suits the features. As in LLVM, switching off the
// extension that an ABI needs leaves the soft-float one.
def FeatureStdExtF : SubtargetFeature<"f">;
def FeatureStdExtD : SubtargetFeature<"d", implies = [FeatureStdExtF]>;
def HasStdExtF : Predicate<"f">;
def HasStdExtD : Predicate<"d">;
def : SwitchFeatures<"+f">, Requires<[AbiIs<["f"]>]>;
def : SwitchFeatures<"+d">, Requires<[AbiIs<["d", "q"]>]>;

defvar PassesSingles = [HasStdExtF, AbiIsNot<["", "d", "q"]>];
defvar PassesDoubles = [HasStdExtD, AbiIsNot<["", "f"]>];

// A float that an ABI keeps in a register of a kind that the description lacks.
class HardFloats<list<ValueType> types, list<Predicate> predicates>
    : UnsupportedFloats<types, "floats under a hard-float ABI",
        "-mattr=-f,-d compiles for the soft-float ABI, as clang does with -mabi=ilp32 or -mabi=lp64">,
      Requires<predicates>;
def : HardFloats<[f128], [HasStdExtD, AbiIs<["q"]>]>;
if !not(!exists<Register>("F0_D")) then {
  def : HardFloats<[f16, bf16, f32], PassesSingles>;
  def : HardFloats<[f16, bf16, f32, f64], PassesDoubles>;
}
