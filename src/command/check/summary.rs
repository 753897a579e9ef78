//! The lines at the end of `dagdbg check`, which say what was compared and what was not.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use dagdbg_check::{Checker, Judgement, Tally};

/// No more reasons than this are listed for what was left out.
const MAX_REASONS: usize = 12;

const COVERS_SELECTION: &str = "Covered: each step from build to isel.";
const STOPS_AT_SELECTION: &str =
    "Covered: from build up to isel, since this run does not say what its instructions do.";

pub(super) fn summary(judgements: &[&Judgement], tally: &Tally, covers_selection: bool) -> String {
    let has_run = judgements
        .iter()
        .any(|it| !matches!(it, Judgement::NotRun(_)));
    let covered = match (covers_selection, has_run) {
        (true, true) => {
            format!("{COVERS_SELECTION} Later stages are covered in the functions that ran.")
        }
        (true, false) => format!("{COVERS_SELECTION} Later stages are left to the verifiers."),
        (false, true) => format!(
            "{STOPS_AT_SELECTION}\nThat stage and the later ones are covered in the functions that ran."
        ),
        (false, false) => format!(
            "{STOPS_AT_SELECTION}\nThat stage and the later ones are left to the verifiers."
        ),
    };
    let unknown = tally
        .not_checked
        .iter()
        .map(|(name, count)| (name.as_str(), *count));
    let (functions, unknown) = (
        functions(judgements),
        reasons(unknown, "not checked", "other nodes"),
    );
    let trials = Checker::TRIALS;
    format!(
        "{functions}{tally}\n{unknown}{covered}\nEach block ran on at least {trials} inputs. This is testing, not proof.\n"
    )
}

fn functions(judgements: &[&Judgement]) -> String {
    let (mut not_run, mut left_out) = (BTreeMap::new(), BTreeMap::new());
    let (mut runners, mut inputs, mut agreeing, mut wrong) = (BTreeSet::new(), 0, 0, 0);
    for judgement in judgements {
        match judgement {
            Judgement::NotRun(reason) => *not_run.entry(reason.as_str()).or_default() += 1,
            Judgement::Wrong(miscompile) => {
                runners.insert(miscompile.runner.as_str());
                wrong += 1;
            }
            Judgement::Agrees {
                inputs: count,
                runners: used,
                left_out: reason,
            } => {
                runners.extend(used.iter().map(String::as_str));
                (inputs, agreeing) = (inputs + count, agreeing + 1);
                reason
                    .iter()
                    .for_each(|it| *left_out.entry(it.as_str()).or_default() += 1);
            }
        }
    }
    let (ran, all) = (agreeing + wrong, judgements.len());
    let mut text = format!("Ran {ran} of {all} functions to their final code");
    if ran > 0 {
        let (runners, plural) = (
            Vec::from_iter(runners).join(" and "),
            if inputs == 1 { "" } else { "s" },
        );
        text += &format!(", on {runners}: {wrong} wrong");
        text.extend(
            (agreeing > 0).then(|| format!(", {agreeing} right on {inputs} input{plural}")),
        );
    }
    text + "\n"
        + &reasons(not_run, "not run", "other reasons")
        + &reasons(left_out, "not run as assembly", "other reasons")
}

/// A line for each reason, the commonest first.
fn reasons<'r>(
    counts: impl IntoIterator<Item = (&'r str, usize)>,
    verdict: &str,
    rest: &'r str,
) -> String {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| Reverse(*count));
    let others = counts.split_off(counts.len().min(MAX_REASONS));
    counts
        .extend((!others.is_empty()).then(|| (rest, others.iter().map(|(_, count)| count).sum())));
    let line = |(reason, count)| format!("  {count} {verdict}: {reason}\n");
    counts.into_iter().map(line).collect()
}
