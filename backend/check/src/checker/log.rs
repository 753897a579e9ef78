//! Finding the wrong step among those of a log, which does not list every change.
//!
//! A DAG in the middle of such a stage can be wrong only because the log left something out. So a
//! step is believed only if the DAG before it is right, and the one after it goes wrong in the
//! same place as the one at the end of the stage.

use dagdbg_trace::{Certainty, Item, Relation, Stage};

use crate::behaviour::Difference;
use crate::blame::Culprit;
use crate::inputs::Inputs;
use crate::live_graph::LiveGraph;
use crate::suspects::Suspects;

/// The position of the step that brings in `difference`, with the DAGs on both sides of it.
pub(super) fn wrong_step<'t>(
    suspects: &Suspects<'_, 't>,
    (stage, positions): (&'t Stage, &[usize]),
    (inputs, difference): (&Inputs, &Difference),
) -> Option<(usize, [LiveGraph<'t>; 2])> {
    let after = |count: usize| {
        let mut graph = suspects.before.clone();
        for position in &positions[..count] {
            graph.play(&stage.steps[*position]);
        }
        graph
    };
    let outcome = |after: &LiveGraph<'t>| Suspects { after, ..*suspects }.outcome(inputs);
    let is_wrong = |count| {
        let found = outcome(&after(count)).flatten();
        found.is_some_and(|found| found.subject == difference.subject)
    };
    let counts = Vec::from_iter(1..=positions.len());
    let right = counts.partition_point(|count| !is_wrong(*count));
    let position = *positions.get(right)?;
    let graphs = [after(right), after(right + 1)];
    (outcome(&graphs[0]) == Some(None)).then_some((position, graphs))
}

/// The replacement that the log itself reports in a step, if it reports just one.
pub(super) fn replacement(stage: &Stage, position: usize) -> Option<Culprit> {
    let wanted = (Some(position as u32), Relation::Became, Certainty::Recorded);
    let links = stage.links.iter();
    let mut links = links.filter(|it| (it.step, it.relation, it.certainty) == wanted);
    let link = links.next()?;
    match (link.from, link.to) {
        (Item::Node(_, node), Item::Node(_, to)) if links.all(|it| it.from == link.from) => {
            Some(Culprit {
                node,
                replacement: Some(to),
            })
        }
        _ => None,
    }
}
