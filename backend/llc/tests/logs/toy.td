// A target with just enough patterns to have each kind of check in its matcher table.
include "llvm/Target/Target.td"

let Namespace = "Toy" in def R0 : Register<"r0">;
def GPR : RegisterClass<"Toy", [i32], 32, (add R0)>;
def HasMul : Predicate<"Subtarget->hasMul()">;
def simm8 : Operand<i32>, ImmLeaf<i32, [{ return isInt<8>(Imm); }]>;

class Op<dag inputs, dag pattern> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = (outs GPR:$d);
  let InOperandList = inputs;
  let Pattern = [(set GPR:$d, pattern)];
}

def INC : Op<(ins GPR:$a), (add GPR:$a, 1)>;
def ADDI : Op<(ins GPR:$a, simm8:$b), (add GPR:$a, simm8:$b)>;
def ADD : Op<(ins GPR:$a, GPR:$b), (add GPR:$a, GPR:$b)>;
let Predicates = [HasMul] in def MUL : Op<(ins GPR:$a, GPR:$b), (mul GPR:$a, GPR:$b)>;

#ifdef REMAP
defm : RemapAllTargetPseudoPointerOperands<GPR>;
#endif
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
