//! The names that `--disable-rule` takes.

use std::collections::BTreeSet;

use dagdbg_llc::switch_for;
use dagdbg_trace::{FunctionTrace, Name, Stage, Step};

use crate::problem::Problem;

pub(crate) const NO_RULES: &str = "a log or a saved run cannot be run again without a rule";

const MAX_SUGGESTIONS: usize = 6;

/// The rules that a compiler can do without.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rules<'p> {
    None,
    Listed(&'p [Name]),
    /// Those of a real llc are known only from what it has done.
    OfRun,
}

impl Rules<'_> {
    /// The one that a step rests on.
    pub(crate) fn behind(self, stage: &Stage, step: &Step) -> Option<Name> {
        match self {
            Self::None => None,
            Self::Listed(names) => step.rule.clone().filter(|rule| names.contains(rule)),
            Self::OfRun => switch_for(stage, step),
        }
    }

    pub(crate) fn all(self, trace: Option<&FunctionTrace>) -> Vec<Name> {
        if let Self::Listed(names) = self {
            return names.to_vec();
        }
        let stages = trace.into_iter().flat_map(|it| &it.stages);
        let used = stages.flat_map(|stage| {
            stage
                .steps
                .iter()
                .filter_map(move |it| self.behind(stage, it))
        });
        BTreeSet::from_iter(used).into_iter().collect()
    }
}

/// Fails on the first of `disabled` that is not `known`, and offers those most like it.
pub(super) fn check(disabled: &[Name], rules: Rules<'_>) -> Result<(), Problem> {
    let known = match rules {
        Rules::None => &[],
        Rules::Listed(names) => names,
        Rules::OfRun => return Ok(()),
    };
    let Some(name) = disabled.iter().find(|name| !known.contains(name)) else {
        return Ok(());
    };
    if known.is_empty() {
        return Err(Problem::new(format!("cannot disable `{name}`")).with_help(NO_RULES));
    }
    let likeness = |other: &Name| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let mut nearest: Vec<_> = known
        .iter()
        .map(|other| (likeness(other), other.as_str()))
        .collect();
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest: Vec<_> = nearest
        .iter()
        .take(MAX_SUGGESTIONS)
        .map(|(_, name)| *name)
        .collect();
    let problem = Problem::new(format!("there is no combine or pattern `{name}`"));
    Err(problem.with_help(format!("the nearest names are {}", nearest.join(", "))))
}
