//! LLVM's dump format.

use std::fmt;

use rayon::prelude::*;

use super::{Selection, dag_title};
use crate::{FunctionTrace, Graph, MachineFunction, Schedule, Stage, State};

pub(super) fn function(trace: &FunctionTrace, selection: &Selection) -> String {
    let stages = Vec::from_iter(selection.stages(trace));
    let of_stage = |stage| stage_parts(trace, stage, selection);
    let parts: Vec<String> = stages.into_par_iter().flat_map_iter(of_stage).collect();
    parts.join("\n")
}

fn stage_parts(trace: &FunctionTrace, stage: &Stage, selection: &Selection) -> Vec<String> {
    let mut parts = Vec::new();
    if selection.stage.is_none() {
        parts.push(format!("=== {}: {}\n", trace.name, stage.name));
    }
    match &stage.state {
        State::Ir(listing) => parts.push(lines(listing.lines.iter())),
        State::Dags(_) => parts.extend(selection.dags(trace, stage).map(|(block, state)| {
            let title = dag_title(trace, stage, block);
            match &state.schedule {
                Some(order) => format!("{title}\n{}", schedule(order, &state.graph)),
                None => format!("{title}\n{}", state.graph),
            }
        })),
        State::Machine(code) => parts.push(machine_code(trace, stage, code)),
        State::Assembly(code) => parts.push(lines(code.iter().map(|line| &line.text))),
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
