//! Why a stage gave up.

use dagdbg_trace::{FailureKind, InstructionId, IrLine, NodeId};

pub(crate) type Result<T> = std::result::Result<T, Fault>;

/// A failure, before the pipeline has added which stage and block it happened in.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) kind: FailureKind,
    pub(crate) message: String,
    pub(crate) node: Option<NodeId>,
    pub(crate) instruction: Option<InstructionId>,
    pub(crate) line: Option<IrLine>,
    pub(crate) details: Vec<String>,
}

impl Fault {
    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            node: None,
            instruction: None,
            line: None,
            details: Vec::new(),
        }
    }

    /// Valid IR that the backend does not implement. `what` is a noun phrase.
    pub(crate) fn unsupported(what: impl std::fmt::Display) -> Self {
        Self::new(
            FailureKind::Unsupported,
            format!("the built-in backend does not support {what}"),
        )
    }

    /// Something that the target's description lacks or gets wrong.
    pub(crate) fn target(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Target, message)
    }

    pub(crate) fn bug(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Bug, message)
    }

    pub(crate) fn with_details(self, details: Vec<String>) -> Self {
        Self { details, ..self }
    }

    pub(crate) fn at_node(self, node: NodeId) -> Self {
        Self {
            node: self.node.or(Some(node)),
            ..self
        }
    }

    pub(crate) fn at_instruction(self, instruction: InstructionId) -> Self {
        Self {
            instruction: self.instruction.or(Some(instruction)),
            ..self
        }
    }

    pub(crate) fn at_line(self, line: IrLine) -> Self {
        Self {
            line: self.line.or(Some(line)),
            ..self
        }
    }
}
