//! The names that `--disable-rule` takes.

use dagdbg_trace::Name;

use crate::problem::Problem;

pub(crate) const NO_RULES: &str =
    "only the built-in backend can run without a rule; a real llc, a log or a saved run cannot";

const MAX_SUGGESTIONS: usize = 6;

/// Fails on the first of `disabled` that is not `known`, and offers those most like it.
pub(super) fn check(disabled: &[Name], known: &[Name]) -> Result<(), Problem> {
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
