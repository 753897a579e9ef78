//! The DAG combiner: applies named rules until none matches.
//!
//! A rule need not know how far legalization has come. If it makes a node that would have to be
//! legalized again, its work is thrown away.

mod arithmetic;
mod bits;
mod compare;
mod demanded;
mod division;
mod memory;

use std::collections::VecDeque;
use std::sync::LazyLock;

use dagdbg_trace::{Location, Name, NodeId, ValueType};

use crate::dag::{Dag, Phase, Replacements, Value, replacing, result};
use crate::fault::Result;
use crate::journal::Why;
use crate::opcode::{ByOpcode, Opcode};
use crate::types::{bits_of, is_plain_integer};
use crate::{legalize, rules};

struct Rule {
    name: &'static str,
    reason: &'static str,
    /// The opcodes of the nodes that it is tried on.
    opcodes: &'static [Opcode],
    /// Gets the node's first result.
    apply: fn(&mut Dag<'_>, Value) -> Option<Rewrite>,
    file: &'static str,
    line: u32,
}

/// What a rule makes of its node.
enum Rewrite {
    /// The new value of its first result.
    Value(Value),
    /// Any values, its own or those of its operands, each with its replacement.
    Several(Replacements),
}

impl From<Value> for Rewrite {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Replacements> for Rewrite {
    fn from(replacements: Replacements) -> Self {
        Self::Several(replacements)
    }
}

macro_rules! rule {
    ($name:literal, $reason:literal, [$($opcode:ident),+], |$dag:ident, $node:ident| $body:expr) => {
        Rule {
            name: $name,
            reason: $reason,
            opcodes: &[$(Opcode::$opcode),+],
            apply: |$dag, $node| Option::map($body, super::Rewrite::from),
            file: file!(),
            line: line!(),
        }
    };
}
use rule;

/// The rules of each opcode, in the order in which they are tried.
static RULES: LazyLock<ByOpcode<&Rule>> = LazyLock::new(|| {
    let groups = [
        arithmetic::RULES,
        bits::RULES,
        demanded::RULES,
        division::RULES,
        compare::RULES,
        memory::RULES,
    ];
    let by_opcode = |rule: &'static Rule| rule.opcodes.iter().map(move |opcode| (*opcode, rule));
    groups.into_iter().flatten().flat_map(by_opcode).collect()
});

/// A rule of several opcodes is named once for each.
pub(crate) fn rule_names() -> impl Iterator<Item = Name> {
    let rules = RULES.lists().flatten();
    rules.map(|rule| Name::new_static(rule.name))
}

pub(crate) fn run(dag: &mut Dag<'_>) -> Result<()> {
    if dag.phase == Phase::Initial {
        dag.delete_dead_nodes();
        remove_merge_values(dag);
    }
    // As in LLVM, it runs again only if a legalizer changed something.
    if !dag.context.optimize || dag.is_settled {
        return Ok(());
    }
    let limit = dag.growth_limit();
    let mut worklist = Worklist::with_room_for(dag.id_count());
    for node in dag.topological_order() {
        worklist.push(dag, node);
    }
    while let Some(node) = worklist.pop() {
        if dag.id_count() > limit {
            return Err(dag.endless(node, limit));
        }
        if dag[node].is_alive && (combine(dag, node) || rules::combine(dag, node, is_allowed)?) {
            dag.check_size()?;
            worklist.push_affected(dag);
        }
    }
    dag.is_settled = true;
    Ok(())
}

/// No later stage knows this node, so it goes even when nothing is optimized.
fn remove_merge_values(dag: &mut Dag<'_>) {
    for node in dag
        .live_nodes()
        .filter(|node| dag[*node].opcode == Opcode::MergeValues)
        .collect::<Vec<_>>()
    {
        if dag[node].is_alive {
            dag.begin(node);
            dag.commit(node, &replacing(node, &dag[node].operands), |_| {
                Why::new(
                    "merge-values",
                    "each result of a merge_values is one of its operands",
                )
            });
        }
    }
}

/// Applies the first rule that matches, and tells whether there was one.
fn combine(dag: &mut Dag<'_>, node: NodeId) -> bool {
    let value = result(node, 0);
    if !has_plain_types(dag, node) {
        return false;
    }
    for rule in RULES.get(dag[node].opcode) {
        dag.begin(node);
        let replacements = match (rule.apply)(dag, value) {
            Some(Rewrite::Value(new)) if new != value => replacing(node, &[new]),
            Some(Rewrite::Several(replacements)) => replacements,
            _ => Replacements::new(),
        };
        if replacements.is_empty() || !dag.new_nodes().all(|new| is_allowed(dag, new)) {
            dag.abandon();
            continue;
        }
        let location = Location {
            file: Name::new_static(rule.file),
            line: rule.line,
        };
        if dag.context.is_disabled(rule.name) {
            dag.abandon();
            dag.record_decision(node, || Why::switched_off(rule.name, &location));
            continue;
        }
        dag.commit(node, &replacements, |_| {
            Why::new(rule.name, rule.reason).at(&location)
        });
        return true;
    }
    false
}

/// Floats, vectors and very wide integers wait until they have been made of plain integers.
fn has_plain_types(dag: &Dag<'_>, node: NodeId) -> bool {
    let is_plain = |ty: ValueType| is_plain_integer(ty) || bits_of(ty) == 0;
    let operands = dag[node].operands.iter().map(|operand| dag.ty(*operand));
    dag[node]
        .types
        .iter()
        .copied()
        .chain(operands)
        .all(is_plain)
}

fn is_allowed(dag: &Dag<'_>, node: NodeId) -> bool {
    let has_legal_types = || {
        dag[node]
            .types
            .iter()
            .all(|ty| dag.context.target.is_legal(*ty))
    };
    match dag.phase {
        Phase::Initial => true,
        Phase::LegalTypes => has_legal_types(),
        Phase::LegalOperations => has_legal_types() && legalize::is_legal(dag, node),
    }
}

struct Worklist {
    queue: VecDeque<NodeId>,
    is_queued: Vec<bool>,
}

impl Worklist {
    fn with_room_for(nodes: usize) -> Self {
        Self {
            queue: VecDeque::with_capacity(nodes),
            is_queued: vec![false; 2 * nodes],
        }
    }

    fn push(&mut self, dag: &Dag<'_>, node: NodeId) {
        let (opcode, own_rules) = (dag[node].opcode, &dag.context.target.dag_rules.combines);
        if RULES.get(opcode).is_empty() && own_rules.get(opcode).is_empty() {
            return;
        }
        let index = node.0 as usize;
        if self.is_queued.len() <= index {
            self.is_queued.resize(index + 1, false);
        }
        if !std::mem::replace(&mut self.is_queued[index], true) {
            self.queue.push_back(node);
        }
    }

    fn pop(&mut self) -> Option<NodeId> {
        self.queue
            .pop_front()
            .inspect(|node| self.is_queued[node.0 as usize] = false)
    }

    /// Rules look at operands and count uses, so a change can also matter to a node's users. Those
    /// of a popular node are left out, or one constant could make the work quadratic.
    fn push_affected(&mut self, dag: &Dag<'_>) {
        const MAX_USERS: usize = 8;
        for node in dag.affected_nodes().filter(|node| dag[*node].is_alive) {
            self.push(dag, node);
            dag.users(node)
                .take(MAX_USERS)
                .for_each(|user| self.push(dag, user));
        }
    }
}

#[cfg(test)]
mod tests {
    use dagdbg_ir::Module;

    use crate::{BuiltinTarget, Compiler, Options};

    #[test]
    fn every_rule_can_fire() {
        let module = Module::parse(include_str!("../tests/data/rules.ll").into()).unwrap();
        let targets =
            ["riscv32", "msp430"].map(|name| BuiltinTarget::named(name).unwrap().load().unwrap());
        let fires = |name: &str| {
            let Some(function) = module.find_function(name) else {
                return false;
            };
            let body = module.body(function).unwrap();
            targets.iter().any(|target| {
                let trace =
                    Compiler::new(&module, target, &Options::default()).trace(function, &body);
                assert_eq!(trace.failure, None, "{name}");
                let mut steps = trace.stages.iter().flat_map(|stage| &stage.steps);
                steps.any(|step| step.rule.as_deref() == Some(name))
            })
        };
        let names = super::RULES.lists().flatten().map(|rule| rule.name);
        let silent: Vec<_> = names.filter(|name| !fires(name)).collect();
        assert!(silent.is_empty(), "rules.ll does not fire {silent:?}");
    }
}
