//! Tests that need no LLVM. They read the logs in `../logs` and run the programs in `../mock`.

mod dags;
mod damage;
mod failures;
mod invariants;
mod lifeline;
mod machine_code;
mod running;
mod table;

use std::path::{Path, PathBuf};

use dagdbg_llc::Log;
use dagdbg_trace::{FunctionTrace, Item, Spot, Stage, StageName, Timeline};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(name)
}

fn log_text(name: &str) -> String {
    std::fs::read_to_string(path("logs").join(name)).unwrap()
}

/// The checked trace of a log's last function.
fn read(text: impl AsRef<[u8]>) -> FunctionTrace {
    let log = Log::read(text.as_ref()).unwrap();
    let trace = log.trace(log.functions().len() - 1, None).unwrap();
    invariants::check(&trace);
    trace
}

fn stage<'a>(trace: &'a FunctionTrace, name: &str) -> &'a Stage {
    let found = trace.stage(&StageName::new(name));
    found.unwrap_or_else(|| panic!("no {name} among {}", stage_names(trace)))
}

fn stage_names(trace: &FunctionTrace) -> String {
    Vec::from_iter(trace.stages.iter().map(|stage| stage.name.as_str())).join(" ")
}

/// The first item of this name in a stage.
fn find(timeline: &Timeline, stage: &str, name: &str) -> Spot {
    let stages = &timeline.trace().stages;
    let stage = stages
        .iter()
        .position(|other| other.name.as_str() == stage)
        .unwrap();
    let snapshot = timeline.snapshot(stage);
    let item = snapshot
        .items()
        .find(|item| snapshot.name(*item) == Some(name));
    Spot {
        stage,
        item: item.unwrap_or_else(|| panic!("no {name}")),
    }
}

/// The names that an item has in turn.
fn history(trace: &FunctionTrace, stage: &str, name: &str) -> Vec<String> {
    let timeline = Timeline::new(trace.clone());
    let spots = timeline.history(find(&timeline, stage, name));
    let name = |spot: &Spot| {
        timeline
            .snapshot(spot.stage)
            .name(spot.item)
            .unwrap()
            .replace('\t', " ")
    };
    spots.iter().map(name).collect()
}

/// The name of the item that a failure points at.
fn blamed(trace: &FunctionTrace) -> Option<String> {
    let item: Item = trace.failure.as_ref()?.item?;
    let timeline = Timeline::new(trace.clone());
    Some(
        timeline
            .snapshot(trace.stages.len() - 1)
            .name(item)?
            .to_owned(),
    )
}
