//! `dagdbg explain`.

use dagdbg_trace::{BlockFilter, DagId, IrLine, Item, NodeId, Spot, State, Timeline};

use super::Outcome;
use crate::blocks;
use crate::cli::{CompileArgs, ExplainArgs};
use crate::console::{self, Progress};
use crate::problem::Problem;
use crate::producer::Interest;
use crate::questions::analysis::Analysis;
use crate::questions::{search, why};

/// What is asked about.
enum Subject {
    Node(NodeId),
    /// A value of the IR, without its `%`.
    Value(String),
}

/// Each block numbers its nodes anew, so every node with the id is explained, unless the function
/// and the block are named.
pub(super) fn run(arguments: &ExplainArgs) -> Result<Outcome, Problem> {
    let subject = Subject::parse(&node_name(arguments)?)?;
    let filter = arguments.block.as_deref().map(BlockFilter::new);
    let program = arguments.compile.load(&mut |_| {})?;
    program.overview().require_functions()?;
    let mut outcome = Outcome::Success;
    let (mut has_block, mut has_printed) = (false, false);
    let functions = arguments.compile.functions(&*program)?;
    let progress = Progress::counting("compiling", functions.len());
    for function in functions {
        let trace = progress.count(program.explained_trace(function, &Interest::default()))?;
        let analysis = Analysis::new(Timeline::new(trace).into());
        let timeline = &analysis.timeline;
        has_block |= filter
            .as_ref()
            .is_some_and(|it| it.matches_any(timeline.trace()));
        for text in subject.explanations(&analysis, filter.as_ref()) {
            let gap = if has_printed { "\n" } else { "" };
            console::print(&format!("{gap}{text}"))?;
            has_printed = true;
        }
        if let Some(failure) = program.overview().failure(timeline.trace()) {
            console::report(&failure);
            outcome = Outcome::BackendFailed;
        }
    }
    match filter {
        _ if has_printed => Ok(outcome),
        Some(block) if !has_block => Err(blocks::none_matches(&block)),
        _ => Err(subject.absence()),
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

impl Subject {
    fn parse(text: &str) -> Result<Self, Problem> {
        if let Some(name) = text.strip_prefix('%') {
            return Ok(Self::Value(name.trim_matches('"').to_owned()));
        }
        let number = text.strip_prefix('t').unwrap_or(text).parse();
        number.map(NodeId).map(Self::Node).map_err(|_| {
            Problem::new(format!("`{text}` is not a node")).with_help(
                "name one by its id, such as t14, or by its value in the IR, such as %sum",
            )
        })
    }

    fn explanations(&self, analysis: &Analysis, filter: Option<&BlockFilter>) -> Vec<String> {
        match self {
            Self::Node(id) => {
                let dags = blocks::chosen(analysis.timeline.trace(), filter);
                dags.filter_map(|dag| of_node(analysis, dag, *id)).collect()
            }
            Self::Value(name) => Vec::from_iter(of_value(analysis, name, filter)),
        }
    }

    fn absence(&self) -> Problem {
        match self {
            Self::Node(id) => Problem::new(format!("there is no node {id}"))
                .with_help("`dagdbg dump` shows each node with its id"),
            Self::Value(name) => Problem::new(format!("no instruction defines %{name}"))
                .with_help("`dagdbg dump -s ir` shows the IR"),
        }
    }
}

/// The name is the one in the user's file. llc's own passes may add others, or number values anew.
fn of_value(analysis: &Analysis, name: &str, filter: Option<&BlockFilter>) -> Option<String> {
    let trace = analysis.timeline.trace();
    let (stage, listing, position) =
        trace
            .stages
            .iter()
            .enumerate()
            .find_map(|(stage, record)| {
                let State::Ir(listing) = &record.state else {
                    return None;
                };
                let defines = |line: &str| search::defined_name(line) == Some(name);
                Some((
                    stage,
                    listing,
                    listing.lines.iter().position(|it| defines(it))?,
                ))
            })?;
    let line = IrLine(position as u32);
    let spot = Spot {
        stage,
        item: Item::IrLine(line),
    };
    let function = &trace.name;
    let counterpart = listing.counterparts.get(position).copied();
    let Some(compiled) = counterpart.unwrap_or(Some(line)) else {
        let answer = "A pass over the IR removed or rewrote it before selection.";
        return Some(format!("=== %{name} in {function}\n{answer}\n"));
    };
    let has_line = |dag: &DagId| {
        let lines = trace.dags[dag.0 as usize].lines.as_ref();
        lines.is_some_and(|it| it.contains(&compiled))
    };
    let place = match blocks::chosen(trace, filter).find(has_line) {
        Some(dag) => format!("{function}, {}", blocks::title(trace, dag)),
        None if filter.is_some() => return None,
        None => function.to_string(),
    };
    Some(format!(
        "=== %{name} in {place}\n{}",
        why::explain(analysis, spot)
    ))
}

fn of_node(analysis: &Analysis, dag: DagId, id: NodeId) -> Option<String> {
    let timeline = &analysis.timeline;
    let (trace, item) = (timeline.trace(), Item::Node(dag, id));
    // A node can be made and replaced within one stage.
    let spot = (0..trace.stages.len())
        .map(|stage| Spot { stage, item })
        .find(|&spot| {
            timeline.snapshot(spot.stage).contains(item) || timeline.cause(spot).is_some()
        })?;
    let (function, block) = (&trace.name, blocks::title(trace, dag));
    let answer = why::explain(analysis, spot);
    Some(format!("=== {id} in {function}, {block}\n{answer}"))
}
