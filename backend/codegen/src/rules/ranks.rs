//! Tells whether some nodes wait for a load, without searching the whole DAG.
//!
//! In an order in which each node follows its operands, nothing before the load can wait for it.
//! Glued nodes are scheduled as one, so each waits for what the others do, and they share a rank.

use dagdbg_trace::NodeId;

use crate::dag::{Dag, result};

/// By node id. A node that is new, or whose rank has gone stale, has none.
#[derive(Default)]
pub(crate) struct Ranks(Vec<Option<u32>>);

/// The nodes that are glued to `node`, and itself, in order.
fn unit<'d>(dag: &'d Dag<'_>, node: NodeId) -> impl Iterator<Item = NodeId> + 'd {
    let earlier = std::iter::successors(Some(node), |it| Some(dag.glue_operand(*it)?.node));
    std::iter::successors(earlier.last(), |it| dag.glue_user(*it))
}

/// Numbers the nodes as a depth-first search from the root leaves them.
fn compute(dag: &Dag<'_>) -> Vec<Option<u32>> {
    let (mut ranks, mut is_entered) = (vec![None; dag.id_count()], vec![false; dag.id_count()]);
    let mut stack = vec![(dag.root().node, false)];
    let mut next = 0..;
    while let Some((node, is_leaving)) = stack.pop() {
        if is_leaving {
            let rank = next.next();
            unit(dag, node).for_each(|member| ranks[member.0 as usize] = rank);
        } else if !is_entered[node.0 as usize] {
            stack.push((node, true));
            for member in unit(dag, node) {
                is_entered[member.0 as usize] = true;
                stack.extend(
                    dag[member]
                        .operands
                        .iter()
                        .map(|operand| (operand.node, false)),
                );
            }
        }
    }
    ranks
}

impl Ranks {
    pub(crate) fn new(dag: &Dag<'_>) -> Self {
        let is_needed = dag.context.target.patterns.can_fold_loads;
        Self(if is_needed { compute(dag) } else { Vec::new() })
    }

    /// If a short search cannot rule it out, the answer is yes.
    pub(crate) fn may_wait_for(
        &self,
        dag: &Dag<'_>,
        mut waiting: Vec<NodeId>,
        load: NodeId,
    ) -> bool {
        const BUDGET: usize = 64;

        let rank = |node: NodeId| self.0.get(node.0 as usize).copied().flatten();
        let is_earlier = |node| {
            rank(node)
                .zip(rank(load))
                .is_some_and(|(it, load)| it < load)
        };
        let mut seen: Vec<_> = dag[load]
            .operands
            .iter()
            .map(|operand| operand.node)
            .collect();
        while let Some(node) = waiting.pop() {
            if node == load || seen.len() > BUDGET {
                return true;
            }
            if !is_earlier(node) && !seen.contains(&node) {
                seen.push(node);
                waiting.extend(dag[node].operands.iter().map(|operand| operand.node));
                waiting.extend(dag.glue_user(node));
            }
        }
        false
    }

    /// What waited for the load's chain will wait for the instruction, which may rank above it.
    pub(crate) fn note_folding(&mut self, dag: &Dag<'_>, load: NodeId) {
        let mut stale: Vec<_> = dag.users_of(result(load, 1)).collect();
        while let Some(node) = stale.pop() {
            if self
                .0
                .get_mut(node.0 as usize)
                .is_none_or(|rank| rank.take().is_some())
            {
                stale.extend(
                    dag.users(node)
                        .chain(dag.glue_operand(node).map(|glue| glue.node)),
                );
            }
        }
    }
}
