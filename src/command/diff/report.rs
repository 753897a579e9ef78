//! What `dagdbg diff` prints.

use std::ops::Range;

use dagdbg_trace::FunctionTrace;

use crate::questions::comparison::{self, Comparison, Conclusion, Line, Row, Side, Verdict};
use crate::questions::maker;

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
pub(super) fn function(comparison: &Comparison<'_>, labels: &Labels) -> Option<String> {
    let (old, new) = comparison.traces();
    let lasting = match comparison.conclusion() {
        Some(Conclusion::SameCode) => return None,
        Some(Conclusion::Lasting { stage, row }) => Some((stage, row)),
        None => None,
    };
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
    let Some((stage, row)) = lasting else {
        return Some(text + &first_in_stage(comparison, first, labels));
    };
    text += &format!(
        "first difference that lasts, in {}:\n",
        new.stages[stage].name
    );
    text += &difference(comparison, stage, row, labels);
    let last = new.stages.len() - 1;
    if stage != last {
        let rows = comparison.rows(last);
        text += &format!("and in {}:\n", new.stages[last].name);
        text += &excerpt(&rows, span(&rows, 0));
    }
    Some(text)
}

/// How a function differs in one stage, if it does.
pub(super) fn stage(comparison: &Comparison<'_>, stage: usize, labels: &Labels) -> Option<String> {
    let (_, trace) = comparison.traces();
    (comparison.verdict(stage) == Verdict::Differs).then(|| {
        let heading = format!("{}: differs in {}\n", trace.name, trace.stages[stage].name);
        heading + &first_in_stage(comparison, stage, labels)
    })
}

fn first_in_stage(comparison: &Comparison<'_>, stage: usize, labels: &Labels) -> String {
    let (_, trace) = comparison.traces();
    let heading = format!("first difference, in {}:\n", trace.stages[stage].name);
    heading + &difference(comparison, stage, 0, labels)
}

/// The difference at or after a row, and the function that made each side of it.
fn difference(comparison: &Comparison<'_>, stage: usize, row: usize, labels: &Labels) -> String {
    let rows = comparison.rows(stage);
    let span = span(&rows, row);
    let mut text = excerpt(&rows, span.clone());
    let meant = &rows[row.clamp(span.start, span.end)..span.end];
    for (side, label) in Side::BOTH.into_iter().zip([&labels.old, &labels.new]) {
        let call = comparison.culprit(side, stage, meant);
        if let Some(function) = call.and_then(|it| maker::summary(&it.stack)) {
            text += &format!("in {label}, made by {function}\n");
        }
    }
    text
}

/// The differing rows around the first that differs from `row` on.
fn span(rows: &[Row], row: usize) -> Range<usize> {
    let equal = rows.iter().skip(row).take_while(|it| !it.differs).count();
    let middle = rows.len().min(row + equal);
    let (before, after) = rows.split_at(middle);
    let before = before.iter().rev().take(MAX_ROWS / 2);
    let start = middle - before.take_while(|it| it.differs).count();
    let end = middle + after.iter().take_while(|it| it.differs).count();
    start..end.min(start + MAX_ROWS)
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

fn excerpt(rows: &[Row], span: Range<usize>) -> String {
    let (before, changed, after) = (&rows[..span.start], &rows[span.clone()], &rows[span.end..]);
    let has_more = before.iter().chain(after).any(|row| row.differs);
    let equal = before
        .iter()
        .rev()
        .take(CONTEXT)
        .take_while(|row| !row.differs);
    let before = &before[span.start - equal.count()..];
    let context = after.iter().take_while(|row| !row.differs).take(CONTEXT);

    let mut text = marked(' ', before.iter().flat_map(|row| &row.new));
    text += &marked('-', changed.iter().flat_map(|row| &row.old));
    text += &marked('+', changed.iter().flat_map(|row| &row.new));
    text += &marked(' ', context.flat_map(|row| &row.new));
    if has_more {
        text += "  ... and more in this stage\n";
    }
    text
}

fn marked<'a>(sign: char, lines: impl Iterator<Item = &'a Line>) -> String {
    lines
        .map(|line| format!("{sign} {}\n", line.text))
        .collect()
}
