//! The rules that need the whole control-flow graph: PHIs match their edges, and definitions
//! dominate their uses.

use super::dominators::Dominators;
use crate::text::Span;
use crate::{BlockId, Body, InstructionKind, Operand, ValueId};

/// A place where an instruction reads a local value.
pub(crate) struct Use {
    pub(crate) value: ValueId,
    pub(crate) block: BlockId,
    pub(crate) position: u32,
    /// For a PHI, the block at whose end the value is read.
    pub(crate) edge_from: Option<BlockId>,
    pub(crate) span: Span,
}

/// Where a PHI is, in the body and in the text.
pub(crate) struct PhiSite {
    pub(crate) block: BlockId,
    pub(crate) position: u32,
    pub(crate) span: Span,
}

/// Fills in each block's predecessors and reachability, and checks the PHIs and the uses.
pub(crate) fn check_flow(
    body: &mut Body,
    phis: &[PhiSite],
    uses: &[Use],
) -> Result<(), (Span, String)> {
    let graph = Graph::connect(body);
    for phi in phis {
        check_phi(body, phi).map_err(|message| (phi.span, message))?;
    }
    match uses.iter().find(|site| !graph.is_available(body, site)) {
        Some(site) => {
            let name = &body.value(site.value).name;
            let line = body
                .definition(site.value)
                .map_or(0, |definition| definition.line);
            Err((
                site.span,
                format!("`%{name}` may be used here before its definition on line {line} has run"),
            ))
        }
        None => Ok(()),
    }
}

struct Graph {
    dominators: Dominators,
    /// An `invoke`'s result exists only along its normal edge, so that edge gets a node.
    normal_edges: Vec<Option<(usize, BlockId)>>,
}

impl Graph {
    fn connect(body: &mut Body) -> Graph {
        let count = body.block_count();
        let mut successors = vec![Vec::new(); count];
        let mut normal_edges = vec![None; count];
        for index in 0..count {
            for target in body.blocks[index].successors() {
                body.blocks[target.index()]
                    .predecessors
                    .push(BlockId(index as u32));
                successors[index].push(target.index());
            }
            if let InstructionKind::Invoke { normal, .. } = body.blocks[index].terminator().kind {
                let edge = successors.len();
                successors.push(vec![normal.index()]);
                successors[index][0] = edge;
                normal_edges[index] = Some((edge, normal));
            }
        }
        let dominators = Dominators::new(&successors);
        for (index, block) in body.blocks.iter_mut().enumerate() {
            block.reachable = dominators.is_reachable(index);
        }
        Graph {
            dominators,
            normal_edges,
        }
    }

    fn is_available(&self, body: &Body, site: &Use) -> bool {
        let Some((home, position)) = body.value(site.value).definition else {
            return true;
        };
        let reader = site.edge_from.unwrap_or(site.block);
        let is_terminator = position as usize + 1 == body.block(home).instructions.len();
        if is_terminator && let Some((edge, normal)) = self.normal_edges[home.index()] {
            let is_on_edge = site.edge_from == Some(home) && site.block == normal;
            return is_on_edge || self.dominators.dominates(edge, reader.index());
        }
        if reader == home && site.edge_from.is_none() {
            return position < site.position || !body.block(home).reachable;
        }
        self.dominators.dominates(home.index(), reader.index())
    }
}

fn check_phi(body: &Body, site: &PhiSite) -> Result<(), String> {
    let block = body.block(site.block);
    let InstructionKind::Phi { incoming } = &block.instructions[site.position as usize].kind else {
        unreachable!("a PHI site is recorded only for a PHI");
    };
    let mut entries: Vec<&(Operand, BlockId)> = incoming.iter().collect();
    entries.sort_by_key(|(_, from)| *from);
    let name = |id: BlockId| &body.block(id).name;
    if let Some(pair) = entries
        .windows(2)
        .find(|pair| pair[0].1 == pair[1].1 && pair[0].0 != pair[1].0)
    {
        return Err(format!(
            "this `phi` has two different values for `%{}`",
            name(pair[0].1)
        ));
    }
    let written: Vec<BlockId> = entries.iter().map(|(_, from)| *from).collect();
    let Some(from) = first_difference(&written, &block.predecessors) else {
        return Ok(());
    };
    let count = |blocks: &[BlockId]| blocks.iter().filter(|&&id| id == from).count();
    let from = name(from);
    Err(match (count(&written), count(&block.predecessors)) {
        (0, _) => format!("this `phi` has no value for the predecessor `%{from}`"),
        (_, 0) => format!(
            "this `phi` names `%{from}`, which does not branch to `%{}`",
            block.name
        ),
        (entries, edges) => {
            format!("this `phi` needs one entry per edge from `%{from}`: {edges}, not {entries}")
        }
    })
}

/// The least block that two sorted lists hold a different number of times.
fn first_difference(left: &[BlockId], right: &[BlockId]) -> Option<BlockId> {
    let common = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    left.get(common)
        .into_iter()
        .chain(right.get(common))
        .min()
        .copied()
}
