//! What `dagdbg diff` prints.

use dagdbg_trace::{FunctionTrace, Timeline};

use crate::questions::comparison::{self, Comparison, Line, Row, Strictness, Verdict};

/// How many equal rows are printed on each side of a difference.
const CONTEXT: usize = 2;
/// A longer difference is cut to this many rows.
const MAX_ROWS: usize = 20;

/// What the two runs are called.
pub(super) struct Labels {
    pub(super) old: String,
    pub(super) new: String,
}

/// `reports` are those of the functions that differ, out of `count`.
pub(super) fn whole(reports: &[String], count: usize, labels: &Labels) -> String {
    let functions = if count == 1 { "function" } else { "functions" };
    let verb = match reports.len() {
        0 => return format!("no difference in {count} {functions}\n"),
        1 => "differs",
        _ => "differ",
    };
    let Labels { old, new } = labels;
    let (text, differing) = (reports.join("\n"), reports.len());
    format!("--- {old}\n+++ {new}\n\n{text}\n{differing} of {count} {functions} {verb}\n")
}

pub(super) fn only_in(function: &str, label: &str) -> String {
    format!("{function}: only in {label}\n")
}

/// How a function differs, if it does.
pub(super) fn function(
    old: &Timeline,
    new: &Timeline,
    strictness: Strictness,
    labels: &Labels,
) -> Option<String> {
    let comparison = Comparison::new(old, new, strictness);
    let (old, new) = (old.trace(), new.trace());
    let verdicts: Vec<_> = comparison
        .stages()
        .map(|it| comparison.verdict(it))
        .collect();
    if comparison.is_disjoint() {
        return Some(format!("{}: no stage in common\n", new.name));
    }
    let first = verdicts.iter().position(|it| *it == Verdict::Differs)?;
    let stages = differing_stages(new, &verdicts);
    let mut text = format!("{}: differs in {stages}\n", new.name);
    for (trace, other, label) in [(old, new, &labels.old), (new, old, &labels.new)] {
        if let Some(failure) = &trace.failure {
            text += &format!("{label} fails in {}\n", failure.stage);
        }
        let own = comparison::own_stages(trace, other);
        if !own.is_empty() {
            text += &format!("stages only in {label}: {}\n", own.join(", "));
        }
    }
    text += &format!("first difference, in {}:\n", new.stages[first].name);
    Some(text + &first_difference(&comparison.rows(first)))
}

/// `build, legalize to asm`.
fn differing_stages(trace: &FunctionTrace, verdicts: &[Verdict]) -> String {
    let names = trace.stages.iter().map(|stage| stage.name.as_str());
    let mut compared: Vec<_> = names.zip(verdicts).collect();
    compared.retain(|(_, verdict)| **verdict != Verdict::NotCompared);
    let spans = compared.split(|(_, verdict)| **verdict == Verdict::Same);
    let spans = spans.filter_map(|span| match span {
        [] => None,
        [(only, _)] => Some(only.to_string()),
        [(first, _), (second, _)] => Some(format!("{first}, {second}")),
        [(first, _), .., (last, _)] => Some(format!("{first} to {last}")),
    });
    spans.collect::<Vec<_>>().join(", ")
}

fn first_difference(rows: &[Row]) -> String {
    let start = rows.iter().take_while(|row| !row.differs).count();
    let (before, rest) = rows.split_at(start);
    let length = rest.iter().take_while(|row| row.differs).count();
    let (changed, after) = rest.split_at(length.min(MAX_ROWS));
    let before = &before[start.saturating_sub(CONTEXT)..];
    let context = after.iter().take_while(|row| !row.differs).take(CONTEXT);

    let mut text = marked(' ', before.iter().flat_map(|row| &row.new));
    text += &marked('-', changed.iter().flat_map(|row| &row.old));
    text += &marked('+', changed.iter().flat_map(|row| &row.new));
    text += &marked(' ', context.flat_map(|row| &row.new));
    if after.iter().any(|row| row.differs) {
        text += "  ... and more in this stage\n";
    }
    text
}

fn marked<'a>(sign: char, lines: impl Iterator<Item = &'a Line>) -> String {
    lines
        .map(|line| format!("{sign} {}\n", line.text))
        .collect()
}
