//! The recorded run of a SelectionDAG backend.
//!
//! A producer fills in one [`FunctionTrace`] per function, and everything that shows a run reads
//! only that. A trace is a list of [`Stage`]s. Each holds the [`State`] after its work, the
//! [`Step`]s that led there from the stage before, and the [`Link`]s that say what became of what.
//!
//! Nodes and instructions are immutable and shared: a snapshot points at the same allocation as
//! the one before it wherever nothing changed.

mod architecture;
mod candidate;
mod dag;
mod decision;
mod format;
mod lineage;
mod listing;
mod machine;
mod maker;
mod meaning;
mod processor;
mod query;
mod registers;
mod run;
mod saved;
mod source;
mod stage_name;
mod step;
mod value_type;

pub use architecture::{AddressPart, Architecture, ByteOrder, NodeMeaning, Relocation, Threads};
pub use candidate::{Candidate, Verdict};
pub use dag::{
    Access, Conversion, DagId, DagState, Dependence, Detail, EdgeKind, Flag, Flags, FloatLiterals,
    Graph, KnownBits, Label, Node, NodeId, OpcodeKind, ResultType, Schedule, Unit, UnitId, Use,
    Value,
};
pub use decision::{Decision, Fate, Rival, Weight};
pub use format::{Document, Format, Selection};
pub use lineage::{Certainty, Item, Link, Origin, Relation};
pub use listing::{AssemblyLine, IrLine, Listing};
pub use machine::{
    Address, BlockHeader, BlockNumber, Declaration, Instruction, InstructionId, MachineBlock,
    MachineFunction, MachineOperand, MemoryOperand, Object, Register, RegisterOperand, StackObject,
    StackOffset, kept_registers,
};
pub use maker::{Hit, Maker, Stack, StackFrame};
pub use meaning::{InputKind, InstructionInput, Semantics, Term};
pub use processor::{
    Conventions, Home, Member, PassedAs, Passing, Processor, Prototype, RegisterId, RegisterInfo,
    Returning, Signature, Slot, Source,
};
pub use query::{BlockFilter, Frame, Mark, Moment, Move, Moves, Snapshot, Spot, Timeline};
pub use registers::{Bank, Footprint, RegisterFile, RegisterPart};
pub use run::{
    DagBlock, Failure, FailureKind, FunctionTrace, Global, InstructionInfo, Stage, State,
    TargetInfo,
};
pub use saved::{
    Contents, ModuleAssembly, PackedTrace, SavedFunction, SavedRun, SavedRunError, pack_json,
    unpack_json,
};
pub use source::{SourceFile, SourcePlace, Sources};
pub use stage_name::StageName;
pub use step::{Change, Direction, Location, Step};
pub use value_type::{FloatType, Overloaded, Scalar, TypeAction, ValueType};

/// A short immutable string that is cheap to clone.
pub type Name = smol_str::SmolStr;
