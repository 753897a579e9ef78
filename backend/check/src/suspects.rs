//! A closer look at two DAGs that differ: on how small an input, and in which node.

use dagdbg_trace::{Graph, NodeId, Value};
use dashu_int::IBig;

use crate::behaviour::{self, Difference};
use crate::dialect::Dialect;
use crate::evaluator::Evaluator;
use crate::inputs::Inputs;
use crate::live_graph::LiveGraph;
use crate::memory::Access;

/// How many nodes may be worked out to shrink one input.
const BUDGET: usize = 50_000;
/// A load or a store below this, as at address 0, would only raise doubts about the input.
const LOWEST_ADDRESS: u64 = 0x1000;
/// Beside the input itself. They tell the accesses that always meet from those that happen to.
const OTHER_SEEDS: [u64; 2] = [101, 102];

/// The DAGs on both sides of a step that changes what a block does.
pub(crate) struct Suspects<'a> {
    pub(crate) dialect: &'a Dialect<'a>,
    pub(crate) first: &'a Graph,
    pub(crate) before: &'a LiveGraph<'a>,
    pub(crate) after: &'a LiveGraph<'a>,
}

impl Suspects<'_> {
    /// Makes an input small while it still shows a difference.
    pub(crate) fn shrink(&self, inputs: Inputs, difference: Difference) -> (Inputs, Difference) {
        let mut best = (inputs, difference);
        let mut attempts = BUDGET / self.first.nodes().len().max(1);
        let mut position = 0;
        while let Some((name, number)) = best.0.given.get(position).cloned() {
            let smaller = smaller_numbers(&number).into_iter().take(attempts);
            let found = smaller.into_iter().find_map(|number| {
                attempts -= 1;
                let mut inputs = best.0.clone();
                inputs.set(name.clone(), number);
                self.difference(inputs)
            });
            best = found.unwrap_or(best);
            position += 1;
        }
        best
    }

    /// A node and what took its place, where that first changes a value that matters to a user.
    pub(crate) fn first_wrong_replacement(&self, inputs: &Inputs) -> Option<[NodeId; 2]> {
        let run = |graph: &LiveGraph<'_>| {
            let mut evaluator = Evaluator::new(self.dialect, self.first, vec![inputs.clone()]);
            let order = evaluator.evaluate(graph, graph.root.map(|root| root.node));
            (evaluator, order)
        };
        let ((before, _), (after, order)) = (run(self.before), run(self.after));
        let differ = |old: Value, new: Value| {
            let old = before.columns.word(before.number(old)?, 0);
            let new = after.columns.word(after.number(new)?, 0);
            (old.width == new.width).then(|| !old.allows(new))
        };
        order.into_iter().find_map(|user| {
            let (old, new) = (self.before.node(user)?, self.after.node(user)?);
            let own = Value {
                node: user,
                result: 0,
            };
            let may_matter = old.opcode == new.opcode && differ(own, own) != Some(false);
            let mut operands = old.operands.iter().zip(&new.operands);
            let (old, new) = operands
                .find(|&(old, new)| may_matter && old != new && differ(*old, *new) == Some(true))?;
            Some([old.node, new.node])
        })
    }

    /// What differs on some inputs, with all of them spelled out.
    fn difference(&self, inputs: Inputs) -> Option<(Inputs, Difference)> {
        let others = OTHER_SEEDS.map(Inputs::generated);
        let trials = [inputs.clone()].into_iter().chain(others).collect();
        let mut evaluator = Evaluator::new(self.dialect, self.first, trials);
        let before = evaluator.run(self.before).ok()?;
        let after = evaluator.run(self.after).ok()?;
        evaluator.void_trials[1..].fill(true);
        let is_near_null = |(access, _): &(Access, _)| {
            access.range(&evaluator.columns, 0).start < LOWEST_ADDRESS
                || !access.is_valid(&evaluator.columns, 0)
        };
        if before.accesses.iter().any(is_near_null) {
            return None;
        }
        let (_, difference) = behaviour::compare(&mut evaluator, &before, &after)?;
        Some((inputs.with_values(evaluator.world.drawn(0)), difference))
    }
}

/// Simpler numbers to try in the place of one, the simplest first.
fn smaller_numbers(number: &IBig) -> Vec<IBig> {
    let small = [0, 1, 2, -1, 3, 4, 8].map(IBig::from);
    let single_bits = [7, 8, 15, 16, 31].map(|bit| IBig::ONE << bit);
    let low_parts = [8, 16].map(|bits| number & ((IBig::ONE << bits) - 1));
    let all = small.into_iter().chain(single_bits).chain(low_parts);
    all.take_while(|simpler| simpler != number).collect()
}
