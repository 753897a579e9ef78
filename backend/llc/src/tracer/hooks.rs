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
    /// One of `-debug-counter`'s counters is asked whether something may happen.
    Count,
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
    Code(CodeWork),
}

/// The work on machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum CodeWork {
    Make,
    /// It gives an instruction another opcode.
    Change,
    Erase,
    /// FastISel or GlobalISel turns to an instruction of the IR.
    Translate {
        is_backwards: bool,
    },
    /// GlobalISel tries to rewrite an instruction.
    Rewrite,
    /// The first or the last pass of GlobalISel's.
    Pass {
        leaves_generic: bool,
    },
    Dump,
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
    DumpValue,
    DumpInstruction,
    DumpFunction,
    Name,
    ErrorStream,
    Buffer,
    Flush,
    SetBuffer,
}

/// How each symbol goes on after `_ZN`. Where the parameters are left out, they differ between
/// releases.
#[rustfmt::skip]
const SYMBOLS: &[(&str, Hook)] = {
    use {CodeWork::*, Course::*, Operands::*, Tool::*};
    use Hook::{Course as C, Tool as T, Work as W};
    const fn code(work: CodeWork) -> Hook {
        W(Work::Code(work))
    }
    &[
        ("4llvm15MachineFunctionC[12]E", Hook::Function),
        ("4llvm12DebugCounter17shouldExecuteImplE", Hook::Count),

        ("4llvm16SelectionDAGISel16SelectBasicBlockE", C(BeginIrBlock)),
        ("4llvm16SelectionDAGISel16FinishBasicBlockEv", C(FinishIrBlock)),
        ("4llvm8FastISel13startNewBlockEv", C(FastIsel)),
        ("4llvm12SelectionDAG7CombineE", C(Combine)),
        ("4llvm12SelectionDAG13LegalizeTypesEv", C(LegalizeTypes)),
        ("4llvm12SelectionDAG15LegalizeVectorsEv", C(LegalizeVectors)),
        ("4llvm12SelectionDAG8LegalizeEv", C(Legalize)),
        ("4llvm16SelectionDAGISel22DoInstructionSelectionEv", C(Select)),
        ("4llvm18ScheduleDAGSDNodes3RunE", C(Schedule)),
        ("4llvm18ScheduleDAGSDNodes12EmitScheduleE", C(Emit)),
        ("4llvm12SelectionDAG14DeallocateNodeE", C(FreeNode)),

        // GCC copies this one for some numbers of operands, which leaves the first arguments alone.
        (r"4llvm12SelectionDAG14createOperandsE(.*\.constprop\.[0-9]+)?", W(Work::MakeNode)),
        ("4llvm12SelectionDAG18ReplaceAllUsesWithEPNS_6SDNodeES2_", W(Work::Replace(Nodes))),
        ("4llvm12SelectionDAG18ReplaceAllUsesWithEPNS_6SDNodeEPK", W(Work::Replace(NodeAndList))),
        ("4llvm12SelectionDAG18ReplaceAllUsesWithENS_7SDValueE", W(Work::Replace(Values))),
        ("4llvm12SelectionDAG25ReplaceAllUsesOfValueWithE", W(Work::Replace(Values))),
        ("4llvm12SelectionDAG26ReplaceAllUsesOfValuesWithE", W(Work::Replace(Lists))),
        ("4llvm12SelectionDAG18UpdateNodeOperandsE", W(Work::Change)),
        ("4llvm12SelectionDAG11MorphNodeToE", W(Work::Change)),
        ("12_GLOBAL__N_111DAGCombiner[0-9]+visit[A-Z]", W(Work::Visit)),
        ("K4llvm[0-9]+[A-Za-z0-9]+TargetLowering17PerformDAGCombineE", W(Work::Visit)),

        ("4llvm15MachineFunction18CreateMachineInstrE", code(Make)),
        ("4llvm15MachineFunction17CloneMachineInstrE", code(Make)),
        ("4llvm12MachineInstr7setDescE", code(Change)),
        ("4llvm12MachineInstr15eraseFromParentEv", code(Erase)),
        ("4llvm8FastISel17selectInstructionE", code(Translate { is_backwards: true })),
        ("4llvm12IRTranslator9translateERKNS_11Instr", code(Translate { is_backwards: false })),
        ("4llvm12IRTranslator20runOnMachineFunctionE", code(Pass { leaves_generic: true })),
        ("4llvm17InstructionSelect20runOnMachineFunctionE", code(Pass { leaves_generic: false })),
        ("4llvm15LegalizerHelper17legalizeInstrStepE", code(Rewrite)),
        ("4llvm28LegalizationArtifactCombiner21tryCombineInstructionE", code(Rewrite)),
        ("K12_GLOBAL__N_1[A-Za-z0-9]+13tryCombineAllE", code(Rewrite)),
        ("4llvm17InstructionSelect11selectInstrE", code(Rewrite)),
        ("K4llvm15MachineFunction5printE", code(Dump)),
        ("K4llvm12MachineInstr5printERNS_11raw_ostreamERNS_17ModuleSlot", Hook::PrintInstruction),

        ("K4llvm12SelectionDAG4dumpE[vb]", T(DumpDag)),
        ("K4llvm6SDNode4dumpEPKNS_12SelectionDAGE", T(DumpNode)),
        ("K4llvm17MachineBasicBlock4dumpEv", T(DumpBlock)),
        ("K4llvm18ScheduleDAGSDNodes12dumpScheduleEv", T(DumpSchedule)),
        ("K4llvm5Value4dumpEv", T(DumpValue)),
        ("K4llvm12MachineInstr4dumpEv", T(DumpInstruction)),
        ("K4llvm15MachineFunction4dumpEv", T(DumpFunction)),
        ("K4llvm5Value7getNameEv", T(Name)),
        ("4llvm4errsEv", T(ErrorStream)),
        ("4llvm11raw_ostream11SetBufferedEv", T(Buffer)),
        ("4llvm11raw_ostream14flush_nonemptyEv", T(Flush)),
        ("4llvm11raw_ostream16SetBufferAndModeE", T(SetBuffer)),
    ]
};

/// A dot marks a part of a function that the compiler has split off. `.llvm.` only makes a name
/// unique.
static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let patterns = SYMBOLS
        .iter()
        .map(|(start, _)| format!(r"(?-u)^_ZN{start}[^.]*(\.llvm\.[0-9]+)?$"));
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
