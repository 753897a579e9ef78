// What LLVM needs to encode, parse and schedule instructions. It is accepted, so that a description
// can be pasted from LLVM or carried there, and none of it is read.
#library

class FuncUnit;
class Bypass;
class InstrItinClass;
def NoItinerary : InstrItinClass;
class InstrStage<int cycles, list<FuncUnit> units, int increment = -1>;
class InstrItinData<InstrItinClass kind, list<InstrStage> stages, list<int> cycles = [],
                    list<Bypass> bypasses = [], int micro_operations = 1>;
class ProcessorItineraries<list<FuncUnit> units, list<Bypass> bypasses, list<InstrItinData> data>;
def NoItineraries : ProcessorItineraries<[], [], []>;

class SchedReadWrite;
class SchedWrite : SchedReadWrite;
class SchedRead : SchedReadWrite;
class Sched<list<SchedReadWrite> accesses> { list<SchedReadWrite> SchedRW = accesses; }
class SchedMachineModel {
  int IssueWidth = ?;
  int MicroOpBufferSize = ?;
  int LoadLatency = ?;
  int MispredictPenalty = ?;
  bit CompleteModel = ?;
  bit PostRAScheduler = ?;
  ProcessorItineraries Itineraries = ?;
}
def NoSchedModel : SchedMachineModel;
class InSchedModel { SchedMachineModel SchedModel = ?; }
class ProcResource<int count> : InSchedModel { int BufferSize = ?; }
class WriteRes<SchedWrite write, list<ProcResource> resources> : InSchedModel {
  int Latency = ?;
  list<int> ReleaseAtCycles = ?;
}
class ReadAdvance<SchedRead read, int cycles> : InSchedModel;

class DwarfRegNum<list<int> numbers> { list<int> DwarfNumbers = numbers; }
class RegAltNameIndex;

class AsmOperandClass {
  string Name = ?;
  string ParserMethod = ?;
  string PredicateMethod = ?;
  string RenderMethod = ?;
  string DiagnosticType = ?;
  list<AsmOperandClass> SuperClasses = ?;
}
class AsmParser {
  bit ShouldEmitMatchRegisterName = ?;
  bit ShouldEmitMatchRegisterAltName = ?;
  bit AllowDuplicateRegisterNames = ?;
}
class AsmParserVariant {
  int Variant = ?;
  string Name = ?;
  string RegisterPrefix = ?;
}
class AsmWriter {
  string AsmWriterClassName = ?;
  int PassSubtarget = ?;
  int Variant = ?;
  bit isMCAsmWriter = ?;
}
class MnemonicAlias<string from, string to> { list<Predicate> Predicates = []; }
class InstrInfo {
  bit isLittleEndianEncoding = ?;
  bit guessInstructionProperties = ?;
}

class UnusedInRegister {
  string Namespace = "";
  bits<16> HWEncoding = ?;
  list<RegAltNameIndex> RegAltNameIndices = ?;
  list<int> CostPerUse = ?;
  bit CoveredBySubRegs = ?;
}

class UnusedInOperand {
  string OperandType = ?;
  string OperandNamespace = ?;
  string EncoderMethod = ?;
  string DecoderMethod = ?;
  code MCOperandPredicate = ?;
  AsmOperandClass ParserMatchClass = ?;
}

class UnusedInInstruction {
  string Namespace = "";
  string DecoderNamespace = ?;
  string DecoderMethod = ?;
  string PostEncoderMethod = ?;
  string AsmMatchConverter = ?;
  string DisableEncoding = ?;
  bits<64> TSFlags = ?;
  InstrItinClass Itinerary = ?;
  list<SchedReadWrite> SchedRW = ?;
  int CodeSize = ?;
  bit isCodeGenOnly = ?;
  bit isAsmParserOnly = ?;
  bit isCommutable = ?;
  bit isCompare = ?;
  bit isMoveImm = ?;
  bit isMoveReg = ?;
  bit isAdd = ?;
  bit isSelect = ?;
  bit isIndirectBranch = ?;
  bit isAsCheapAsAMove = ?;
  bit isNotDuplicable = ?;
  bit canFoldAsLoad = ?;
  bit hasCtrlDep = ?;
  bit hasNoSchedulingInfo = ?;
  bit hasExtraSrcRegAllocReq = ?;
  bit hasExtraDefRegAllocReq = ?;
  bit mayRaiseFPException = ?;
}

class UnusedInTarget {
  InstrInfo InstructionSet = ?;
  list<AsmParser> AssemblyParsers = ?;
  list<AsmParserVariant> AssemblyParserVariants = ?;
  list<AsmWriter> AssemblyWriters = ?;
  int AllowRegisterRenaming = ?;
}
