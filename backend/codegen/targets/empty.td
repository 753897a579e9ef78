// A new processor. `dagdbg target test` on this file says what to write next, and the manual's page
// "Your own CPU" fills it in step by step. Target.td is built in, and has all the classes.

include "Target.td"

//===-- Registers ---------------------------------------------------------===//

// foreach n = 0...7 in def R # n : Register<"r" # n>;
// def SP : Register<"sp">;
// def LR : Register<"lr">;
// def GPR : RegisterClass<"My", [i32], 32, (add (sequence "R%u", 0, 7), SP, LR)>;

//===-- Calling convention ------------------------------------------------===//

// def Arguments : CallingConv<[CCAssignToReg<[R0, R1, R2, R3]>, CCAssignToStack<4, 4>]>;
// def Results : CallingConv<[CCAssignToReg<[R0, R1]>]>;
// def Saved : CalleeSavedRegs<(add R4, R5, R6)>;

//===-- Instructions ------------------------------------------------------===//

// Meaning says what an instruction does. The simulator runs that, and copies, spills, frames and
// jumps are found by it. Pattern says which nodes it is selected for.
//
// def ADD : Instruction {
//   let OutOperandList = (outs GPR:$d);
//   let InOperandList = (ins GPR:$a, GPR:$b);
//   let AsmString = "add\t$d, $a, $b";
//   let Meaning = [(set $d, (add $a, $b))];
//   let Pattern = [(set GPR:$d, (add GPR:$a, GPR:$b))];
//   let Size = 4;
// }

//===-- Patterns and rules ------------------------------------------------===//

// An operation without an instruction is spelled out in others, or left to the runtime:
//
// def : OperationAction<[rotl, rotr, bswap, ctpop, ctlz, cttz], [i32], Expand>;
// def : OperationAction<[sdiv, udiv, srem, urem], [i32], LibCall>;

//===-- The target --------------------------------------------------------===//

def : Target {
  let Name = "empty";
  // let DataLayout = "e-p:32:32-i64:64-n32-S64";
  // let StackPointer = SP;
  // let LinkRegister = LR;
  // let ReservedRegs = [SP, LR];
  // let ArgumentCC = Arguments;
  // let ReturnCC = Results;
  // let CalleeSaved = Saved;
}
