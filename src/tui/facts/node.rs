//! Facts about a node.

use dagdbg_check::Values;
use dagdbg_trace::{
    DagId, DagState, Detail, EdgeKind, Graph, Item, Mark, Node, NodeId, OpcodeKind, ResultType,
    Spot, TargetInfo, TypeAction, Unit, Use, ValueType,
};
use rustc_hash::FxHashMap;

use super::{Fact, Section, bits, definition, glossary, numbered, value};
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::tui::explorer::Explorer;
use crate::workspace::valuation::Reading;

pub(super) fn facts(explorer: &Explorer, dag: DagId, id: NodeId) -> Option<Vec<Fact<'_>>> {
    let (trace, frame) = (explorer.timeline().trace(), &explorer.view().frame);
    let item = Item::Node(dag, id);
    let state = frame.holding(item).dag(dag)?;
    let (graph, node) = (&state.graph, state.graph.node(id)?);
    let spot = |id| explorer.spot_of(Item::Node(dag, id));

    let results = node.types.iter().map(|ty| result(&trace.target, ty));
    let mut facts: Vec<_> = results.map(|text| Section::Results.fact(text)).collect();
    if node.is_divergent {
        let text = Phrase::of(Role::Warning, "divergent")
            .with(Role::Dim, ": each thread has its own value");
        facts.push(Section::Results.fact(text));
    }
    // They are recorded at the end of a stage, and need not hold on the way there.
    if explorer.step().is_none() {
        facts.extend(bits::facts(state, node));
    }
    facts.extend(glossary::of_node(node));
    facts.extend(value::facts(explorer, dag, node));
    let values = explorer.values_around(item);
    facts.extend(operands(graph, node, values.as_deref(), &spot));
    facts.extend(uses(graph, node, &spot));
    facts.extend(schedule(state, id, &spot).unwrap_or_default());
    if frame.mark(item) == Some(Mark::Changed) {
        let old = &frame.before()?.dag(dag)?.graph;
        facts.push(Section::Before.fact(notation::node(old, old.node(id)?)));
    }
    if node.kind == OpcodeKind::Machine {
        facts.extend(definition(trace, &node.opcode));
    }
    facts.push(Section::Text.fact(Phrase::of(Role::Dim, graph.line(node))));
    Some(facts)
}

fn result(target: &TargetInfo, ty: &ResultType) -> Phrase {
    let name = |role| Phrase::of(role, format_args!("{ty} "));
    match (ty, ty.edge_kind()) {
        (_, EdgeKind::Chain) => name(Role::Chain).with(Role::Dim, "orders side effects"),
        (_, EdgeKind::Glue) => name(Role::Glue).with(Role::Dim, "keeps its user right behind"),
        (ResultType::Unknown(_), _) => name(Role::Type),
        (ResultType::Known(known), _) => {
            let action = target.type_actions.iter().find(|(other, _)| other == known);
            let action = action.map(|(_, action)| match action {
                TypeAction::Legal => Phrase::of(Role::Text, "legal, "),
                _ => Phrase::of(Role::Warning, format_args!("{action}, ")),
            });
            name(Role::Type)
                .then(action.unwrap_or_default())
                .with(Role::Dim, describe(*known))
        }
    }
}

/// `extended integer, 7 bits in 1 byte`.
fn describe(ty: ValueType) -> String {
    let (Some(bits), Some(bytes)) = (ty.size_in_bits(), ty.store_size()) else {
        return "has no size".to_owned();
    };
    let extended = if ty.is_simple() { "" } else { "extended " };
    let scalar = if ty.is_float() { "float" } else { "integer" };
    let shape = match ty.element_count() {
        Some(count) if ty.is_scalable_vector() => format!("vector of vscale × {count} {scalar}s"),
        Some(count) => format!("vector of {count} {scalar}s"),
        None => scalar.to_owned(),
    };
    let plural = |count| if count == 1 { "" } else { "s" };
    let size = format!("{bytes} byte{}", plural(bytes));
    match bits % 8 {
        0 => format!("{extended}{shape}, {size}"),
        _ => format!("{extended}{shape}, {bits} bit{} in {size}", plural(bits)),
    }
}

fn operands(
    graph: &Graph,
    node: &Node,
    values: Option<&Values>,
    spot: &dyn Fn(NodeId) -> Spot,
) -> Vec<Fact<'static>> {
    let operands = node.operands.iter().enumerate().map(|(index, &value)| {
        let text = numbered(index).then(edge(graph.edge_kind(value)));
        let Some(operand) = graph.node(value.node) else {
            return Section::Operands.fact(text.with(Role::Dim, value));
        };
        let mut text = text.then(notation::node_name(operand));
        if value.result > 0 {
            text.push(Role::Dim, format_args!(", result {}", value.result));
        }
        let reading = values.and_then(|values| Reading::of(values, operand, value.result));
        if let Some(reading) = reading.filter(|_| !matches!(operand.detail, Detail::Constant(_))) {
            text.push(Role::Dim, " = ");
            text.push(Role::Value, reading.brief());
        }
        if let Some(role) = glossary::role(node, index) {
            text.push(Role::Dim, format_args!(" · {role}"));
        }
        Section::Operands.link(text, Some(spot(value.node)))
    });
    operands.collect()
}

fn uses<'a>(graph: &'a Graph, node: &Node, spot: &dyn Fn(NodeId) -> Spot) -> Vec<Fact<'a>> {
    let uses = graph.uses(node.id).iter().map(|&used| {
        let text = move || use_text(graph, used).unwrap_or_default();
        Section::Uses.lazy_link(text, spot(used.user))
    });
    let mut facts: Vec<_> = uses.collect();
    if graph.root().is_some_and(|root| root.node == node.id) {
        facts.push(Section::Uses.fact(Phrase::of(Role::Dim, "the root of the DAG")));
    } else if facts.is_empty() {
        facts.push(Section::Uses.fact(Phrase::of(Role::Dim, "none")));
    }
    facts
}

fn use_text(graph: &Graph, used: Use) -> Option<Phrase> {
    let user = graph.node(used.user)?;
    let kind = graph.edge_kind(*user.operands.get(used.operand as usize)?);
    let mut text = edge(kind).then(notation::node_name(user));
    text.push(Role::Dim, format_args!(", op {}", used.operand));
    if used.result > 0 && kind == EdgeKind::Data {
        text.push(Role::Dim, format_args!(", of result {}", used.result));
    }
    Some(text)
}

fn schedule<'a>(
    state: &'a DagState,
    id: NodeId,
    spot: &dyn Fn(NodeId) -> Spot,
) -> Option<Vec<Fact<'a>>> {
    let units = &state.schedule.as_ref()?.units;
    let unit = units.iter().find(|unit| unit.nodes.contains(&id))?;
    let measures = format_args!(" depth {}, height {}", unit.depth, unit.height);
    let summary = Phrase::of(Role::Label, unit.id).with(Role::Dim, measures);
    let neighbour = |word: &'static str, kind, other: &'a Unit| {
        let node = state.graph.node(*other.nodes.last()?)?;
        let text = move || {
            let text = Phrase::of(Role::Dim, word).then(edge(kind));
            let text = text.with(Role::Label, other.id).with(Role::Text, ' ');
            text.then(notation::node_name(node))
        };
        Some(Section::Schedule.lazy_link(text, spot(node.id)))
    };
    let mut facts = vec![Section::Schedule.fact(summary)];
    let by_id: FxHashMap<_, _> = units.iter().map(|unit| (unit.id, unit)).collect();
    let waits = unit.predecessors.iter();
    facts.extend(waits.filter_map(|edge| neighbour("after  ", edge.kind, by_id.get(&edge.unit)?)));
    for other in units {
        let feeds = other.predecessors.iter().filter(|it| it.unit == unit.id);
        facts.extend(feeds.filter_map(|edge| neighbour("before ", edge.kind, other)));
    }
    Some(facts)
}

fn edge(kind: EdgeKind) -> Phrase {
    notation::stroke(kind).with(Role::Text, ' ')
}
