//! What the tracer tells the thread that reads llc's output.

use dagdbg_trace::Maker;

use super::Backtrace;
use crate::dag::DagStage;
use crate::machine::{Made, Rewrite};

/// It belongs at an offset in llc's output.
pub(crate) struct Notice {
    pub(crate) offset: u64,
    /// `None` says that the output up to the next notice is what the tracer has asked for.
    pub(crate) event: Option<Event>,
}

/// Nodes and DAGs are as LLVM's `dump` prints them.
pub(crate) enum Event {
    /// Nothing but the end of what was asked for.
    Printed,
    /// The end of a sentence on why nothing could be watched.
    Obstacle(String),
    /// The function to record has its turn.
    Focus,
    /// A stack that later events refer to.
    Backtrace(Backtrace),
    BeginIrBlock,
    FinishIrBlock,
    FastIsel,
    /// A stage begins, with the DAG that the one before it left, unless llc logs that itself.
    Stage {
        entered: DagStage,
        finished: Option<(DagStage, String)>,
    },
    /// The block that is about to be scheduled.
    Block(String),
    /// It is about to be emitted, in this order unless llc logs that itself.
    Emit(Option<String>),
    Freed(u64),
    /// A node is being made. `Made` follows once it is complete.
    Making(Maker),
    Made {
        node: String,
        /// Whether it is an old one that was given another opcode.
        is_morphed: bool,
    },
    /// The uses of a node go to another. Only those of one result do, if these are given.
    Replacing {
        from: String,
        to: String,
        results: Option<[u32; 2]>,
        maker: Maker,
    },
    /// A node has been changed in place.
    Changed {
        before: String,
        after: String,
        maker: Maker,
    },
    /// A rewrite has ended, and left this DAG.
    Settled(Option<String>),
    /// The instruction at this position of the dump that is under way is new, or has a new opcode.
    Instruction(usize, Made),
    /// FastISel or GlobalISel turns to this instruction of the IR.
    Translating {
        text: String,
        is_backwards: bool,
    },
    /// GlobalISel has taken a step, and left this function.
    Rewritten(Rewrite, String),
    /// The function has too many rewrites, so only its stages are recorded from here on.
    Overwhelmed,
    Crashed(Maker),
}
