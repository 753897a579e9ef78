//! Which node is at fault, where only the DAGs before and after many rewrites are known.
//!
//! The method is an experiment. A node of the old DAG is given the value of a node of the new one.
//! If the old DAG then goes wrong just as the new one does, on every trial, that one rewrite
//! explains the fault. The earliest node with such an explanation is blamed, since each of its
//! users, up to the extension of the return value, has one too.

use std::cmp::Reverse;

use dagdbg_trace::{Node, NodeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::behaviour;
use crate::chain::{Effect, Epoch};
use crate::column::Column;
use crate::evaluator::{Evaluator, Run};
use crate::inputs::Inputs;
use crate::live_graph::LiveGraph;
use crate::memory::Access;
use crate::operation::Operation;
use crate::suspects::Suspects;
use crate::word::Sign::{Signed, Unsigned};

/// The trial that is known to go wrong. The others tell an explanation from a coincidence.
const FAILING: usize = 0;
const OTHER_TRIALS: u64 = 40;
/// How many nodes may be run in all experiments, and how many pairs of values may be weighed.
const BUDGET: usize = 300_000;
/// How many of the likeliest replacements are tried for one value.
const CANDIDATES: usize = 24;
/// A value that is split into more parts than this is not matched with them.
const MAX_PARTS: u32 = 16;

/// The node that was rewritten wrongly, and what became of it.
pub(crate) struct Culprit {
    pub(crate) node: NodeId,
    pub(crate) replacement: Option<NodeId>,
}

/// What a stage does to the values that it rewrites rightly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rewriting {
    /// It computes each of them in another way, perhaps wider or in parts.
    Translates,
    /// It may do without them.
    Combines,
}

/// One of the two DAGs, run on all trials.
struct Side {
    run: Run,
    /// Each after those that it is computed from.
    values: Vec<(Value, Column)>,
    stores: Vec<(NodeId, Epoch, Access)>,
}

struct Inquiry<'a> {
    evaluator: Evaluator<'a>,
    before: &'a LiveGraph<'a>,
    after: &'a LiveGraph<'a>,
    old: Side,
    new: Side,
    /// For a value that is gone, the one that its users have in its place.
    heirs: FxHashMap<Value, Value>,
    budget: usize,
}

impl Suspects<'_, '_> {
    /// The node to blame for what differs on `inputs`.
    pub(crate) fn culprit(&self, inputs: &Inputs, rewriting: Rewriting) -> Option<Culprit> {
        let others = (0..OTHER_TRIALS).map(Inputs::generated);
        let trials = [inputs.clone()].into_iter().chain(others).collect();
        let mut evaluator = Evaluator::new(self.dialect, self.first, trials);
        let old = Side::of(&mut evaluator, self.before)?;
        let mut inquiry = Inquiry {
            heirs: heirs(&old, self.before, self.after),
            new: Side::of(&mut evaluator, self.after)?,
            old,
            evaluator,
            before: self.before,
            after: self.after,
            budget: BUDGET,
        };
        let lost = inquiry.lost_values();
        let explained = lost.iter().find_map(|value| inquiry.explanation(*value));
        explained.or_else(|| inquiry.likeliest(&lost, rewriting))
    }
}

impl Side {
    fn of(evaluator: &mut Evaluator<'_>, graph: &LiveGraph<'_>) -> Option<Self> {
        let mut side = Self {
            run: evaluator.run(graph).ok()?,
            values: Vec::new(),
            stores: Vec::new(),
        };
        for id in evaluator.evaluate(graph, [graph.root?.node]) {
            let node = graph.node(id)?;
            let results = (0..node.types.len() as u32).map(|result| Value { node: id, result });
            let numbers = results.filter_map(|value| Some((value, evaluator.number(value)?)));
            side.values.extend(numbers);
            if let Some((epoch, Effect::Store(store))) = evaluator.own_effect(node) {
                side.stores.push((id, epoch, store.access));
            }
        }
        Some(side)
    }
}

/// Whether a node only changes how a value is held. It is seldom at fault itself.
fn is_wrapper(node: &Node) -> bool {
    let others = [
        "truncate",
        "bitcast",
        "freeze",
        "extract_element",
        "merge_values",
    ];
    let extensions = ["any_extend", "zero_extend", "sign_extend"];
    extensions.contains(&&*node.opcode) || others.contains(&&*node.opcode)
}

fn heirs(old: &Side, before: &LiveGraph<'_>, after: &LiveGraph<'_>) -> FxHashMap<Value, Value> {
    let mut heirs = FxHashMap::default();
    for user in before.nodes() {
        if let Some(later) = after.node(user.id).filter(|it| it.opcode == user.opcode) {
            let pairs = user.operands.iter().copied().zip(later.operands.clone());
            heirs.extend(pairs.filter(|(old, new)| old != new));
        }
    }
    // What took the place of an extension stands for the extended value too.
    for (value, _) in old.values.iter().rev() {
        let wrapper = before.node(value.node).filter(|node| is_wrapper(node));
        if let Some(inner) = wrapper.and_then(|node| node.operands.first())
            && let Some(&heir) = heirs.get(value)
        {
            heirs.entry(*inner).or_insert(heir);
        }
    }
    heirs
}

impl Inquiry<'_> {
    /// The values of the nodes that were changed, and that their users no longer get.
    fn lost_values(&self) -> Vec<(Value, Column)> {
        let new: FxHashMap<_, _> = self.new.values.iter().copied().collect();
        // Any constant is there for many reasons.
        let varies = |column: &&Column| !self.evaluator.columns.is_uniform(**column);
        let kept: FxHashSet<_> = new.values().filter(varies).collect();
        let is_lost = |(value, column): &(Value, Column)| {
            let node = self.before.node(value.node);
            let is_kept = match self.heirs.get(value) {
                Some(heir) => new.get(heir) == Some(column),
                None => kept.contains(column),
            };
            !is_kept && node != self.after.node(value.node) && node.is_some_and(|it| !it.is_leaf())
        };
        self.old.values.iter().copied().filter(is_lost).collect()
    }

    fn explanation(&mut self, (value, column): (Value, Column)) -> Option<Culprit> {
        let candidates = self.candidates(value, column);
        let mut likeliest = candidates.into_iter().take(CANDIDATES);
        let (replacement, _) = likeliest.find(|(_, stand_in)| self.explains(value, *stand_in))?;
        Some(Culprit {
            node: value.node,
            replacement: Some(self.unwrapped(replacement)),
        })
    }

    /// The new node inside any wrappers around it.
    fn unwrapped(&self, id: NodeId) -> NodeId {
        let inner = |id: &NodeId| {
            let wrapper = self.after.node(*id).filter(|node| is_wrapper(node))?;
            let inner = wrapper.operands.first()?.node;
            self.before.node(inner).is_none().then_some(inner)
        };
        std::iter::successors(Some(id), inner).last().unwrap_or(id)
    }

    /// The new nodes that may have replaced a value, the likeliest first, each with what that
    /// value would then be.
    fn candidates(&mut self, value: Value, column: Column) -> Vec<(NodeId, Column)> {
        if !self.spend(self.new.values.len()) {
            return Vec::new();
        }
        let (mut ranked, trials) = (Vec::new(), self.evaluator.columns.trials().len());
        let is_truncation = self
            .before
            .node(value.node)
            .is_some_and(|it| it.opcode == "truncate");
        for (position, (other, number)) in self.new.values.clone().into_iter().enumerate() {
            let is_heir = self.heirs.get(&value) == Some(&other);
            // Zero in the place of a factor explains any product that became zero. So what says
            // less than the value did counts only if it is mostly right. The same goes for a
            // truncation, whose few bits many a value has by chance.
            let columns = &self.evaluator.columns;
            let says_less = columns.is_uniform(number) && !columns.is_uniform(column)
                || columns.width(number) < columns.width(column);
            for stand_in in self.stand_ins(column, number) {
                let agreement = self.agreement(column, stand_in);
                let is_plausible =
                    is_heir || !(says_less || is_truncation) || 2 * agreement > trials;
                if is_plausible && !self.evaluator.columns.allows_in(column, stand_in, FAILING) {
                    let rank = (is_heir, agreement, Reverse(position));
                    ranked.push((Reverse(rank), other.node, stand_in));
                }
            }
        }
        ranked.sort_unstable();
        let mut seen = FxHashSet::default();
        ranked.retain(|(.., stand_in)| seen.insert(*stand_in));
        ranked.into_iter().map(|it| (it.1, it.2)).collect()
    }

    /// What `old` is if `new` takes the place of all of it, or of one of its parts.
    fn stand_ins(&mut self, old: Column, new: Column) -> Vec<Column> {
        let columns = &mut self.evaluator.columns;
        // Undefined bits would allow anything, and so explain anything.
        let new = columns.defined(new);
        let (width, part) = (columns.width(old), columns.width(new));
        let mut all = [Unsigned, Signed]
            .map(|it| columns.resize(it, new, width))
            .to_vec();
        if part > 1 && width % part == 0 && (2..=MAX_PARTS).contains(&(width / part)) {
            let starts = (0..width).step_by(part as usize);
            all.extend(starts.map(|start| columns.with_part(old, start, new)));
        }
        all
    }

    fn agreement(&self, old: Column, new: Column) -> usize {
        let columns = &self.evaluator.columns;
        columns
            .trials()
            .filter(|it| columns.allows_in(old, new, *it))
            .count()
    }

    fn spend(&mut self, amount: usize) -> bool {
        self.budget = self.budget.saturating_sub(amount);
        self.budget > 0
    }

    /// Runs the old DAG with one value changed.
    fn experiment(&mut self, value: Value, stand_in: Column) -> Option<Run> {
        self.spend(self.old.values.len()).then_some(())?;
        self.evaluator.run_with(self.before, value, stand_in)
    }

    fn explains(&mut self, value: Value, stand_in: Column) -> bool {
        let Some(run) = self.experiment(value, stand_in) else {
            return false;
        };
        // A change that only makes the old DAG undefined would allow the new one as well.
        let first_wrong =
            |side: &Side| behaviour::first_wrong_trial(&self.evaluator, &run, &side.run);
        first_wrong(&self.old) == Some(FAILING) && first_wrong(&self.new).is_none()
    }

    /// Whether the difference goes away once nothing is promised of a value.
    fn matters(&mut self, (value, column): (Value, Column)) -> bool {
        let columns = &mut self.evaluator.columns;
        let poison = columns.apply(Operation::Poison, columns.width(column), &[]);
        self.experiment(value, poison).is_some_and(|run| {
            behaviour::first_wrong_trial(&self.evaluator, &run, &self.new.run) != Some(FAILING)
        })
    }

    /// Whether the new DAG has each part of a value, perhaps in a wider type.
    fn is_translated(&mut self, column: Column) -> bool {
        let columns = &mut self.evaluator.columns;
        let (width, new) = (columns.width(column), &self.new.values);
        let counts = [1, 2, 4, 8, MAX_PARTS].into_iter();
        counts.filter(|count| width % count == 0).any(|count| {
            let part = width / count;
            (0..count).all(|index| {
                let wanted = columns.apply(Operation::Slice(index * part), part, &[column]);
                new.iter().any(|(_, other)| {
                    let low = columns.resize(Unsigned, *other, part);
                    columns.allows(wanted, low)
                })
            })
        })
    }

    /// The guess where no one value explains it all.
    fn likeliest(&mut self, lost: &[(Value, Column)], rewriting: Rewriting) -> Option<Culprit> {
        let is_gone = |id| {
            let [old, new] = [self.before, self.after].map(|graph| graph.node(id));
            old.map(|it| &it.opcode) != new.map(|it| &it.opcode)
        };
        let is_suspect = |(value, _): &(Value, Column)| {
            is_gone(value.node)
                && !self
                    .before
                    .node(value.node)
                    .is_some_and(|it| is_wrapper(it))
        };
        let mut suspects = Vec::from_iter(lost.iter().copied().filter(is_suspect)).into_iter();
        let store = self.wrong_store();
        let found = match rewriting {
            Rewriting::Combines if store.as_ref().is_some_and(|it| is_gone(it.node)) => None,
            // A combine rewrites the last node of what it matches.
            Rewriting::Combines => suspects.rfind(|it| self.matters(*it)),
            Rewriting::Translates => {
                suspects.find(|it| self.matters(*it) && !self.is_translated(it.1))
            }
        };
        let found = found.map(|(value, _)| self.with_heir(value));
        found.or(store).or_else(|| {
            let (last, _) = lost.iter().copied().rfind(|it| self.matters(*it))?;
            Some(self.with_heir(last))
        })
    }

    fn with_heir(&self, value: Value) -> Culprit {
        Culprit {
            node: value.node,
            replacement: self.heirs.get(&value).map(|heir| self.unwrapped(heir.node)),
        }
    }

    /// The stores that are the last to write a byte that differs.
    fn wrong_store(&self) -> Option<Culprit> {
        let (columns, runs) = (&self.evaluator.columns, [&self.old.run, &self.new.run]);
        let (epoch, address) = behaviour::wrong_byte(&self.evaluator, runs, FAILING)?;
        let last = |side: &Side, fits: &dyn Fn(Access) -> bool| {
            let mut stores = side.stores.iter().copied();
            stores.rfind(|(_, when, access)| *when == epoch && fits(*access))
        };
        let has_byte = |access: Access| access.range(columns, FAILING).contains(&address);
        let new = last(&self.new, &has_byte);
        // A store that became too wide writes a byte that nothing wrote before.
        let meets_new = |access| new.is_some_and(|it| it.2.meets(access, columns, FAILING));
        let (node, ..) = last(&self.old, &has_byte).or_else(|| last(&self.old, &meets_new))?;
        Some(Culprit {
            node,
            replacement: new.map(|(node, ..)| node),
        })
    }
}
