//! What has been read about one function so far.

mod assembling;
mod block_numbers;
mod failure;

use std::sync::Arc;
use std::time::Duration;

use dagdbg_trace::{BlockNumber, DagBlock, DagId, FloatLiterals, Listing, Name, Stack, StageName};

use super::crash::Crash;
use crate::dag::{self, BlockLog, BlockStage, DagStage, Report, Role};
use crate::machine::{Made, Newcomer, Pass, Passes, Rewrite, Selected};
use crate::origin::{self, IrBlocks, Tie, Turns};
use crate::syntax::heading::Moment;
use crate::syntax::node::split_label;
use crate::syntax::text::clean;
use crate::tracer::Backtrace;

#[derive(Default)]
pub(crate) struct Recording {
    name: Name,
    /// The function as the user wrote it.
    source: Option<Listing>,
    /// The function as instruction selection got it.
    ir: Option<Listing>,
    ir_blocks: IrBlocks,
    literals: FloatLiterals,
    finished: Vec<Block>,
    current: Option<BlockLog>,
    /// The nodes made since the last block. They matter only if the next DAG is never dumped.
    building: Vec<String>,
    passes: Passes,
    /// The pass of the last `-print-before` dump, whose result the next dump shows.
    entered: Option<Pass>,
    assembly: Vec<Name>,
    crash: Option<Crash>,
    /// Where selection is among the IR blocks, if the tracer tells.
    turn: Option<Turn>,
    has_fast_isel: bool,
    milestones: usize,
    backtraces: Vec<Backtrace>,
    crash_stack: Option<Arc<Stack>>,
    /// Where some instructions of the next dump come from, by their positions in it.
    made: Vec<(usize, Made)>,
    turns: Option<Turns>,
}

/// LLVM selects an IR block's instructions, and then finishes it, which builds a `switch`'s blocks.
#[derive(Clone, Copy, Default)]
struct Turn {
    finished: usize,
    is_finishing: bool,
}

#[derive(Clone)]
struct Block {
    info: DagBlock,
    /// The position of its IR block.
    source: Option<usize>,
    stages: Vec<BlockStage>,
}

/// Why there are no more lines.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ending {
    /// There are; this is a look at a run in progress.
    Running,
    /// The file ends, and only its lines tell whether the run did.
    EndOfLog,
    Success,
    /// llc ended with an error or a signal, which the text describes.
    Died(String),
    /// We stopped it, for a loop or because this much time had passed.
    Stopped(Duration),
}

impl Recording {
    pub(super) fn new(name: Name) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }

    /// Whether nothing of the backend's work has been seen.
    pub(crate) fn is_empty(&self) -> bool {
        self.finished.is_empty() && self.current.is_none() && self.passes.last().is_none()
    }

    pub(crate) fn has_crashed(&self) -> bool {
        self.crash.is_some()
    }

    pub(crate) fn is_looping(&self) -> bool {
        self.current.as_ref().is_some_and(BlockLog::is_looping)
    }

    /// How many dumps have been seen. While it grows, llc is getting somewhere.
    pub(crate) fn milestones(&self) -> usize {
        self.milestones
    }

    /// The stage that llc is in, or the last machine pass that it finished.
    pub(crate) fn stage(&self) -> Option<StageName> {
        let running = self.current.as_ref().map(|block| block.running().name());
        running.or_else(|| self.passes.latest().cloned())
    }

    pub(crate) fn finished_blocks(&self) -> usize {
        self.finished.len()
    }

    pub(crate) fn set_source(&mut self, source: Listing) {
        self.source = Some(source);
    }

    /// The last IR before the backend's first dump is what the DAGs were built from.
    pub(super) fn set_ir(&mut self, ir: Listing) {
        self.milestones += 1;
        if self.is_empty() {
            self.ir_blocks = IrBlocks::new(&ir);
            self.literals = FloatLiterals::of(ir.lines.iter().map(String::as_str));
            if let Some(source) = &mut self.source {
                source.counterparts = origin::counterparts(source, &ir);
            }
            self.ir = Some(ir);
        }
    }

    pub(crate) fn notice_fast_isel(&mut self) {
        self.has_fast_isel = true;
    }

    pub(crate) fn has_fast_isel(&self) -> bool {
        self.has_fast_isel
    }

    pub(crate) fn begin_ir_block(&mut self) {
        self.turn.get_or_insert_default().is_finishing = false;
    }

    pub(crate) fn finish_ir_block(&mut self) {
        let turn = self.turn.get_or_insert_default();
        (turn.finished, turn.is_finishing) = (turn.finished + 1, true);
    }

    pub(crate) fn block(&mut self) -> Option<&mut BlockLog> {
        self.current.as_mut()
    }

    /// The block that `stage` is about to be dumped for: the current one if that can go on with it.
    pub(crate) fn block_for(
        &mut self,
        stage: DagStage,
        number: Option<BlockNumber>,
    ) -> &mut BlockLog {
        let goes_on = self.current.as_ref().is_some_and(|block| {
            let known = block.identity.as_ref().map(|(number, _)| *number);
            let is_other = known
                .zip(number)
                .is_some_and(|(known, number)| known != number);
            block.last_dumped() < Some(stage) && stage != DagStage::Build && !is_other
        });
        if !goes_on {
            self.end_block();
        }
        // Machine code before a DAG is from an earlier run, or from a GlobalISel that gave up.
        if std::mem::take(&mut self.passes).has_emitted() {
            self.finished.clear();
        }
        self.building.clear();
        self.current.get_or_insert_default()
    }

    pub(crate) fn add_backtrace(&mut self, backtrace: Backtrace) {
        self.backtraces.push(backtrace);
    }

    /// The first counts, since LLVM's handler of a signal ends with another.
    pub(crate) fn set_crash_stack(&mut self, stack: Arc<Stack>) {
        self.crash_stack.get_or_insert(stack);
    }

    pub(crate) fn add_made(&mut self, position: usize, made: Made) {
        self.made.push((position, made));
    }

    /// FastISel or GlobalISel turns to the instruction that reads as `text`.
    pub(crate) fn translate(&mut self, text: &str, is_backwards: bool) {
        if let Some(ir) = &self.ir {
            let new = || Turns::new(ir, &self.ir_blocks, is_backwards);
            self.turns.get_or_insert_with(new).take(text);
        }
    }

    pub(crate) fn add_rewrite(&mut self, rewrite: Rewrite, text: String) {
        self.passes.add_rewrite(rewrite, text);
    }

    /// Takes a line that may be a machine pass's own account of its work.
    pub(super) fn add_remark(&mut self, line: &str) {
        self.passes.add_remark(line);
    }

    pub(crate) fn add_dag(&mut self, stage: Option<DagStage>, nodes: &[String]) {
        self.milestones += usize::from(stage.is_some());
        if let Some(block) = &mut self.current {
            block.dump(stage, nodes);
        }
    }

    pub(super) fn add_schedule_line(&mut self, line: &str) {
        self.building.clear();
        if let Some(block) = &mut self.current {
            block.schedule_line(line);
        }
    }

    pub(super) fn report(&mut self, report: Report<'_>, line: &str) {
        match (&mut self.current, &report) {
            (Some(block), _) if !block.is_selected() => block.report(report),
            (_, Report::Node(Role::Created, _)) => self.building.push(line.to_owned()),
            // A bug report may have only the node that the type legalizer gave up on.
            (None, Report::Node(Role::Blamed, _)) if self.passes.last().is_none() => {
                let block = self.current.insert(BlockLog::default());
                block.announce(DagStage::LegalizeTypes);
                block.report(report);
            }
            // A log of rewrites alone has no dump to start a block with.
            (None, Report::Node(Role::Visited(_), _)) if self.passes.last().is_none() => {
                self.current.insert(BlockLog::default()).report(report);
            }
            _ => {}
        }
    }

    pub(crate) fn end_block(&mut self) {
        self.building.clear();
        if let Some(log) = self.current.take() {
            let block = self.build_block(&log, log.last_dumped().is_none());
            self.finished.push(block);
        }
    }

    fn build_block(&self, log: &BlockLog, with_unfinished: bool) -> Block {
        let previous = self.finished.last().and_then(|block| block.source);
        let (number, name) = log
            .identity
            .clone()
            .unwrap_or_else(|| self.guess_identity(log, previous));
        let position = self.ir_blocks.position(number, &name);
        let tie = match log.identity {
            _ if position.is_none() => Tie::Continuation,
            _ if self.has_fast_isel => Tie::Fallback,
            _ if position == previous => Tie::Continuation,
            None if previous.is_some() && self.turn.is_none() => Tie::Guessed,
            _ => Tie::Named,
        };
        let by_turn = self
            .turn
            .and_then(|turn| self.ir_blocks.in_turn(turn.finished.checked_sub(1)?));
        let position = position.or(by_turn).or(previous);
        let source = position.and_then(|position| self.ir_blocks.get(position, tie));

        let mut info = DagBlock::new(number, name);
        info.lines = source.map(|source| source.lines());
        let dag = DagId(self.finished.len() as u32);
        Block {
            info,
            source: position,
            stages: dag::build(log, dag, source, &self.literals, with_unfinished),
        }
    }

    /// A block is named only at its end by the tracer, and not at all if llc dies while building it.
    /// One that has nodes for IR instructions is the IR block whose turn it is.
    fn guess_identity(&self, log: &BlockLog, previous: Option<usize>) -> (BlockNumber, Name) {
        let next = match self.turn {
            Some(turn) if turn.is_finishing => None,
            Some(turn) => self.ir_blocks.in_turn(turn.finished),
            None if previous.is_some() && log.last_order() <= Some(1) => None,
            None => self.ir_blocks.after(previous),
        };
        let next = next.map(|position| self.ir_blocks.identity(position));
        next.unwrap_or_else(|| {
            let taken = self
                .finished
                .iter()
                .map(|block| block.info.number.0.saturating_add(1));
            let free = taken.fold(self.ir_blocks.count() as u32, u32::max);
            (BlockNumber(free), Name::default())
        })
    }

    pub(super) fn add_pass(&mut self, moment: Moment, pass: Pass, text: String) {
        self.milestones += 1;
        let entered = self.entered.take();
        match (moment, entered) {
            (Moment::Unchanged, _) => self.passes.end(pass),
            (Moment::After, _) => self.add_dump(pass, text),
            (Moment::Before, entered) => {
                match entered {
                    Some(entered) => self.add_dump(entered, text),
                    None => self.add_pass_if_changed(pass.input(), text),
                }
                self.entered = Some(pass);
            }
        }
    }

    pub(super) fn add_pass_if_changed(&mut self, pass: Pass, text: String) {
        if !self.passes.is_current(&text) {
            self.add_dump(pass, text);
        }
    }

    fn add_dump(&mut self, pass: Pass, text: String) {
        self.end_block();
        let selected = self.finished.iter().filter_map(|block| {
            let last = block
                .stages
                .last()
                .filter(|last| last.stage >= DagStage::Select)?;
            Some(Selected {
                block: block.info.number,
                state: &last.state,
            })
        });
        let made = std::mem::take(&mut self.made).into_iter();
        let turns = self.turns.take();
        let made = made.map(|(position, Made { maker, turn })| Newcomer {
            position,
            maker,
            line: turns
                .as_ref()
                .zip(turn)
                .and_then(|(turns, turn)| turns.line(turn)),
        });
        self.passes
            .add(pass, text, &Vec::from_iter(selected), made.collect());
    }

    /// `previous` is the line before, which for the first one is the heading.
    pub(super) fn add_assembly(&mut self, previous: &str, line: &str) {
        if previous.contains("-- Begin function") {
            self.assembly = vec![previous.into()];
        }
        self.assembly.push(line.into());
    }

    pub(crate) fn set_assembly(&mut self, text: &str) {
        let lines = text.lines().map(|line| clean(line.as_bytes()));
        self.assembly = lines.map(|line| Name::from(&*line)).collect();
    }

    /// The first report counts; any later one is its consequence.
    pub(super) fn set_crash(&mut self, crash: Crash) {
        let building = std::mem::take(&mut self.building);
        if !building.is_empty() && self.passes.last().is_none() && crash.unselected().is_none() {
            let block = self.block_for(DagStage::Build, None);
            // Every DAG has it from the start, so no line shows it being made.
            block.report(Report::Node(Role::Shown, "t0: ch = EntryToken"));
            building
                .iter()
                .filter_map(|line| Report::parse(line))
                .for_each(|report| block.report(report));
        }
        self.crash.get_or_insert(crash);
    }

    /// Returns false for a line that stands among the operands of an unselected node and is none.
    pub(super) fn add_crash_line(&mut self, line: &str) -> bool {
        let Some(crash) = &mut self.crash else {
            return true;
        };
        match &mut self.current {
            Some(block) if crash.unselected().is_some() && split_label(line).is_some() => {
                block.report(Report::Node(Role::Shown, line));
                true
            }
            _ => {
                crash.add_line(line);
                crash.unselected().is_none()
            }
        }
    }
}
