//! `dagdbg explain`.

use dagdbg_trace::{BlockFilter, DagId, Item, NodeId, Spot, Timeline};

use super::Outcome;
use crate::blocks;
use crate::cli::{CompileArgs, ExplainArgs};
use crate::console::{self, Progress};
use crate::problem::Problem;
use crate::producer::Interest;
use crate::questions::why;

/// Each block numbers its nodes anew, so every node with the id is explained, unless the function
/// and the block are named.
pub(super) fn run(arguments: &ExplainArgs) -> Result<Outcome, Problem> {
    let id = node_id(&node_name(arguments)?)?;
    let filter = arguments.block.as_deref().map(BlockFilter::new);
    let program = arguments.compile.load(&mut |_| {})?;
    program.overview().require_functions()?;
    let mut outcome = Outcome::Success;
    let (mut has_block, mut has_printed) = (false, false);
    let functions = arguments.compile.functions(&*program)?;
    let progress = Progress::counting("compiling", functions.len());
    for function in functions {
        let trace = progress.count(program.explained_trace(function, &Interest::default()))?;
        let timeline = Timeline::new(trace);
        for dag in blocks::chosen(timeline.trace(), filter.as_ref()) {
            has_block = true;
            if let Some(text) = explanation(&timeline, dag, id) {
                let gap = if has_printed { "\n" } else { "" };
                console::print(&format!("{gap}{text}"))?;
                has_printed = true;
            }
        }
        if let Some(failure) = program.overview().failure(timeline.trace()) {
            console::report(&failure);
            outcome = Outcome::BackendFailed;
        }
    }
    match filter {
        _ if has_printed => Ok(outcome),
        Some(block) if !has_block => Err(blocks::none_matches(&block)),
        _ => Err(Problem::new(format!("there is no node {id}"))
            .with_help("`dagdbg dump` shows each node with its id")),
    }
}

fn node_name(arguments: &ExplainArgs) -> Result<String, Problem> {
    let CompileArgs { example, file, .. } = &arguments.compile;
    match (example, file, &arguments.node) {
        (None, _, Some(node)) => Ok(node.clone()),
        (Some(_), Some(node), None) => Ok(node.display().to_string()),
        (Some(_), _, Some(_)) => Err(Problem::new("name a FILE or an --example, not both")),
        (_, _, None) => Err(Problem::new("name a NODE after the FILE, such as t14")),
    }
}

fn node_id(text: &str) -> Result<NodeId, Problem> {
    let number = text.strip_prefix('t').unwrap_or(text).parse();
    number.map(NodeId).map_err(|_| {
        Problem::new(format!("`{text}` is not a node")).with_help("name one by its id, such as t14")
    })
}

fn explanation(timeline: &Timeline, dag: DagId, id: NodeId) -> Option<String> {
    let (trace, item) = (timeline.trace(), Item::Node(dag, id));
    // A node can be made and replaced within one stage.
    let spot = (0..trace.stages.len())
        .map(|stage| Spot { stage, item })
        .find(|&spot| {
            timeline.snapshot(spot.stage).contains(item) || timeline.cause(spot).is_some()
        })?;
    let (function, block) = (&trace.name, blocks::title(trace, dag));
    let answer = why::explain(timeline, spot);
    Some(format!("=== {id} in {function}, {block}\n{answer}"))
}
