//! LLVM's dump format.

use std::borrow::Cow;
use std::fmt;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Selection, dag_title};
use crate::{DagBlock, DagState, FunctionTrace, Graph, MachineFunction, Schedule, Stage, State};

/// The dump of each graph, by its address. Most stages leave most graphs as they were.
type Dumps = FxHashMap<usize, String>;

pub(super) fn function(trace: &FunctionTrace, selection: &Selection) -> String {
    let stages = Vec::from_iter(selection.stages(trace));
    let dumps = dumps(stages.iter().flat_map(|stage| selection.dags(trace, stage)));
    let of_stage = |stage| stage_parts(trace, stage, selection, &dumps);
    let parts: Vec<_> = stages.into_par_iter().flat_map_iter(of_stage).collect();
    parts.join("\n")
}

fn address(graph: &Graph) -> usize {
    std::ptr::from_ref(graph).addr()
}

fn dumps<'a>(dags: impl Iterator<Item = (&'a DagBlock, &'a DagState)>) -> Dumps {
    let unscheduled = dags.filter(|(_, state)| state.schedule.is_none());
    let graphs = unscheduled.map(|(_, state)| (address(&state.graph), &state.graph));
    let graphs = FxHashMap::from_iter(graphs).into_par_iter();
    graphs
        .map(|(key, graph)| (key, graph.to_string()))
        .collect()
}

fn stage_parts<'a>(
    trace: &FunctionTrace,
    stage: &Stage,
    selection: &Selection,
    dumps: &'a Dumps,
) -> Vec<Cow<'a, str>> {
    let mut parts = Vec::new();
    if selection.stage.is_none() {
        parts.push(format!("=== {}: {}\n", trace.name, stage.name).into());
    }
    match &stage.state {
        State::Ir(listing) => parts.push(lines(listing.lines.iter()).into()),
        State::Dags(_) => parts.extend(selection.dags(trace, stage).flat_map(|(block, state)| {
            let text = match &state.schedule {
                Some(order) => schedule(order, &state.graph).to_string().into(),
                None => dumps[&address(&state.graph)].as_str().into(),
            };
            [dag_title(trace, stage, block).into(), text]
        })),
        State::Machine(code) => parts.push(machine_code(trace, stage, code).into()),
        State::Assembly(code) => parts.push(lines(code.iter().map(|line| &line.text)).into()),
    }
    parts
}

fn lines(lines: impl Iterator<Item = impl AsRef<str>>) -> String {
    lines.fold(String::new(), |text, line| text + line.as_ref() + "\n")
}

/// As in LLVM, a unit is named after its last node, and those glued to it follow.
fn schedule(schedule: &Schedule, graph: &Graph) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for unit in &schedule.units {
            let mut nodes = unit.nodes.iter().filter_map(|&id| graph.node(id));
            if let Some(last) = nodes.next_back() {
                writeln!(f, "{}: {}", unit.id, graph.line(last))?;
            }
            nodes.try_for_each(|glued| writeln!(f, "    {}", graph.line(glued)))?;
        }
        Ok(())
    })
}

fn machine_code(trace: &FunctionTrace, stage: &Stage, code: &MachineFunction) -> String {
    let (title, stage, function) = (stage.title(), &stage.name, &trace.name);
    format!(
        "# *** IR Dump After {title} ({stage}) ***:\n\
         # Machine code for function {function}:\n\
         {code}\n\
         # End machine code for function {function}.\n"
    )
}
