// Calling conventions, and the runtime's helpers.
#library

// An argument is cut into integers that fit registers. For each part, the actions of a convention are
// tried in order until one places it. A float stays whole only for a CCIfType that lists its type.
class CCAction;
class CallingConv<list<CCAction> actions> {
  list<CCAction> Actions = actions;

  // The first words of the stack's arguments travel in these, and keep their room on the stack.
  list<Register> HomedRegisters = [];

  // Results of more parts than this are returned in memory.
  int MaxParts = ?;
  bit Entry = 0; // accepted, and not used
}

class CCPredicateAction<CCAction action> : CCAction { CCAction SubAction = action; }
class CCIfType<list<ValueType> types, CCAction action> : CCPredicateAction<action> {
  list<ValueType> VTs = types;
}
class CCIfWiderThan<int width, CCAction action> : CCPredicateAction<action> { int Width = width; }
class CCIfVector<CCAction action> : CCPredicateAction<action>;
class CCIfHolds<list<Predicate> predicates, CCAction action> : CCPredicateAction<action> {
  list<Predicate> Predicates = predicates;
}

// The condition is one of those below, or names a feature as a Predicate does. A `!` negates it.
class CCIf<string condition, CCAction action> : CCPredicateAction<action> {
  string Predicate = condition;
}
class CCIfByVal<CCAction action> : CCIf<"ArgFlags.isByVal()", action>;
class CCIfInReg<CCAction action> : CCIf<"ArgFlags.isInReg()", action>;
class CCIfSRet<CCAction action> : CCIf<"ArgFlags.isSRet()", action>;
class CCIfSplit<CCAction action> : CCIf<"ArgFlags.isSplit()", action>;      // the first of several
class CCIfArgVarArg<CCAction action> : CCIf<"ArgFlags.isVarArg()", action>; // one of the `...`
class CCIfVarArg<CCAction action> : CCIf<"State.isVarArg()", action>;       // the callee has `...`
class CCIfNotVarArg<CCAction action> : CCIf<"!State.isVarArg()", action>;

class CCDelegateTo<CallingConv convention> : CCAction { CallingConv CC = convention; }
class CCCustom<string function> : CCAction { string FuncName = function; } // C++, which is reported

class CCPromoteToType<ValueType type> : CCAction { ValueType DestTy = type; }
class CCPromoteToUpperBitsInType<ValueType type> : CCAction { ValueType DestTy = type; }

// Passes a float or a vector as one integer with its bits.
class CCBitConvertToType<ValueType type> : CCAction { ValueType DestTy = type; }

// Passes the address of a copy.
class CCPassIndirect<ValueType type> : CCAction { ValueType DestTy = type; }

// Takes the first free register. Its shadow is used up with it. A float that is narrower than its
// register has ones above it.
class CCAssignToRegWithShadow<list<Register> registers, list<Register> shadows> : CCAction {
  list<Register> RegList = registers;
  list<Register> ShadowRegList = shadows;
}
class CCAssignToReg<list<Register> registers> : CCAssignToRegWithShadow<registers, []>;

// Takes registers only if all parts fit, except that the first argument to reach the stack may
// leave one of two parts in the last register. The members of an aggregate count together.
class CCAssignToRegBlock<list<Register> registers> : CCAction { list<Register> RegList = registers; }

// A size or an alignment of 0 is that of the part.
class CCAssignToStackWithShadow<int size, int align, list<Register> shadows> : CCAction {
  int Size = size;
  int Align = align;
  list<Register> ShadowRegList = shadows;
}
class CCAssignToStack<int size, int align> : CCAssignToStackWithShadow<size, align, []>;

// Copies a byval argument onto the stack.
class CCPassByVal<int size, int align> : CCAction {
  int Size = size;
  int Align = align;
}

class CalleeSavedRegs<dag registers> { dag SaveList = registers; }

// More than the Target's own list, for some features or ABIs.
class AlsoCalleeSaved<dag registers> {
  dag SaveList = registers;
  list<Predicate> Predicates = [];
}

// The function that does an operation for which there is no instruction. Without one, a product, a
// quotient or a remainder is left to libgcc's, such as "__mulsi3".
class RuntimeLibcall<SDNode operation, ValueType type, string name> {
  SDNode Node = operation;
  ValueType Type = type;
  string Name = name;
  CallingConv ArgumentCC = ?; // if it is not the target's usual one
}

// Floats and atomics are left to the functions that libgcc, libm and libatomic have for them, such
// as "__adddf3". This says that the target's runtime calls one of those differently.
class RenamedLibcall<string usual_name, string name> {
  string UsualName = usual_name;
  string Name = name;
  CallingConv ArgumentCC = ?;
}

// A function with this calling convention keeps every register, and ends with its own node. If it
// has the attribute "interrupt"="N", its address goes in the section whose name ends in that N.
class InterruptHandlers<string convention, SDNode return_node, string vector_section> {
  string Convention = convention;
  SDNode ReturnNode = return_node;
  string VectorSection = vector_section;
}
