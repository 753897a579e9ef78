//! One function's way through a backend.

use std::ops::Range;
use std::sync::Arc;

use crate::{
    Architecture, AssemblyLine, BlockNumber, DagId, DagState, IrLine, Item, Link, Listing,
    Location, MachineFunction, Name, Semantics, Sources, Stack, StageName, Step, TypeAction,
    ValueType,
};

/// Everything that was recorded about one function.
#[derive(Clone, Debug)]
pub struct FunctionTrace {
    /// The function's name, without `@` or quotes.
    pub name: Name,
    /// What is known about the target.
    pub target: TargetInfo,
    /// The variables that its code refers to, if the producer knows them.
    pub globals: Option<Vec<Global>>,
    /// Where its IR came from, if that has debug information.
    pub sources: Option<Sources>,
    /// The blocks that got a DAG, in the order in which they were built.
    pub dags: Vec<DagBlock>,
    /// The stages that ran, in order. After a failure, the last one is the one that failed, as
    /// far as it got.
    pub stages: Vec<Stage>,
    /// Why the run stopped early, if it did.
    pub failure: Option<Failure>,
    /// What could not be recorded and how to get it, one sentence each.
    pub notes: Vec<String>,
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// As the IR writes it, without `@`.
    pub name: Name,
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u64,
    /// Whether it never changes.
    pub is_constant: bool,
    /// The line of the file that defines or declares it, from 1.
    pub line: u32,
}

/// A block that got a DAG. One IR block can make several, as a `switch` does.
#[derive(Clone, Debug)]
pub struct DagBlock {
    /// The machine block that it is emitted into.
    pub number: BlockNumber,
    /// The name of its IR block, which is empty if that is only numbered.
    pub name: Name,
    /// The lines of its IR block, label included.
    pub lines: Option<Range<IrLine>>,
}

/// One pass over the function.
#[derive(Clone, Debug)]
pub struct Stage {
    /// What it is called.
    pub name: StageName,
    /// The function after its work.
    pub state: State,
    /// Its decisions, in order. Undoing them all gives the state of the stage before, or an empty
    /// state if that is of another kind.
    pub steps: Vec<Step>,
    /// Whether a DAG is complete after each step. A log leaves changes out, so there it is not.
    pub has_whole_steps: bool,
    /// What it turned into what, in order.
    pub links: Vec<Link>,
    /// The compiler's own title for it, where its name does not imply one.
    pub title: Option<Name>,
    /// The passes that ran after it and changed nothing. They have no stage of their own.
    pub folded: Vec<StageName>,
}

/// The form that a function has after a stage.
#[derive(Clone, Debug)]
pub enum State {
    /// IR.
    Ir(Listing),
    /// One DAG per block, in the order of their ids. A block that skipped the stage is absent.
    Dags(Vec<DagState>),
    /// Machine code.
    Machine(MachineFunction),
    /// Assembly.
    Assembly(Vec<AssemblyLine>),
}

/// What a producer knows about its target. Any part may be empty.
#[derive(Clone, Debug, Default)]
pub struct TargetInfo {
    /// `riscv32`.
    pub name: Name,
    /// The features in force for this function, without their `+`.
    pub features: Vec<Name>,
    /// What is done with each type that occurs in the function.
    pub type_actions: Vec<(ValueType, TypeAction)>,
    /// The instruction set.
    pub instructions: Arc<[InstructionInfo]>,
    /// The registers that always read as zero, without their `$`, if the producer knows them.
    pub zero_registers: Option<Vec<Name>>,
    /// The registers that a call keeps if its mask lists none, if the producer knows them.
    pub kept_by_calls: Option<Vec<Name>>,
    /// What is true of the machine.
    pub architecture: Option<Arc<Architecture>>,
    /// Whether the function's attributes or the options allow fast-math for nodes without flags.
    pub allows_fast_math: bool,
}

/// An instruction's definition.
#[derive(Clone, Debug)]
pub struct InstructionInfo {
    /// Its opcode.
    pub name: Name,
    /// Its assembly string, with `$operand` placeholders; empty for a pseudo.
    pub assembly: Name,
    /// What it does, as a TableGen dag of generic nodes.
    pub meaning: Option<Name>,
    /// The same, to be evaluated.
    pub semantics: Option<Semantics>,
    /// Whether it stands for other instructions.
    pub is_pseudo: bool,
    /// Where it is defined.
    pub location: Option<Location>,
}

/// Why a function did not compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Whose fault it is.
    pub kind: FailureKind,
    /// The stage that failed.
    pub stage: StageName,
    /// What went wrong, in a sentence.
    pub message: String,
    /// The item at fault, in the state of the stage that failed.
    pub item: Option<Item>,
    /// The IR instruction at fault.
    pub line: Option<IrLine>,
    /// For a loop, the positions of the failed stage's steps that make one turn of it.
    pub cycle: Option<Range<u32>>,
    /// The rest of the compiler's report, line by line.
    pub details: Vec<String>,
    /// The functions that were running when a real compiler crashed.
    pub stack: Option<Arc<Stack>>,
}

/// Whose fault a [`Failure`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The IR is valid, but uses something that the backend does not implement.
    Unsupported,
    /// The target lacks something or contradicts itself, as in "Cannot select".
    Target,
    /// Rewrites keep undoing each other.
    Loop,
    /// The backend broke one of its own rules.
    Bug,
    /// A compiler that runs as another program crashed, gave up, or found its own code wrong.
    Crash,
    /// Such a compiler was stopped for taking too long.
    Timeout,
}

impl FunctionTrace {
    /// A trace without stages.
    pub fn new(name: Name, target: TargetInfo) -> Self {
        Self {
            name,
            target,
            globals: None,
            sources: None,
            dags: Vec::new(),
            stages: Vec::new(),
            failure: None,
            notes: Vec::new(),
        }
    }

    /// The first stage of this name.
    pub fn stage(&self, name: &StageName) -> Option<&Stage> {
        self.stages.iter().find(|stage| stage.name == *name)
    }

    /// The IR that every [`IrLine`] of this trace counts in.
    pub fn ir(&self) -> Option<&Listing> {
        self.stages
            .iter()
            .rev()
            .find_map(|stage| match &stage.state {
                State::Ir(listing) => Some(listing),
                _ => None,
            })
    }

    /// The number and the text that a line has in the user's file, if it is there.
    pub fn source_line(&self, line: IrLine) -> Option<(u32, &str)> {
        let State::Ir(source) = &self.stage(&StageName::IR)?.state else {
            return None;
        };
        let position = match source.counterparts.as_slice() {
            [] => line.0 as usize,
            counterparts => counterparts.iter().position(|other| *other == Some(line))?,
        };
        Some((
            source.first_line + position as u32,
            source.lines.get(position)?,
        ))
    }
}

impl DagBlock {
    /// A block whose IR lines are not known.
    pub fn new(number: BlockNumber, name: Name) -> Self {
        Self {
            number,
            name,
            lines: None,
        }
    }
}

impl Stage {
    /// A stage without steps or links.
    pub fn new(name: StageName, state: State) -> Self {
        Self {
            name,
            state,
            steps: Vec::new(),
            has_whole_steps: false,
            links: Vec::new(),
            title: None,
            folded: Vec::new(),
        }
    }

    /// What LLVM's debug output calls it.
    pub fn title(&self) -> &str {
        self.title.as_deref().unwrap_or(self.name.title())
    }

    /// One block's DAG after this stage.
    pub fn dag(&self, dag: DagId) -> Option<&DagState> {
        let State::Dags(dags) = &self.state else {
            return None;
        };
        let position = dags.binary_search_by_key(&dag, |state| state.dag).ok()?;
        Some(&dags[position])
    }
}

impl InstructionInfo {
    /// An instruction of which only the name is known.
    pub fn new(name: Name) -> Self {
        Self {
            name,
            assembly: Name::default(),
            meaning: None,
            semantics: None,
            is_pseudo: false,
            location: None,
        }
    }
}

impl Failure {
    /// A failure that points at nothing.
    pub fn new(kind: FailureKind, stage: StageName, message: String) -> Self {
        Self {
            kind,
            stage,
            message,
            item: None,
            line: None,
            cycle: None,
            details: Vec::new(),
            stack: None,
        }
    }
}
