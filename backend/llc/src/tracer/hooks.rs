//! The functions of LLVM's that the tracer stops in, and those that it calls.

use std::sync::LazyLock;

use dagdbg_trace::Name;
use regex::bytes::RegexSet;

use super::Mapping;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Hook {
    /// The backend turns to a function.
    Function,
    Course(Course),
    Work(Work),
    /// A dump of machine code comes to an instruction.
    PrintInstruction,
    Tool(Tool),
}

/// The way through a function's blocks and stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Course {
    BeginIrBlock,
    FinishIrBlock,
    FastIsel,
    Combine,
    LegalizeTypes,
    LegalizeVectors,
    Legalize,
    Select,
    Schedule,
    Emit,
    FreeNode,
}

/// The single pieces of work, of which there are many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Work {
    MakeNode,
    Replace(Operands),
    /// It gives a node other operands, or another opcode too.
    Change,
    /// A function of the combiner, which may return a node to replace another.
    Visit,
    MakeInstruction,
    ChangeInstruction,
    PrintFunction,
}

/// How a function that replaces is given the old and the new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operands {
    Nodes,
    Values,
    NodeAndList,
    Lists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tool {
    DumpDag,
    DumpNode,
    DumpBlock,
    DumpSchedule,
    Name,
    ErrorStream,
    Buffer,
    Flush,
    SetBuffer,
}

/// How each symbol begins. Where the parameters are left out, they differ between releases.
const SYMBOLS: [(&str, Hook); 37] = {
    use Hook::{Course as C, Tool as T, Work as W};
    [
        ("_ZN4llvm15MachineFunctionC[12]E", Hook::Function),
        (
            "_ZN4llvm16SelectionDAGISel16SelectBasicBlockE",
            C(Course::BeginIrBlock),
        ),
        (
            "_ZN4llvm16SelectionDAGISel16FinishBasicBlockEv",
            C(Course::FinishIrBlock),
        ),
        ("_ZN4llvm8FastISel13startNewBlockEv", C(Course::FastIsel)),
        ("_ZN4llvm12SelectionDAG7CombineE", C(Course::Combine)),
        (
            "_ZN4llvm12SelectionDAG13LegalizeTypesEv",
            C(Course::LegalizeTypes),
        ),
        (
            "_ZN4llvm12SelectionDAG15LegalizeVectorsEv",
            C(Course::LegalizeVectors),
        ),
        ("_ZN4llvm12SelectionDAG8LegalizeEv", C(Course::Legalize)),
        (
            "_ZN4llvm16SelectionDAGISel22DoInstructionSelectionEv",
            C(Course::Select),
        ),
        ("_ZN4llvm18ScheduleDAGSDNodes3RunE", C(Course::Schedule)),
        (
            "_ZN4llvm18ScheduleDAGSDNodes12EmitScheduleE",
            C(Course::Emit),
        ),
        (
            "_ZN4llvm12SelectionDAG14DeallocateNodeE",
            C(Course::FreeNode),
        ),
        ("_ZN4llvm12SelectionDAG14createOperandsE", W(Work::MakeNode)),
        (
            "_ZN4llvm12SelectionDAG18ReplaceAllUsesWithEPNS_6SDNodeES2_",
            W(Work::Replace(Operands::Nodes)),
        ),
        (
            "_ZN4llvm12SelectionDAG18ReplaceAllUsesWithEPNS_6SDNodeEPK",
            W(Work::Replace(Operands::NodeAndList)),
        ),
        (
            "_ZN4llvm12SelectionDAG18ReplaceAllUsesWithENS_7SDValueE",
            W(Work::Replace(Operands::Values)),
        ),
        (
            "_ZN4llvm12SelectionDAG25ReplaceAllUsesOfValueWithE",
            W(Work::Replace(Operands::Values)),
        ),
        (
            "_ZN4llvm12SelectionDAG26ReplaceAllUsesOfValuesWithE",
            W(Work::Replace(Operands::Lists)),
        ),
        (
            "_ZN4llvm12SelectionDAG18UpdateNodeOperandsE",
            W(Work::Change),
        ),
        ("_ZN4llvm12SelectionDAG11MorphNodeToE", W(Work::Change)),
        (
            "_ZN12_GLOBAL__N_111DAGCombiner[0-9]+visit[A-Z]",
            W(Work::Visit),
        ),
        (
            "_ZNK4llvm[0-9]+[A-Za-z0-9]+TargetLowering17PerformDAGCombineE",
            W(Work::Visit),
        ),
        (
            "_ZN4llvm15MachineFunction18CreateMachineInstrE",
            W(Work::MakeInstruction),
        ),
        (
            "_ZN4llvm15MachineFunction17CloneMachineInstrE",
            W(Work::MakeInstruction),
        ),
        (
            "_ZN4llvm12MachineInstr7setDescE",
            W(Work::ChangeInstruction),
        ),
        ("_ZNK4llvm15MachineFunction5printE", W(Work::PrintFunction)),
        (
            "_ZNK4llvm12MachineInstr5printERNS_11raw_ostreamERNS_17ModuleSlot",
            Hook::PrintInstruction,
        ),
        ("_ZNK4llvm12SelectionDAG4dumpEv", T(Tool::DumpDag)),
        ("_ZNK4llvm12SelectionDAG4dumpEb", T(Tool::DumpDag)),
        (
            "_ZNK4llvm6SDNode4dumpEPKNS_12SelectionDAGE",
            T(Tool::DumpNode),
        ),
        ("_ZNK4llvm17MachineBasicBlock4dumpEv", T(Tool::DumpBlock)),
        (
            "_ZNK4llvm18ScheduleDAGSDNodes12dumpScheduleEv",
            T(Tool::DumpSchedule),
        ),
        ("_ZNK4llvm5Value7getNameEv", T(Tool::Name)),
        ("_ZN4llvm4errsEv", T(Tool::ErrorStream)),
        ("_ZN4llvm11raw_ostream11SetBufferedEv", T(Tool::Buffer)),
        ("_ZN4llvm11raw_ostream14flush_nonemptyEv", T(Tool::Flush)),
        (
            "_ZN4llvm11raw_ostream16SetBufferAndModeE",
            T(Tool::SetBuffer),
        ),
    ]
};

/// A dot marks a part of a function that the compiler has split off. `.llvm.` only makes a name
/// unique.
static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = SYMBOLS.map(|(start, _)| format!(r"(?-u)^{start}[^.]*(\.llvm\.[0-9]+)?$"));
    RegexSet::new(patterns).expect("the patterns are valid")
});

/// A hook, as one of a file's functions.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) hook: Hook,
    pub(super) symbol: Name,
    pub(super) address: u64,
}

/// Those that some symbols of a file stand for, at their addresses in it.
pub(super) fn among<'s>(symbols: impl Iterator<Item = (&'s [u8], u64)>) -> Vec<Site> {
    let wanted = symbols.filter(|(symbol, _)| PATTERNS.is_match(symbol));
    let sites = wanted.filter_map(|(symbol, address)| {
        Some(Site {
            hook: SYMBOLS[PATTERNS.matches(symbol).into_iter().next()?].1,
            symbol: String::from_utf8_lossy(symbol).into(),
            address,
        })
    });
    sites.collect()
}

/// Those of a process.
pub(super) fn sites(files: &[Mapping]) -> impl Iterator<Item = Site> {
    files.iter().flat_map(|file| {
        file.binary.sites().iter().map(|site| Site {
            address: site.address.wrapping_add(file.bias),
            ..site.clone()
        })
    })
}
