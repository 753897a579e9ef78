//! Turns the script's lines into what a log with assertions would have told the reader.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use super::REMEDY;
use crate::dag::{DagStage, Report, Role};
use crate::log::Reader;
use crate::syntax::instruction::parse_label;
use crate::syntax::node::Label;

/// How gdb's own reports on llc's processes and threads begin.
const NEWS: [&str; 6] = [
    "[Inferior ",
    "[New ",
    "[Thread ",
    "[Detaching ",
    "Program terminated with",
    "The program no longer exists",
];

#[derive(Default)]
pub(in crate::driver) struct Translator {
    is_ready: bool,
    /// What gdb said before the script was ready.
    preamble: Vec<String>,
    running: Option<DagStage>,
    expected: Option<Expected>,
    status: Option<ExitStatus>,
}

/// What the next lines are.
enum Expected {
    /// A node above its operands, and the lines of that so far.
    Tree(Role, Vec<String>),
    BlockLabel,
    /// Everything up to the script's next line is of no interest.
    Nothing,
}

impl Translator {
    /// Returns whether the line was gdb's. Any other is llc's own.
    pub(in crate::driver) fn line(&mut self, line: &str, reader: &mut Reader) -> bool {
        if let Some(message) = line.strip_prefix("@dagdbg ") {
            self.end_tree(reader);
            self.message(message, reader);
            return true;
        }
        if !self.is_ready {
            self.preamble.push(line.to_owned());
            return true;
        }
        if NEWS.iter().any(|start| line.starts_with(start)) {
            return true;
        }
        match (self.expected.take(), reader.recording.block()) {
            (Some(Expected::Tree(role, mut lines)), _) => {
                lines.push(line.to_owned());
                self.expected = Some(Expected::Tree(role, lines));
            }
            (Some(Expected::BlockLabel), Some(block)) => {
                block.identity = parse_label(line).map(|header| (header.number, header.name));
                self.expected = Some(Expected::Nothing);
            }
            // An unused dump ends at its first blank line; llc's own lines may follow.
            (Some(Expected::Nothing), _) => {
                self.expected = (!line.is_empty()).then_some(Expected::Nothing)
            }
            _ => return false,
        }
        true
    }

    /// The end of a sentence on why nothing could be recorded.
    pub(in crate::driver) fn obstacle(&self) -> Option<String> {
        let said = |words| self.preamble.iter().any(|line| line.contains(words));
        let cause = if self.is_ready {
            return None;
        } else if said("not in executable format") {
            "is a script, which gdb cannot look into; name the program that it calls"
        } else if said("Temporary breakpoint 1,") || said("Function \"main\" not defined") {
            "does not export SelectionDAG::dump for gdb to call; use a build with a shared libLLVM"
        } else {
            "gdb cannot run it; allow ptrace"
        };
        Some(format!("{cause}, or {REMEDY}"))
    }

    /// How llc ended, which gdb's own status does not tell.
    pub(in crate::driver) fn status(&self) -> Option<ExitStatus> {
        self.status
    }

    /// Reports the operands first, as a log does that shows each node being made.
    fn end_tree(&mut self, reader: &mut Reader) {
        if let (Some(Expected::Tree(role, lines)), Some(block)) =
            (self.expected.take(), reader.recording.block())
            && let Some((top, operands)) = lines.split_first()
        {
            for operand in operands.iter().rev() {
                block.report(Report::Node(Role::Shown, operand));
            }
            block.report(Report::Node(role, top));
        }
    }

    fn message(&mut self, message: &str, reader: &mut Reader) {
        reader.end_section();
        let (word, argument) = message.split_once(' ').unwrap_or((message, ""));
        match word {
            "ready" => self.is_ready = true,
            "exit" => {
                self.status = argument
                    .parse()
                    .ok()
                    .map(|code: i32| ExitStatus::from_raw(code << 8))
            }
            "signal" => self.status = argument.parse().ok().map(ExitStatus::from_raw),
            "focus" => reader.arrive(),
            "freed" => {
                if let (Ok(address), Some(block)) =
                    (u64::from_str_radix(argument, 16), reader.recording.block())
                {
                    block.forget(Label::Address(address));
                }
            }
            "ir-block" => reader.recording.begin_ir_block(),
            "finish-ir-block" => reader.recording.finish_ir_block(),
            "fast-isel" => reader.recording.notice_fast_isel(),
            "checkpoint" => reader.expect_dag(None),
            "replaced" => self.expected = Some(Expected::Tree(Role::Replaced, Vec::new())),
            "replacement" => self.expected = Some(Expected::Tree(Role::Replacement, Vec::new())),
            "block" => self.expected = Some(Expected::BlockLabel),
            "emit" => reader.expect_schedule(),
            "done" => reader.recording.end_block(),
            _ => self.enter(message, reader),
        }
    }

    /// A stage begins, and the dump that follows is the result of the one before.
    fn enter(&mut self, function: &str, reader: &mut Reader) {
        let entered = match (function, self.running) {
            ("combine 0", _) => DagStage::Combine1,
            ("legalize-types", Some(DagStage::LegalizeVectors)) => DagStage::LegalizeVectorTypes,
            ("legalize-types", _) => DagStage::LegalizeTypes,
            ("combine 1", _) => DagStage::CombineTypes,
            ("legalize-vectors", _) => DagStage::LegalizeVectors,
            ("combine 2", _) => DagStage::CombineVectors,
            ("legalize", _) => DagStage::Legalize,
            ("combine 3", _) => DagStage::Combine2,
            ("select", _) => DagStage::Select,
            ("schedule", _) => DagStage::Schedule,
            _ => return,
        };
        let finished = match (self.running.replace(entered), entered) {
            (_, DagStage::Combine1) | (None, _) => DagStage::Build,
            // LLVM goes straight on when no vector needed work, and its own log has no such stage.
            (Some(DagStage::LegalizeVectors), DagStage::Legalize) => {
                self.expected = Some(Expected::Nothing);
                if let Some(block) = reader.recording.block() {
                    block.announce(entered);
                }
                return;
            }
            (Some(running), _) => running,
        };
        reader.recording.block_for(finished, None).announce(entered);
        reader.expect_dag(Some(finished));
    }
}
