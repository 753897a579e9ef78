//! What tells one difference between two runs from another.

use dagdbg_trace::{Name, Spot, StageName, Timeline};

use super::failure;
use super::lit_test::compiler_name;
use super::symptom::{Sighting, line_in_module};
use crate::producer::Overview;
use crate::questions::comparison::{Comparison, Conclusion, Row, Side, Strictness, Verdict};

#[derive(PartialEq)]
pub(super) struct Signature {
    /// Where it starts.
    pub(super) stage: StageName,
    reaches_assembly: bool,
    failures: [Option<failure::Signature>; 2],
    /// A node or an instruction that differs there, and the run that has it.
    opcode: Option<(Side, Name)>,
}

/// The differences in the stage where the runs part, the one that `diff` reports first. `runs` has
/// the old one and the new.
pub(super) fn observe(
    runs: [(&Overview, &Timeline); 2],
) -> impl Iterator<Item = (Signature, Sighting)> {
    differences(runs).into_iter().flatten()
}

fn differences(runs: [(&Overview, &Timeline); 2]) -> Option<Vec<(Signature, Sighting)>> {
    let [(old_overview, old), (new_overview, new)] = runs;
    let strictness = Strictness::between(old_overview, new_overview);
    let mut comparison = Comparison::new(old, new, strictness).of_builds(true);
    let (stage, first_row, reaches_assembly) = match comparison.conclusion() {
        Some(Conclusion::Lasting { stage, row }) => (stage, row, true),
        Some(Conclusion::SameCode) if strictness != Strictness::Everything => return None,
        Some(Conclusion::SameCode) | None => {
            comparison = comparison.of_builds(false);
            let mut stages = comparison.stages();
            let first = stages.find(|it| comparison.verdict(*it) == Verdict::Differs)?;
            (first, 0, false)
        }
    };
    let observed = runs.map(|(overview, timeline)| failure::observe(overview, timeline));
    let failures = [0, 1].map(|side| observed[side].as_ref().map(|it| it.0.clone()));
    let name = &new.trace().stages[stage].name;
    // If only one run fails, that is the difference, whatever else differs before it.
    if failures[0] != failures[1] {
        let [old, new] = observed.map(|it| it.map(|(_, sighting)| sighting));
        let stage = failures.iter().flatten().next()?.stage.clone();
        let line = old.iter().chain(&new).find_map(|it| it.line);
        let tell = |(ordinal, it): (&str, Option<Sighting>)| match it {
            Some(it) => format!("In the {ordinal} run, {}", it.comment.concat()),
            None => format!("The {ordinal} run compiles it."),
        };
        let comment = [("first", old), ("second", new)].map(tell).into();
        let signature = Signature {
            stage,
            reaches_assembly,
            failures,
            opcode: None,
        };
        return Some(vec![(signature, Sighting { comment, line })]);
    }
    let mut rows = comparison.rows(stage);
    rows.rotate_left(first_row);
    let [old_name, new_name] = [old_overview, new_overview].map(compiler_name);
    let headline = match old_name == new_name {
        true => format!("The two runs of {old_name} differ from {name} on."),
        false => format!("{old_name} (-) and {new_name} (+) differ from {name} on."),
    };
    let sides = (rows.iter().filter(|it| it.differs))
        .flat_map(|row| [Side::New, Side::Old].map(|side| (row, side)));
    let difference = |(row, side): (&Row, Side)| {
        let (opcode, line) = subject(&comparison, stage, row, side)?;
        let signature = Signature {
            stage: name.clone(),
            reaches_assembly,
            failures: failures.clone(),
            opcode: Some((side, opcode)),
        };
        let comment = [headline.clone()].into_iter().chain(quoted(row)).collect();
        Some((signature, Sighting { comment, line }))
    };
    Some(sides.filter_map(difference).collect())
}

/// The opcode that one side of a row has, and the line of the module that it comes from.
fn subject(
    comparison: &Comparison<'_>,
    stage: usize,
    row: &Row,
    side: Side,
) -> Option<(Name, Option<u32>)> {
    let line = match side {
        Side::Old => row.old.as_ref()?,
        Side::New => row.new.as_ref()?,
    };
    let (timeline, stage) = comparison.place(side, stage)?;
    let origin = line
        .item
        .and_then(|item| timeline.ir_line(Spot { stage, item }));
    let opcode = line.item.and_then(|it| timeline.snapshot(stage).name(it));
    let word = opcode.unwrap_or(&line.text).split_whitespace().next()?;
    let line = origin.and_then(|it| line_in_module(timeline.trace(), it));
    Some((word.into(), line))
}

fn quoted(row: &Row) -> impl Iterator<Item = String> {
    let sides = [('-', &row.old), ('+', &row.new)].into_iter();
    sides.filter_map(|(sign, line)| Some(format!("{sign} {}", line.as_ref()?.text.trim())))
}
