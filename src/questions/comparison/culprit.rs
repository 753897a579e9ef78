//! Which call of the compiler made one side of a difference.

use std::iter::successors;

use dagdbg_trace::{Change, Maker, Moment, Step, Timeline};

use super::{Comparison, Row, Side};

impl<'a> Comparison<'a> {
    /// The call behind the first of some rows that has one. A stage may rewrite a node many times
    /// over, and then it is the first rewrite that the other run does not have.
    pub(crate) fn culprit(&self, side: Side, stage: usize, rows: &[Row]) -> Option<&'a Maker> {
        let (timeline, own) = self.place(side, stage)?;
        // What was made by the last stage that both have did not differ there.
        let before = (0..stage).rfind(|&it| self.counterpart(it).is_some());
        let before = before.and_then(|it| Some(self.place(side, it)?.1));
        let maker = |item, moment| {
            let made = timeline.maker(item, moment);
            made.filter(|(made, _)| Some(made.stage) > before)
        };
        let mut items = rows.iter().filter_map(|row| side.item(row));
        let last = items.find_map(|item| maker(item, Moment::after(own)))?;
        let rewrites = successors(Some(last), |&(moment, _)| {
            let earlier = Moment {
                step: Some(moment.step?.checked_sub(1)?),
                ..moment
            };
            maker(step_at(timeline, moment)?.subject?, earlier)
        });

        let (other, position) = self.place(side.other(), stage)?;
        let theirs = Vec::from_iter(other.trace().stages[position].steps.iter().map(products));
        let is_own = |(moment, _): &(Moment, &Maker)| {
            step_at(timeline, *moment).is_some_and(|it| !theirs.contains(&products(it)))
        };
        let (_, culprit) = rewrites.filter(is_own).last().unwrap_or(last);
        Some(culprit)
    }
}

fn step_at(timeline: &Timeline, moment: Moment) -> Option<&Step> {
    timeline.trace().stages[moment.stage]
        .steps
        .get(moment.step?)
}

/// What a step made, without the numbers that differ between runs.
fn products(step: &Step) -> Vec<String> {
    let products = step.changes.iter().filter_map(|change| match change {
        Change::Node {
            before: None,
            after: Some(node),
        } => Some(format!(
            "{} {} {}",
            node.opcode,
            node.type_list(),
            node.details()
        )),
        Change::Instruction {
            before: None,
            after: Some(instruction),
            ..
        } => Some(instruction.opcode.to_string()),
        _ => None,
    });
    products.collect()
}
