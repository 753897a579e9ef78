//! Tries every pattern of a node's opcode, for a trace to say how each fared.

use dagdbg_trace::{Candidate, Name, NodeId, Verdict};

use crate::dag::{Dag, result};
use crate::description::Pattern;
use crate::rules::{Match, Ranks};
use crate::text::text;

pub(super) struct Weighed {
    pub(super) candidate: Candidate,
    pub(super) distance: Distance,
}

/// How far a pattern is from being of use, nearest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Distance {
    /// It matches, though it may be switched off or need a feature.
    Matches,
    /// A type, a range or the like is wrong.
    Detail,
    Shape,
}

/// In the order in which the selector tries them.
pub(super) fn all(dag: &mut Dag<'_>, ranks: &Ranks, node: NodeId) -> Vec<Candidate> {
    let mut all: Vec<_> = weigh(dag, ranks, node).map(|it| it.candidate).collect();
    if let Some(first) = all.iter_mut().find(|it| it.verdict == Verdict::Outranked) {
        first.verdict = Verdict::Chosen;
    }
    all
}

pub(super) fn weigh(
    dag: &mut Dag<'_>,
    ranks: &Ranks,
    node: NodeId,
) -> impl Iterator<Item = Weighed> {
    let patterns = dag.context.target.patterns.for_root(dag[node].opcode);
    let one = move |pattern| dag.aside(|dag| Weighed::one(dag, ranks, pattern, node));
    patterns.iter().map(one)
}

impl Weighed {
    fn one(dag: &mut Dag<'_>, ranks: &Ranks, pattern: &Pattern, node: NodeId) -> Self {
        let (distance, obstacle) = match Match::find(dag, ranks, &pattern.tree, result(node, 0)) {
            Ok(_) => (Distance::Matches, ban(dag, pattern)),
            Err(it) if it.is_of_shape() => (Distance::Shape, Some(it.sentence(dag, node))),
            Err(it) => (Distance::Detail, Some(it.sentence(dag, node))),
        };
        let verdict = obstacle.map_or(Verdict::Outranked, Verdict::Failed);
        let (name, text) = (pattern.name.clone(), pattern.text.clone());
        let mut candidate = Candidate::new(name, text, pattern.complexity, verdict);
        candidate.location = Some(pattern.location.clone());
        Self {
            candidate,
            distance,
        }
    }
}

/// What keeps a pattern that matches from being used.
fn ban(dag: &Dag<'_>, pattern: &Pattern) -> Option<Name> {
    let context = dag.context;
    if !context.meets(pattern.requirement) {
        let switches = context.target.switches_for(pattern.requirement);
        return Some(text!("it matches, but needs -mattr={switches}"));
    }
    let is_disabled = context.is_disabled(&pattern.name);
    is_disabled.then_some(Name::new_static("it matches, but is switched off"))
}
