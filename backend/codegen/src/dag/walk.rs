//! Visiting nodes in an order that respects their edges, without recursion.

use dagdbg_trace::{FailureKind, NodeId};

use super::Dag;
use crate::fault::{Fault, Result};
use crate::limits;

/// No stage needs nearly this many new nodes for each that it started with.
const GROWTH_LIMIT: usize = 2_000;
const GROWTH_CAP: usize = 200_000;

/// How many nodes legalizing the types of a block may add, beyond a fair share for each node.
const MAX_NEW_NODES: usize = 400_000;

/// What it means if a stage makes ever more nodes.
#[derive(Clone, Copy)]
pub(crate) enum Growth {
    /// Its rules always come to an end, so the types are just very large.
    Finite,
    /// A target's description can make its rules undo each other.
    MayLoop,
}

impl Dag<'_> {
    /// The nodes that the root depends on, each after its operands. A node on a cycle is left out.
    pub(crate) fn topological_order(&self) -> Vec<NodeId> {
        let mut waiting: Vec<_> = self.nodes.iter().map(|node| node.operands.len()).collect();
        let mut order = Vec::with_capacity(self.nodes.len());
        order.extend(self.live_nodes().filter(|id| self[*id].operands.is_empty()));
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for user in self.users(node) {
                waiting[user.0 as usize] -= 1;
                if waiting[user.0 as usize] == 0 {
                    order.push(user);
                }
            }
            next += 1;
        }
        order
    }

    /// The id past which a stage that starts now must be going round in circles.
    pub(crate) fn growth_limit(&self) -> usize {
        let size = self.nodes.len();
        size + (size * GROWTH_LIMIT).min(GROWTH_CAP).max(size * 64)
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        self.context.check_cancelled()?;
        let limit = match self.context.recording {
            true => limits::RECORDED_NODES,
            false => limits::NODES,
        };
        limit.check(self.nodes_before + self.nodes.len())
    }

    pub(crate) fn endless(&self, node: NodeId, limit: usize) -> Fault {
        let message = format!(
            "the rewrites do not end within the limit of {limit} nodes; the last was of {}",
            self.show(node)
        );
        Fault::new(FailureKind::Loop, message).at_node(node)
    }

    /// Calls `rewrite` once on each node, after all its operands, including the nodes that earlier
    /// calls have made. Each call is a step, which `rewrite` may commit.
    pub(crate) fn rewrite_operands_first(
        &mut self,
        growth: Growth,
        mut rewrite: impl FnMut(&mut Self, NodeId) -> Result<()>,
    ) -> Result<()> {
        let limit = match growth {
            Growth::Finite => self.nodes.len() * 64 + MAX_NEW_NODES,
            Growth::MayLoop => self.growth_limit(),
        };
        let mut done = Vec::with_capacity(2 * self.nodes.len());
        let mut stack = Vec::with_capacity(self.nodes.len());
        loop {
            done.resize(self.nodes.len(), false);
            let node = match stack.last() {
                Some(&node) => node,
                None if done[self.root.node.0 as usize] => return Ok(()),
                None => {
                    stack.push(self.root.node);
                    continue;
                }
            };
            if !self[node].is_alive || done[node.0 as usize] {
                stack.pop();
                continue;
            }
            let depth = stack.len();
            let operands = self[node].operands.iter().rev().map(|operand| operand.node);
            stack.extend(operands.filter(|operand| !done[operand.0 as usize]));
            if self.nodes.len() > limit {
                return Err(match growth {
                    Growth::Finite => {
                        let what =
                            format!("a block whose types take over {limit} nodes to legalize");
                        Fault::unsupported(what).at_node(node)
                    }
                    Growth::MayLoop => self.endless(node, limit),
                });
            }
            if stack.len() == depth {
                done[node.0 as usize] = true;
                self.begin(node);
                rewrite(self, node)
                    .and_then(|()| self.check_size())
                    .map_err(|fault| fault.at_node(node))?;
            }
        }
    }
}
