//! llc's work on machine code: where each instruction comes from, and GlobalISel's single rewrites.

use std::io;

use dagdbg_trace::Maker;
use rustc_hash::FxHashMap;

use super::Watcher;
use crate::machine::{Made, Rewrite};
use crate::tracer::hooks::{CodeWork, Hook, Tool};
use crate::tracer::{Event, Stopped};

#[derive(Default)]
pub(super) struct Code {
    /// The `MachineFunction`.
    function: u64,
    /// Whether it is between GlobalISel's first pass and the end of its last.
    is_generic: bool,
    /// How many instructions of the IR have had their turn.
    turns: usize,
    is_translating: bool,
    /// The instructions made or changed since the last dump, by their addresses.
    made: FxHashMap<u64, Made>,
    /// How many instructions the dump that is under way has printed.
    printed: usize,
    /// The latest rewrite. It is shown only when the next begins, because the code that it has made
    /// dead is swept away after it.
    rewrite: Option<(Phase, Rewrite)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Running,
    Returned,
    /// No known function is at work, so the erasure of an instruction is all that tells of it.
    Erasure,
}

/// What is to be done when a call returns.
pub(super) enum Sequel {
    Make(Maker),
    EndTranslation,
    EndRewrite,
    SetGeneric(bool),
    EndDump,
}

impl Watcher<'_> {
    /// llc stands at the start of the function at `address`.
    pub(super) fn begin_on_code(
        &mut self,
        thread: &mut dyn Stopped,
        work: CodeWork,
        address: u64,
    ) -> io::Result<Option<Sequel>> {
        let (this, first) = (thread.argument(0), thread.argument(1));
        let phase = self.code.rewrite.as_ref().map(|(phase, _)| *phase);
        let is_rewriting = phase == Some(Phase::Running);
        let is_sweeping = work == CodeWork::Erase && phase == Some(Phase::Returned);
        if !is_rewriting && !is_sweeping {
            self.show_rewrite(thread);
        }
        Ok(match work {
            CodeWork::Make => {
                self.code.function = this;
                Some(Sequel::Make(self.maker(thread, Some(address))))
            }
            CodeWork::Change => {
                let maker = self.maker(thread, Some(address));
                let made = self.code.made_by(maker);
                self.code.made.entry(this).or_insert(made);
                None
            }
            CodeWork::Erase => {
                if self.code.is_generic && !is_rewriting && !is_sweeping {
                    self.begin_rewrite(thread, Phase::Erasure, this, address);
                }
                None
            }
            CodeWork::Rewrite if is_rewriting => None,
            CodeWork::Rewrite => {
                self.begin_rewrite(thread, Phase::Running, first, address);
                Some(Sequel::EndRewrite)
            }
            CodeWork::Translate { is_backwards } => {
                let text = self.printer.print(thread, Tool::DumpValue, &[first]);
                self.printer.send(Event::Translating { text, is_backwards });
                (self.code.turns, self.code.is_translating) = (self.code.turns + 1, true);
                Some(Sequel::EndTranslation)
            }
            CodeWork::Pass { leaves_generic } => Some(Sequel::SetGeneric(leaves_generic)),
            CodeWork::Dump => {
                self.code.function = this;
                if self.code.made.is_empty() {
                    return Ok(None);
                }
                self.code.printed = 0;
                self.switch(thread, true, |hook| hook == Hook::PrintInstruction)?;
                Some(Sequel::EndDump)
            }
        })
    }

    pub(super) fn end_on_code(
        &mut self,
        thread: &mut dyn Stopped,
        sequel: Sequel,
    ) -> io::Result<()> {
        match sequel {
            Sequel::Make(maker) => {
                let made = self.code.made_by(maker);
                self.code.made.insert(thread.result(), made);
            }
            Sequel::EndTranslation => self.code.is_translating = false,
            Sequel::EndRewrite => {
                // Each of these functions returns a `bool` or an enum that is 0 if it did nothing.
                let has_acted = thread.result() as u8 != 0;
                let rewrite = self.code.rewrite.take().filter(|_| has_acted);
                self.code.rewrite = rewrite.map(|(_, it)| (Phase::Returned, it));
            }
            Sequel::SetGeneric(is_generic) => self.code.is_generic = is_generic,
            Sequel::EndDump => {
                self.code.made.clear();
                self.code.turns = 0;
                self.switch(thread, false, |hook| hook == Hook::PrintInstruction)?;
            }
        }
        Ok(())
    }

    fn begin_rewrite(
        &mut self,
        thread: &mut dyn Stopped,
        phase: Phase,
        subject: u64,
        address: u64,
    ) {
        if self.printer.is_exhausted() {
            return;
        }
        let rewrite = Rewrite {
            subject: self
                .printer
                .print(thread, Tool::DumpInstruction, &[subject]),
            makers: vec![self.maker(thread, Some(address))],
        };
        self.code.rewrite = Some((phase, rewrite));
    }

    fn show_rewrite(&mut self, thread: &mut dyn Stopped) {
        let Some((_, mut rewrite)) = self.code.rewrite.take() else {
            return;
        };
        // The calls that made something say more than the one that the rewrite began with.
        if !self.code.made.is_empty() {
            let mut made = Vec::from_iter(self.code.made.drain().map(|(_, it)| it));
            made.sort_by_key(|it| it.maker.route.last().map(|hit| hit.count));
            rewrite.makers = made.into_iter().map(|it| it.maker).collect();
        }
        let dump = (self.printer).print_much(thread, Tool::DumpFunction, &[self.code.function]);
        self.printer.send(Event::Rewritten(rewrite, dump));
    }

    pub(super) fn print_instruction(&mut self, thread: &mut dyn Stopped) {
        if let Some(made) = self.code.made.remove(&thread.argument(0)) {
            self.printer
                .send(Event::Instruction(self.code.printed, made));
        }
        self.code.printed += 1;
    }
}

impl Code {
    fn made_by(&self, maker: Maker) -> Made {
        let turn = self.is_translating.then(|| self.turns - 1);
        Made { maker, turn }
    }
}
