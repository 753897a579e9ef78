//! Writing traces as text, JSON and DOT.

mod dot;
mod json;
mod text;

use std::io::{self, Write};

use crate::{BlockFilter, DagBlock, DagState, FunctionTrace, Stage, StageName, State};

/// A way to write a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// LLVM's own dump format.
    Text,
    /// One JSON object for all functions.
    Json,
    /// One Graphviz graph for each DAG and for each state of the machine code.
    Dot,
}

/// The part of a trace to write. The default is all of it.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only the stages of this name.
    pub stage: Option<StageName>,
    /// Of the DAGs, only these.
    pub block: Option<BlockFilter>,
}

/// Joins rendered functions into one output. Rendering is apart so that it can run in parallel.
#[derive(Debug)]
pub struct Document<W> {
    format: Format,
    output: W,
    is_empty: bool,
}

impl Format {
    /// One function's part of a [`Document`].
    pub fn render(self, trace: &FunctionTrace, selection: &Selection) -> String {
        match self {
            Self::Text => text::function(trace, selection),
            Self::Json => json::function(trace, selection),
            Self::Dot => dot::function(trace, selection),
        }
    }
}

impl<W: Write> Document<W> {
    /// A document of which nothing is written yet.
    pub fn new(format: Format, output: W) -> Self {
        Self {
            format,
            output,
            is_empty: true,
        }
    }

    /// Adds what [`Format::render`] made.
    pub fn push(&mut self, function: &str) -> io::Result<()> {
        if function.is_empty() {
            return Ok(());
        }
        let before = match (self.format, self.is_empty) {
            (Format::Json, true) => json::START,
            (Format::Json, false) => ",\n",
            (_, true) => "",
            (_, false) => "\n",
        };
        self.is_empty = false;
        write!(self.output, "{before}{function}")
    }

    /// Ends the document and flushes it.
    pub fn finish(mut self) -> io::Result<()> {
        if self.format == Format::Json {
            let start = if self.is_empty { json::START } else { "" };
            write!(self.output, "{start}{}", json::END)?;
        }
        self.output.flush()
    }
}

impl Selection {
    fn stages<'a>(&'a self, trace: &'a FunctionTrace) -> impl Iterator<Item = &'a Stage> {
        let is_wanted = |stage: &&Stage| self.stage.as_ref().is_none_or(|name| *name == stage.name);
        trace.stages.iter().filter(is_wanted)
    }

    fn dags<'a>(
        &'a self,
        trace: &'a FunctionTrace,
        stage: &'a Stage,
    ) -> impl Iterator<Item = (&'a DagBlock, &'a DagState)> {
        let dags = match &stage.state {
            State::Dags(dags) => dags.as_slice(),
            _ => &[],
        };
        let filter = self.block.as_ref();
        dags.iter()
            .filter(move |state| filter.is_none_or(|filter| filter.matches(trace, state.dag)))
            .filter_map(|state| Some((trace.dags.get(state.dag.0 as usize)?, state)))
    }
}

/// The line that LLVM puts above a DAG.
fn dag_title(trace: &FunctionTrace, stage: &Stage, block: &DagBlock) -> String {
    let (title, function) = (stage.title(), &trace.name);
    format!("{title}: {} '{function}:{}'", block.number, block.name)
}
