//! A node's value on the inputs that are in force.

use dagdbg_trace::{DagId, EdgeKind, Item, Node, ResultType, TypeAction};

use super::{Fact, Section};
use crate::phrase::{Phrase, Role};
use crate::tui::explorer::Explorer;
use crate::workspace::valuation::Reading;

pub(super) fn facts(explorer: &Explorer, dag: DagId, node: &Node) -> Vec<Fact<'static>> {
    let Some(values) = explorer.values_around(Item::Node(dag, node.id)) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    let results = node.types.iter().zip(0..);
    let results: Vec<_> = results
        .filter(|(ty, _)| ty.edge_kind() == EdgeKind::Data)
        .collect();
    for &(ty, result) in &results {
        let number = match results.len() {
            1 => Phrase::default(),
            _ => super::numbered(result as usize),
        };
        let Some(reading) = Reading::of(&values, node, result) else {
            lines.push(number.with(Role::Dim, "not known"));
            continue;
        };
        lines.push(number.then(reading.in_full()));
        let unsigned = reading.unsigned().map(|it| format!("unsigned {it}"));
        lines.extend(unsigned.map(|text| Phrase::of(Role::Dim, text)));
        if is_expanded(explorer, ty) {
            let [low, high] = reading.word.halves();
            lines.extend([labelled("high", high.into()), labelled("low", low.into())]);
        }
    }
    lines.extend(
        explorer
            .earlier_value(dag, node)
            .map(|old| labelled("was", old)),
    );
    lines.extend(whole(explorer, dag, node).unwrap_or_default());
    lines
        .into_iter()
        .map(|line| Section::Value.fact(line))
        .collect()
}

fn labelled(label: &str, reading: Reading) -> Phrase {
    Phrase::of(Role::Dim, format_args!("{label:<4} ")).then(reading.in_full())
}

fn is_expanded(explorer: &Explorer, ty: &ResultType) -> bool {
    let mut actions = explorer.timeline().trace().target.type_actions.iter();
    actions.any(|(known, action)| {
        *ty == ResultType::Known(*known) && matches!(action, TypeAction::Expand(_))
    })
}

/// The value that a node is a half of, and the other half.
fn whole(explorer: &Explorer, dag: DagId, node: &Node) -> Option<Vec<Phrase>> {
    let split = explorer.split(dag, node.id)?;
    let [low, high] = split.whole.halves();
    let (own, other, word) = match split.halves[0].node == node.id {
        true => ("low", "high", high),
        false => ("high", "low", low),
    };
    let width = split.whole.width();
    Some(vec![
        Phrase::of(Role::Dim, format_args!("the {own} half of an i{width}:")),
        Reading::from(split.whole).in_full(),
        labelled(other, word.into()),
    ])
}
