//! What `dagdbg check` prints.

use std::cmp::Reverse;

use dagdbg_check::{Checker, Finding, Tally};
use dagdbg_trace::{FunctionTrace, Step};

use crate::blocks;

/// The summary names no more of the nodes that kept blocks from being checked.
const MAX_UNKNOWN_NODES: usize = 12;

const COVERS_SELECTION: &str = "\
Covered: each step from build to isel. Later stages are left to the verifiers.
";
const STOPS_AT_SELECTION: &str = "\
Covered: from build up to isel, since this run does not say what its instructions do.
That stage and the later ones are left to the verifiers.
";

pub(super) fn finding(trace: &FunctionTrace, finding: &Finding) -> String {
    let stage = &trace.stages[finding.moment.stage];
    let step = finding.moment.step.map(|position| &stage.steps[position]);
    let doubt = if step.is_some() { "" } else { " (inferred)" };
    let node = finding.node.as_ref().map(|(_, line)| line.clone() + doubt);
    let replacement = finding.replacement.as_ref().map(|(_, line)| line.clone());
    let inputs = Some(finding.inputs.to_string()).filter(|inputs| !inputs.is_empty());
    let difference = &finding.difference;
    let side = |value: &str| Some(format!("{}: {value}", difference.subject));
    let rows = [
        ("rule", step.and_then(rule)),
        ("reason", step.map(|step| step.reason.to_string())),
        ("node", node),
        ("became", replacement),
        ("from", line_of_ir(trace, finding)),
        ("input", inputs.or_else(|| Some("any".to_owned()))),
        ("before", side(&difference.before)),
        ("after", side(&difference.after)),
    ];
    let rows = rows.map(|(label, text)| text.map(|text| format!("  {label:<7} {text}\n")));
    let rows: String = rows.into_iter().flatten().collect();
    let (function, block, stage) = (&trace.name, blocks::title(trace, finding.dag), &stage.name);
    format!("=== {function}, {block}: {stage} changes what the block does\n{rows}\n")
}

fn rule(step: &Step) -> Option<String> {
    let rule = step.rule.as_ref()?;
    Some(match &step.location {
        Some(location) => format!("{rule}, at {location}"),
        None => rule.to_string(),
    })
}

fn line_of_ir(trace: &FunctionTrace, finding: &Finding) -> Option<String> {
    let (number, text) = trace.source_line(finding.line?)?;
    Some(format!("line {number}: {}", text.trim()))
}

pub(super) fn summary(tally: &Tally, covers_selection: bool) -> String {
    let mut unknown: Vec<_> = tally.not_checked.iter().collect();
    unknown.sort_by_key(|(_, count)| Reverse(**count));
    let others = unknown.split_off(unknown.len().min(MAX_UNKNOWN_NODES));
    let others: usize = others.iter().map(|(_, count)| **count).sum();
    let mut text = format!("{tally}\n");
    for (name, count) in unknown {
        text += &format!("  {count} not checked: {name}\n");
    }
    if others > 0 {
        text += &format!("  {others} not checked: other nodes\n");
    }
    text += match covers_selection {
        true => COVERS_SELECTION,
        false => STOPS_AT_SELECTION,
    };
    let trials = Checker::TRIALS;
    text + &format!("Each block ran on {trials} inputs. This is testing, not proof.\n")
}
