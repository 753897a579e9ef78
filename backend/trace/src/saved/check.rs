//! The positions that a viewer trusts a trace with, which a file could get wrong.
//!
//! An id that leads nowhere is not among them: a damaged log gives those too, so every lookup by
//! id is ready to find nothing.

use super::{Result, damaged};
use crate::{DagId, FunctionTrace, Stage, State};

/// Two line numbers up to this can be added.
const MAX_LINE: u32 = u32::MAX / 2;

pub(super) fn line(number: u32) -> Result<u32> {
    require(number <= MAX_LINE, "a line number is out of range").map(|()| number)
}

pub(super) fn positions(trace: &FunctionTrace) -> Result<()> {
    for stage in &trace.stages {
        stage_positions(trace, stage)?;
    }
    let mut places = trace.sources.iter().flat_map(|it| &it.places).flatten();
    require(
        places.all(|it| it.line > 0),
        "a place in the source has no line",
    )?;
    let Some(cycle) = trace.failure.as_ref().and_then(|it| it.cycle.as_ref()) else {
        return Ok(());
    };
    let steps = trace.stages.last().map_or(0, |stage| stage.steps.len());
    require(
        !cycle.is_empty() && cycle.end as usize <= steps,
        "a loop is made of steps that do not exist",
    )
}

fn stage_positions(trace: &FunctionTrace, stage: &Stage) -> Result<()> {
    let has_block = |dag: DagId| (dag.0 as usize) < trace.dags.len();
    let mut dags_of_steps = stage.steps.iter().filter_map(|step| step.dag);
    require(dags_of_steps.all(has_block), "a step is in no block")?;
    let mut steps_of_links = stage.links.iter().filter_map(|link| link.step);
    require(
        steps_of_links.all(|step| (step as usize) < stage.steps.len()),
        "a link names a step that does not exist",
    )?;
    match &stage.state {
        State::Ir(listing) => line(listing.first_line).map(drop),
        State::Dags(dags) => require(
            dags.is_sorted_by(|a, b| a.dag < b.dag) && dags.iter().all(|it| has_block(it.dag)),
            "a stage's DAGs are not those of the blocks",
        ),
        State::Machine(_) | State::Assembly(_) => Ok(()),
    }
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| damaged(otherwise))
}
