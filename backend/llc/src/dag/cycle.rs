//! Noticing that rewrites go round in a circle.
//!
//! Each turn makes new nodes, so ids never repeat. Shapes do: a node's opcode over the shapes of
//! its operands, down to the nodes that the stage began with.

use std::ops::Range;

use dagdbg_trace::NodeId;
use rustc_hash::FxHashMap;

use super::event::{Event, Role};
use crate::likeness::hash;
use crate::syntax::node::{Operand, PrintedNode};

/// The longest cycle that is recognised, in rewrites.
const MAX_PERIOD: usize = 256;

/// How often the same shapes must come in a row.
const TURNS: usize = 24;

/// Rewrites that build an ever larger expression repeat only their opcodes. So does honest work
/// on a wide vector, but not this often.
const GROWING_REWRITES: usize = 20_000;

/// Rewrites between two looks at the history.
const INTERVAL: usize = 32;

/// The first turn of an endless sequence of rewrites.
#[derive(Clone, Debug)]
pub(super) struct Cycle {
    /// Positions in the stage's events, from the turn's first replacement to its last.
    pub(super) events: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Detector {
    shapes: FxHashMap<NodeId, u64>,
    /// How many rewrites there had been when each node was first seen.
    births: FxHashMap<NodeId, usize>,
    initial_nodes: usize,
    subject: Option<(NodeId, Signature)>,
    rewrites: Vec<Rewrite>,
}

#[derive(Debug)]
struct Rewrite {
    /// Among the stage's events.
    position: usize,
    subject: NodeId,
    signature: Signature,
}

#[derive(Clone, Copy, Debug)]
struct Signature {
    shape: u64,
    opcode: u64,
}

impl Detector {
    /// A detector for the stage that follows `dump`.
    pub(super) fn new(dump: &[PrintedNode]) -> Self {
        let ids = dump.iter().map(|node| node.head.id);
        Self {
            shapes: ids.clone().map(|id| (id, hash(id))).collect(),
            births: ids.map(|id| (id, 0)).collect(),
            initial_nodes: dump.len(),
            ..Self::default()
        }
    }

    /// Takes the event at `position`, and tells when the stage has begun to loop.
    pub(super) fn see(&mut self, event: &Event, position: usize) -> Option<Cycle> {
        let Event::Node(role, node) = event else {
            return None;
        };
        let signature = self.signature(node);
        self.births
            .entry(node.head.id)
            .or_insert(self.rewrites.len());
        match role {
            Role::Created => drop(self.shapes.insert(node.head.id, signature.shape)),
            Role::Shown => drop(self.shapes.entry(node.head.id).or_insert(signature.shape)),
            Role::Visited(_) | Role::Replaced => self.subject = Some((node.head.id, signature)),
            Role::Replacement | Role::ValueReplacement(_) => {
                // This line may be the first that shows the node.
                self.shapes.entry(node.head.id).or_insert(signature.shape);
                let (subject, old) = self.subject?;
                self.rewrites.push(Rewrite {
                    position,
                    subject,
                    signature: Signature {
                        shape: hash((old.shape, signature.shape)),
                        opcode: hash((old.opcode, signature.opcode)),
                    },
                });
                if self.rewrites.len().is_multiple_of(INTERVAL) {
                    return self.find_cycle();
                }
            }
            _ => {}
        }
        None
    }

    fn signature(&self, node: &PrintedNode) -> Signature {
        let opcode = hash((&node.head.opcode, node.head.type_list().to_string()));
        let own = hash((opcode, node.head.details().to_string()));
        let shape = node
            .operands
            .iter()
            .fold(own, |shape, operand| match operand {
                Operand::Leaf(text) => hash((shape, text)),
                Operand::Value(value) => {
                    // A node that the log never showed is only known to equal itself.
                    let known = self.shapes.get(&value.node).copied();
                    hash((shape, known.unwrap_or(hash(value.node)), value.result))
                }
            });
        Signature { shape, opcode }
    }

    fn find_cycle(&self) -> Option<Cycle> {
        let growing = GROWING_REWRITES + 20 * self.initial_nodes;
        (1..=MAX_PERIOD).find_map(|period| {
            let exact = self.first_turn(period, TURNS * period, |rewrite| rewrite.shape);
            exact.or_else(|| self.first_turn(period, growing, |rewrite| rewrite.opcode))
        })
    }

    /// The first turn, if at least the last `length` rewrites repeat with this period.
    fn first_turn(
        &self,
        period: usize,
        length: usize,
        key: fn(&Signature) -> u64,
    ) -> Option<Cycle> {
        let earlier = self
            .rewrites
            .get(..self.rewrites.len().checked_sub(period)?)?;
        if earlier.len() < length {
            return None;
        }
        let pairs = earlier.iter().rev().zip(self.rewrites.iter().rev());
        let repeats = pairs
            .take_while(|(a, b)| key(&a.signature) == key(&b.signature))
            .count();
        let start = earlier.len() - repeats;
        let turn = &self.rewrites[start..][..period];
        (repeats >= length && self.feeds_itself(start, period)).then(|| Cycle {
            events: turn[0].position..turn[period - 1].position + 1,
        })
    }

    /// Whether the last turn only rewrote nodes that were made since the rewrite at `start`, or that
    /// the early turns rewrote too. Work that uses up older nodes ends, however alike those are. The
    /// `callseq_start` nodes of many calls are, since nodes with glue are never merged.
    fn feeds_itself(&self, start: usize, period: usize) -> bool {
        let repeated = &self.rewrites[start..];
        let early = &repeated[..repeated.len() / 2];
        repeated[repeated.len() - period..].iter().all(|rewrite| {
            self.births[&rewrite.subject] > start
                || early.iter().any(|it| it.subject == rewrite.subject)
        })
    }
}
