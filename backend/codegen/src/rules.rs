//! Matches a description's trees against a DAG, and applies its lowerings and combines.

mod making;
mod matching;
mod mismatch;
mod ranks;

use dagdbg_trace::{FailureKind, NodeId};

pub(crate) use matching::{Match, has_shape};
pub(crate) use ranks::Ranks;

use crate::dag::{Dag, result};
use crate::description::{DagRule, Tree};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use making::Maker;

/// Rules that peel a bit off a 128-bit constant at a time still end before this.
const MAX_DEPTH: u16 = 256;

/// Applies the best `Lower` that matches, and tells whether there was one.
pub(crate) fn lower(dag: &mut Dag<'_>, node: NodeId) -> Result<bool> {
    let rules = dag.context.target.dag_rules.lowerings.get(dag[node].opcode);
    apply_first(dag, node, rules, None)
}

/// The same for a `Combine`. It is passed over if it makes a node that is not allowed.
pub(crate) fn combine(dag: &mut Dag<'_>, node: NodeId, is_allowed: NodeTest) -> Result<bool> {
    let rules = dag.context.target.dag_rules.combines.get(dag[node].opcode);
    apply_first(dag, node, rules, Some(is_allowed))
}

type NodeTest = fn(&Dag<'_>, NodeId) -> bool;

/// Whether a tree that makes no nodes as it is matched fits a node.
pub(crate) fn is_leaf_of(dag: &Dag<'_>, tree: &Tree, node: NodeId) -> bool {
    let value = result(node, 0);
    tree.source.ty.is_none_or(|ty| ty == dag.ty(value)) && has_shape(dag, &tree.source, value)
}

/// Only a combine has `is_allowed`, and only that can be switched off.
fn apply_first(
    dag: &mut Dag<'_>,
    node: NodeId,
    rules: &[DagRule],
    is_allowed: Option<NodeTest>,
) -> Result<bool> {
    let context = dag.context;
    for rule in rules
        .iter()
        .filter(|it| context.meets(it.heading.requirement))
    {
        let Some(matched) = Match::of_rule(dag, rule, result(node, 0)) else {
            continue;
        };
        dag.begin(node);
        dag.rule_depth += 1;
        let made = Maker::new(dag, rule, &matched).replacements(node);
        let mut replacements = made
            .inspect_err(|_| dag.abandon())
            .map_err(|it| it.at_node(node))?;
        replacements.retain(|(old, new)| old != new);
        let is_barred = |test: NodeTest| !dag.new_nodes().all(|new| test(dag, new));
        if replacements.is_empty() || is_allowed.is_some_and(is_barred) {
            dag.abandon();
        } else if is_allowed.is_some() && context.is_disabled(&rule.heading.name) {
            dag.abandon();
            dag.record_decision(node, || {
                Why::switched_off(rule.heading.name.clone(), &rule.heading.location)
            });
        } else if dag.rule_depth > MAX_DEPTH {
            dag.abandon();
            return Err(endless(rule, "keeps coming back to what it has made").at_node(node));
        } else {
            dag.commit(node, &replacements, |_| rule.heading.why());
            return Ok(true);
        }
    }
    Ok(false)
}

fn endless(rule: &DagRule, how: &str) -> Fault {
    let (name, location) = (&rule.heading.name, &rule.heading.location);
    Fault::new(
        FailureKind::Loop,
        format!("the rewrites do not end: {name} at {location} {how}"),
    )
}
