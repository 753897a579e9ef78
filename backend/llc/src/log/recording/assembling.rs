//! Puts the parts of a recording together as a trace.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use dagdbg_trace::{
    Failure, FailureKind, FunctionTrace, Stack, Stage, StageName, State, TargetInfo,
};
use rustc_hash::FxHashMap;

use super::block_numbers::number_blocks;
use super::{Block, Ending, Recording};
use crate::IselTable;
use crate::dag::{BlockStage, DagStage};
use crate::isel_table::Explainer;
use crate::machine::assembly_stage;
use crate::names;
use crate::tracer::Backtrace;

impl Recording {
    pub(crate) fn trace(&self, ending: Ending, table: Option<&IselTable>) -> FunctionTrace {
        let has_failed = self.has_failed(&ending);
        let current = self.current.as_ref().map(|log| {
            let is_cut_off = ending == Ending::EndOfLog && log.has_events();
            self.build_block(log, has_failed || is_cut_off)
        });
        let blocks: Vec<_> = self.finished.iter().chain(&current).collect();
        // LLVM takes each block through all stages, but a trace ends with the one that failed.
        let last = current.as_ref().and_then(|block| block.stages.last());
        let last_stage = last.filter(|_| has_failed).map(|last| last.stage);

        let mut trace = FunctionTrace::new(self.name.clone(), TargetInfo::default());
        trace.dags = blocks.iter().map(|block| block.info.clone()).collect();
        let listings = [
            (StageName::IR, &self.source),
            (StageName::ISEL_INPUT, &self.ir),
        ];
        for (name, listing) in listings {
            trace.stages.extend(
                listing
                    .clone()
                    .map(|listing| Stage::new(name, State::Ir(listing))),
            );
        }
        let parts = blocks.iter().flat_map(|block| &block.stages);
        let explainer = Explainer::new(
            table,
            parts
                .flat_map(|part| &part.history.attempts)
                .map(|(_, attempts)| &**attempts),
        );
        let (dag_stages, cycle) = dag_stages(&blocks, last_stage, &explainer);
        trace.stages.extend(dag_stages);
        trace.notes.extend(explainer.complaint());
        trace.stages.extend(self.passes.stages());
        number_blocks(&mut trace);
        if !self.assembly.is_empty() && !has_failed {
            trace
                .stages
                .push(assembly_stage(&self.assembly, self.passes.last()));
        }

        let crash_stack = self.name_steps(&mut trace, ending != Ending::Running);
        if has_failed {
            let unfinished = self.unfinished_pass(trace.stages.last());
            trace.stages.extend(unfinished);
            let failure = self.failure(&trace, &ending, cycle);
            // Where the target lacks a rule, the stack is always the same.
            let stack = crash_stack
                .filter(|it| failure.kind == FailureKind::Crash && !it.frames.is_empty());
            trace.failure = Some(Failure { stack, ..failure });
        }
        trace
    }

    /// Lines are looked up only at the end of a run, since that can be slow. Returns the stack of
    /// the crash, if there was one.
    fn name_steps(&self, trace: &mut FunctionTrace, wants_lines: bool) -> Option<Arc<Stack>> {
        let backtraces = if wants_lines {
            &self.backtraces[..]
        } else {
            &[]
        };
        let briefs = backtraces.iter().map(|it| Arc::as_ptr(&it.brief));
        let fuller: FxHashMap<_, _> = briefs.zip(Backtrace::with_lines(backtraces)).collect();
        let full = |stack: &Arc<Stack>| fuller.get(&Arc::as_ptr(stack)).unwrap_or(stack).clone();
        for step in trace.stages.iter_mut().flat_map(|stage| &mut stage.steps) {
            step.makers
                .iter_mut()
                .for_each(|it| it.stack = full(&it.stack));
            names::name_step(step);
        }
        self.crash_stack.as_ref().map(full)
    }
}

/// The DAG stages up to `last`, and the steps of a loop's turn in the last of them.
fn dag_stages(
    blocks: &[&Block],
    last: Option<DagStage>,
    explainer: &Explainer<'_>,
) -> (Vec<Stage>, Option<Range<u32>>) {
    let mut stages = BTreeMap::new();
    let mut cycle = None;
    let parts = blocks.iter().flat_map(|block| &block.stages);
    for part in parts.filter(|part| last.is_none_or(|last| part.stage <= last)) {
        let stage = stages.entry(part.stage).or_insert_with(|| {
            let mut stage = Stage::new(part.stage.name(), State::Dags(Vec::new()));
            stage.title = part.stage.own_title().map(Into::into);
            stage
        });
        let first_step = stage.steps.len() as u32;
        cycle = part
            .cycle
            .as_ref()
            .map(|turn| first_step + turn.start..first_step + turn.end);
        append(stage, part, explainer);
    }
    (stages.into_values().collect(), cycle)
}

fn append(stage: &mut Stage, part: &BlockStage, explainer: &Explainer<'_>) {
    if let State::Dags(dags) = &mut stage.state {
        dags.push(part.state.clone());
    }
    let first_step = stage.steps.len();
    stage.steps.extend_from_slice(&part.history.steps);
    for (step, attempts) in &part.history.attempts {
        stage.steps[first_step + step].notes = explainer.notes(attempts);
    }
    stage.links.extend(part.history.links.iter().map(|link| {
        let mut link = *link;
        link.step = link.step.map(|step| first_step as u32 + step);
        link
    }));
}
