//! What `dagdbg check` prints about a function that is wrong.

use dagdbg_check::{Difference, Finding, Inputs, Judgement, Miscompile, Verdict};
use dagdbg_trace::{FunctionTrace, IrLine, Item, Moment, Step};

use crate::blocks;
use crate::questions::maker;

/// A longer list of inputs is cut. The debugger shows it whole.
const MAX_INPUT_LENGTH: usize = 400;

/// A label, and what follows it if anything does.
type Row = (&'static str, Option<String>);

/// Empty if nothing is wrong. A wrong step of a DAG explains wrong code, so they share a section.
pub(super) fn report(trace: &FunctionTrace, verdicts: &[Verdict], judgement: &Judgement) -> String {
    let mut miscompile = match judgement {
        Judgement::Wrong(miscompile) => Some(&**miscompile),
        _ => None,
    };
    let mut text = String::new();
    for verdict in verdicts {
        if let Verdict::Failed(finding) = verdict {
            let is_later =
                |it: &mut &Miscompile| it.moment.is_none_or(|it| it.stage >= finding.moment.stage);
            text += &wrong_block(trace, finding, miscompile.take_if(is_later));
        }
    }
    miscompile
        .map(|it| wrong_function(trace, it))
        .unwrap_or_default()
        + &text
}

fn wrong_block(trace: &FunctionTrace, finding: &Finding, shown_by: Option<&Miscompile>) -> String {
    let doubt = if finding.moment.step.is_some() {
        ""
    } else {
        " (inferred)"
    };
    let mut rows = step_rows(trace, Some(finding.moment));
    rows.extend([
        (
            "node",
            finding.node.as_ref().map(|(_, line)| line.clone() + doubt),
        ),
        (
            "became",
            finding.replacement.as_ref().map(|(_, line)| line.clone()),
        ),
        ("from", line_of_ir(trace, finding.line)),
        ("input", Some(listed(&finding.inputs))),
    ]);
    rows.extend(sides(&finding.difference, ["before", "after"]));
    if let Some(miscompile) = shown_by {
        rows.push((
            "run",
            Some(format!(
                "{}, on {}",
                listed(&miscompile.inputs),
                miscompile.runner
            )),
        ));
        rows.extend(sides(&miscompile.difference, ["IR", "code"]));
    }
    let (block, stage) = (
        blocks::title(trace, finding.dag),
        &trace.stages[finding.moment.stage].name,
    );
    section(
        &format!(
            "{}, {block}: {stage} changes what the block does",
            trace.name
        ),
        rows,
    )
}

fn wrong_function(trace: &FunctionTrace, miscompile: &Miscompile) -> String {
    let mut rows = step_rows(trace, miscompile.moment);
    rows.extend(miscompile.culprit.as_ref().map(|(item, line)| match item {
        Item::Node(..) => ("node", Some(line.clone())),
        _ => ("at", Some(line.trim().replace('\t', " "))),
    }));
    rows.push(("by", rewriter(trace, miscompile)));
    rows.push(("from", line_of_ir(trace, miscompile.line)));
    for (name, place) in &miscompile.definitions {
        let place = Some(format!("{name}, at {place}"));
        if rows.iter().all(|(_, said)| *said != place) {
            rows.push(("see", place));
        }
    }
    rows.push(("input", Some(listed(&miscompile.inputs))));
    rows.extend(sides(&miscompile.difference, ["IR", "code"]));
    rows.push(("run on", Some(miscompile.runner.clone())));
    rows.extend(
        miscompile
            .remarks
            .iter()
            .map(|it| ("note", Some(it.clone()))),
    );
    let title = match miscompile.moment {
        Some(moment) => format!(
            "{} changes what the function does",
            trace.stages[moment.stage].name
        ),
        None => "its code does not do what its IR does".to_owned(),
    };
    section(&format!("{}: {title}", trace.name), rows)
}

/// The C++ of a real llc that replaced the culprit in the stage at fault.
fn rewriter(trace: &FunctionTrace, miscompile: &Miscompile) -> Option<String> {
    let stage = &trace.stages[miscompile.moment?.stage];
    let (culprit, _) = miscompile.culprit.as_ref()?;
    let mut links = stage.links.iter().filter(|it| it.from == *culprit);
    let call =
        links.find_map(|it| maker::in_step(stage.steps.get(it.step? as usize)?, Some(it.to)))?;
    Some(maker::summary(&call.stack)?.to_string())
}

fn section(title: &str, rows: Vec<Row>) -> String {
    let line = |(label, text): Row| Some(format!("  {label:<7} {}\n", text?));
    format!(
        "=== {title}\n{}\n",
        String::from_iter(rows.into_iter().filter_map(line))
    )
}

fn step_rows(trace: &FunctionTrace, moment: Option<Moment>) -> Vec<Row> {
    let step = moment.and_then(|it| trace.stages[it.stage].steps.get(it.step?));
    vec![
        ("rule", step.and_then(rule)),
        ("reason", step.map(|step| step.reason.to_string())),
    ]
}

fn rule(step: &Step) -> Option<String> {
    let rule = step.rule.as_ref()?;
    Some(match &step.location {
        Some(location) => format!("{rule}, at {location}"),
        None => rule.to_string(),
    })
}

fn line_of_ir(trace: &FunctionTrace, line: Option<IrLine>) -> Option<String> {
    let (number, text) = trace.source_line(line?)?;
    Some(format!("line {number}: {}", text.trim()))
}

fn listed(inputs: &Inputs) -> String {
    let text = inputs.to_string();
    let mut spaces = text.match_indices(' ').map(|(at, _)| at);
    match spaces.find(|at| *at >= MAX_INPUT_LENGTH) {
        Some(end) => format!("{} and more", &text[..end]),
        None if text.is_empty() => "any".to_owned(),
        None => text,
    }
}

fn sides(difference: &Difference, [first, second]: [&'static str; 2]) -> [Row; 2] {
    let side = |value: &str| Some(format!("{}: {value}", difference.subject));
    [
        (first, side(&difference.before)),
        (second, side(&difference.after)),
    ]
}
