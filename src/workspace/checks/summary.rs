//! What was run and what was not, for when nothing is wrong.

use std::collections::{BTreeMap, BTreeSet};

use dagdbg_check::{Judgement, Tally};

use super::Checked;

pub(super) fn of(functions: &[&Checked]) -> String {
    let sentences = [code(functions), blocks(functions)];
    let sentences = Vec::from_iter(sentences.into_iter().filter(|it| !it.is_empty()));
    format!("{}. This is testing, not proof.", sentences.join(". "))
}

/// `Ran 1 of 2 functions to their final code, on 64 inputs, with the simulator. Not run: …`.
fn code(functions: &[&Checked]) -> String {
    let (mut ran, mut all_inputs, mut all_runners) = (0, 0, BTreeSet::new());
    let (mut reasons, mut omissions) = (Vec::new(), Vec::new());
    for (_, judgement) in functions.iter().flat_map(|it| &it.judgement) {
        match judgement {
            Judgement::Agrees {
                inputs,
                runners,
                left_out,
            } => {
                ran += 1;
                all_inputs += inputs;
                all_runners.extend(runners.iter().map(String::as_str));
                omissions.extend(left_out);
            }
            Judgement::NotRun(reason) => reasons.push(reason),
            Judgement::Wrong(_) => {}
        }
    }
    let mut text = match functions.len() {
        1 => format!("Ran {ran} of 1 function to its final code"),
        count => format!("Ran {ran} of {count} functions to their final code"),
    };
    if ran > 0 {
        let plural = if all_inputs == 1 { "" } else { "s" };
        let runners = Vec::from_iter(all_runners).join(" and ");
        text += &format!(", on {all_inputs} input{plural}, with {runners}");
    }
    text + &commonest("Not run", &reasons) + &commonest("Left out", &omissions)
}

/// `. Not run: it has inline assembly`, or nothing if there is no reason.
fn commonest(label: &str, reasons: &[&String]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for reason in reasons {
        *counts.entry(reason).or_default() += 1;
    }
    match (counts.iter().max_by_key(|(_, count)| **count), counts.len()) {
        (None, _) => String::new(),
        (Some((reason, _)), 1) => format!(". {label}: {reason}"),
        (Some((reason, _)), count) => {
            format!(". {label}, for {count} reasons, most often: {reason}")
        }
    }
}

/// `Through isel, 3 blocks: 2 checked, 1 not checked, 0 failed (not checked: vastart)`.
fn blocks(functions: &[&Checked]) -> String {
    let mut tally = Tally::default();
    for verdict in functions.iter().flat_map(|it| it.verdicts.iter()) {
        tally.add(verdict);
    }
    if tally == Tally::default() {
        return String::new();
    }
    let commonest = tally.not_checked.iter().max_by_key(|(_, count)| **count);
    let mystery = commonest.map(|(name, _)| format!(" (not checked: {name})"));
    let reach = match functions.iter().any(|it| it.lacks_selection) {
        true => "Before isel",
        false => "Through isel",
    };
    format!("{reach}, {tally}{}", mystery.unwrap_or_default())
}
