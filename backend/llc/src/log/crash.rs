//! What LLVM prints when it gives up.

use dagdbg_trace::{BlockNumber, FailureKind, Instruction, InstructionId, MachineFunction};

use super::culprit;
use crate::machine::Pass;
use crate::syntax::instruction;
use crate::syntax::text::{leading_number, number_after};

/// Enough for the verifier's report and the top of a backtrace.
const MAX_DETAILS: usize = 60;

const FATAL: [&str; 2] = ["LLVM ERROR: ", "error in backend: "];
const ASSERTION: [&str; 2] = ["Assertion `", "Assertion failed: "];
/// How a report starts that gives no reason.
const WORDLESS: [&str; 3] = [
    "PLEASE submit a bug report",
    "Stack dump:",
    "Segmentation fault",
];
/// How a message starts if the target lacks a pattern or a legalization.
const NO_RULE: [&str; 2] = ["Cannot select", "Do not know how to"];

#[derive(Debug)]
pub(super) struct Crash {
    pub(super) kind: FailureKind,
    /// LLVM's own sentence, if it had time for one.
    pub(super) message: Option<String>,
    pub(super) details: Vec<String>,
}

impl Crash {
    /// The report that `line` starts, if any. `previous` is the line before it.
    pub(super) fn begin(line: &str, previous: &str) -> Option<Self> {
        let text = line.trim_start();
        // Globals, metadata and directives hold the compiled program's strings.
        if text.starts_with(['@', '!', '.']) {
            return None;
        }
        let message = message(text, previous);
        if message.is_none() && !WORDLESS.iter().any(|mark| text.starts_with(mark)) {
            return None;
        }
        let lacks_rule = |message: &String| NO_RULE.iter().any(|it| message.starts_with(it));
        let kind = match message.as_ref().is_some_and(lacks_rule) {
            true => FailureKind::Target,
            false => FailureKind::Crash,
        };
        // An assertion's line also has the file and the function.
        let has_more = ASSERTION.iter().any(|mark| text.contains(mark));
        Some(Self {
            kind,
            message,
            details: Vec::from_iter(has_more.then(|| text.to_owned())),
        })
    }

    pub(super) fn add_line(&mut self, line: &str) {
        const NOISE: [&str; 5] = [
            "PLEASE submit",
            "In function: ",
            "Stack dump",
            "Program arguments:",
            "' on module '",
        ];
        // Where the target lacks a rule, the stack is always the same.
        let is_wanted = self.kind != FailureKind::Target && !line.is_empty();
        if !is_wanted || NOISE.iter().any(|noise| line.contains(noise)) {
            return;
        }
        let line = match line.trim_start().strip_prefix('#').and_then(leading_number) {
            Some((_, frame)) => short_frame(frame),
            None => Some(line.to_owned()),
        };
        self.details
            .extend(line.filter(|_| self.details.len() < MAX_DETAILS));
    }

    pub(super) fn is_from_verifier(&self) -> bool {
        self.message
            .as_ref()
            .is_some_and(|message| message.starts_with("Bad machine code"))
    }

    /// What follows "Cannot select: ": a node, or `intrinsic %llvm.name`.
    pub(super) fn unselected(&self) -> Option<&str> {
        self.message.as_ref()?.strip_prefix("Cannot select: ")
    }

    /// The innermost pass that the stack dump names.
    pub(super) fn pass(&self) -> Option<&str> {
        self.details.iter().rev().find_map(|line| {
            let (_, rest) = line.split_once("Running pass '")?;
            Some(rest.split_once("' on ")?.0)
        })
    }

    /// The pass that it happened in. The verifier only finds what the pass before it did.
    pub(super) fn failing_pass(&self) -> Option<Pass> {
        let by_message = self.message.as_deref().and_then(culprit::global_isel_pass);
        let by_stack = || Some(Pass::new(self.pass()?, None));
        by_message
            .or_else(by_stack)
            .filter(|_| !self.is_from_verifier())
    }

    /// The instruction that GlobalISel gave up on, as text.
    pub(super) fn generic_instruction(&self) -> Option<&str> {
        culprit::global_isel_instruction(self.message.as_ref()?)
    }

    /// The instruction that the report is about.
    pub(super) fn instruction(&self, function: &MachineFunction) -> Option<InstructionId> {
        let (block, text) = match self.generic_instruction() {
            Some(text) => (None, text),
            None => self
                .verifier_place()
                .map(|(block, text)| (Some(block), text))?,
        };
        let blamed = instruction::parse(text)?;
        let blocks = function.blocks.iter();
        let blocks = blocks.filter(|other| block.is_none_or(|block| other.header.number == block));
        let mut candidates = blocks
            .flat_map(|block| &block.instructions)
            .filter(|other| other.opcode == blamed.opcode);
        let exact = candidates
            .clone()
            .find(|other| have_same_operands(other, &blamed));
        Some(exact.or(candidates.next())?.id)
    }

    /// The block and the instruction that the verifier's first complaint is about.
    fn verifier_place(&self) -> Option<(BlockNumber, &str)> {
        let first_complaint = self
            .details
            .iter()
            .take_while(|line| line.starts_with("- "));
        let field = |name| {
            first_complaint
                .clone()
                .find_map(|line| line.strip_prefix(name))
        };
        let block = BlockNumber(number_after(field("- basic block: ")?, "%bb.")?);
        let text = field("- instruction: ")?;
        Some((block, text.split_once("B\t").map_or(text, |(_, text)| text)))
    }
}

/// LLVM's reason for giving up, if this line has it.
fn message(text: &str, previous: &str) -> Option<String> {
    if let Some((_, message)) = FATAL.iter().find_map(|mark| text.split_once(mark)) {
        Some(message.to_owned())
    } else if text.starts_with("Cannot select: ") {
        Some(text.to_owned())
    } else if text.starts_with("*** Bad machine code: ") {
        Some(text.trim_matches(['*', ' ']).to_owned())
    } else if let Some(start) = ASSERTION.iter().find_map(|mark| text.find(mark)) {
        Some(text[start..].to_owned())
    } else if text.starts_with("UNREACHABLE executed") {
        Some(format!("{previous} ({text})").trim().to_owned())
    } else {
        None
    }
}

/// A frame of the backtrace as its function and source line, unless it has no name or only
/// belongs to the dying.
fn short_frame(frame: &str) -> Option<String> {
    const DYING: [&str; 8] = [
        "llvm::sys::",
        "SignalHandler",
        "__",
        "raise",
        "abort",
        "llvm::report_fatal_error",
        "llvm::llvm_unreachable",
        "_start",
    ];
    let (_address, rest) = frame.trim_start().split_once(' ')?;
    let (function, place) = rest.rsplit_once(' ')?;
    let name = function
        .trim_start_matches("(anonymous namespace)::")
        .split('(')
        .next()?;
    let source = place.rsplit('/').next().filter(|_| !place.starts_with('('));
    let is_own = !DYING.iter().any(|dying| name.starts_with(dying));
    is_own.then(|| {
        format!("  in {name} {}", source.unwrap_or_default())
            .trim_end()
            .to_owned()
    })
}

/// The verifier prints an instruction on its own, with more words around its registers.
fn have_same_operands(one: &Instruction, other: &Instruction) -> bool {
    use dagdbg_trace::MachineOperand::{Address, Register, RegisterMask, Verbatim};
    one.operands
        .iter()
        .zip(&other.operands)
        .all(|pair| match pair {
            (Register(one), Register(other)) => one.register == other.register,
            (
                Address(_) | RegisterMask(_) | Verbatim(_),
                Address(_) | RegisterMask(_) | Verbatim(_),
            ) => true,
            (one, other) => one == other,
        })
}
