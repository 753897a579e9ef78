//! The names by which users pick stages and blocks.

use std::fmt;

use crate::{DagBlock, DagId, FunctionTrace, Name, Stage, StageName};

/// Picks the DAGs of one IR block by its label, or one DAG by its number, `bb.2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockFilter(Name);

impl BlockFilter {
    /// A filter for a name, with or without its `%`.
    pub fn new(name: &str) -> Self {
        Self(name.strip_prefix('%').unwrap_or(name).into())
    }

    /// Whether it lets a DAG through.
    pub fn matches(&self, trace: &FunctionTrace, dag: DagId) -> bool {
        let Some(block) = trace.dags.get(dag.0 as usize) else {
            return false;
        };
        let number = self.0.strip_prefix("bb.").and_then(|n| n.parse().ok());
        number == Some(block.number.0) || trace.label(block) == self.0
    }

    /// Whether it lets any DAG of a function through.
    pub fn matches_any(&self, trace: &FunctionTrace) -> bool {
        (0..trace.dags.len() as u32).any(|dag| self.matches(trace, DagId(dag)))
    }
}

impl fmt::Display for BlockFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FunctionTrace {
    /// A block's label in the IR, be it a name or a number. It is empty if there is none.
    pub fn label<'a>(&'a self, block: &'a DagBlock) -> &'a str {
        let numbered = || {
            let first = block.lines.as_ref()?.start;
            let (label, _) = self.ir()?.lines.get(first.0 as usize)?.split_once(':')?;
            label.parse::<u32>().is_ok().then_some(label)
        };
        match block.name.as_str() {
            "" => numbered().unwrap_or(""),
            name => name,
        }
    }

    /// The stages that a name or a prefix can mean; exactly one, unless it is unknown or
    /// ambiguous. The standard stages count even if the run stopped before them. The name of a
    /// folded pass means the stage whose state it left as it was.
    pub fn stages_named(&self, prefix: &str) -> Vec<StageName> {
        let is_meant = |pass: &StageName| pass.as_str() == prefix;
        let folded = |stage: &&Stage| stage.folded.iter().any(is_meant);
        let own_stage = self.stages.iter().find(|stage| is_meant(&stage.name));
        if let Some(stage) = own_stage.or_else(|| self.stages.iter().rfind(folded)) {
            return vec![stage.name.clone()];
        }
        let own = self.stages.iter().map(|stage| stage.name.clone());
        let own = own.chain(StageName::VECTOR_STAGES.into_iter().filter(is_meant));
        let mut names = Vec::new();
        for name in StageName::STANDARD.into_iter().chain(own) {
            if name.as_str() == prefix {
                return vec![name];
            }
            if name.as_str().starts_with(prefix) && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}
