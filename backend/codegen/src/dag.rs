//! One block's SelectionDAG.
//!
//! Nodes are made through [`make`], which folds constants and returns an equal node if there is
//! one. They change only through [`rewrite`], which keeps the use lists right and records.

mod bit_survey;
mod describe;
mod float;
mod fold;
mod known_bits;
mod leaves;
mod make;
mod matching;
mod memory;
mod node;
mod record;
mod rewrite;
mod vector;
mod verify;
mod walk;
mod wide;

use std::ops::Index;

use dagdbg_trace::{DagId, IrLine, NodeId, ValueType};
use hashbrown::HashTable;

pub(crate) use dagdbg_trace::Value;
pub(crate) use float::Format;

pub(crate) use known_bits::KnownBits;
pub(crate) use memory::{Access, LoadParts, Place, StoreParts};
pub(crate) use node::{Flags, Node, Payload};
pub(crate) use rewrite::{Replacements, replacing};
pub(crate) use walk::Growth;

use crate::context::Context;
use crate::machine::Frame;
use crate::opcode::Opcode;
use crate::types::bits_of;
use node::Use;

pub(crate) struct Dag<'a> {
    pub(crate) context: Context<'a>,

    /// The function's stack objects, on loan while this block is worked on.
    pub(crate) frame: Frame,
    pub(crate) phase: Phase,
    /// The IR instruction that new nodes come from.
    pub(crate) line: Option<IrLine>,
    /// What new nodes get as theirs.
    pub(crate) rule_depth: u16,
    /// Indexed by id. Deleted nodes stay, so that no id is used twice.
    nodes: Vec<Node>,
    /// How many nodes the function's earlier blocks had.
    pub(crate) nodes_before: usize,
    root: Value,
    /// The nodes that an equal one may be merged with.
    shared: HashTable<NodeId>,
    /// The nodes that the current step has made, changed or deleted.
    touched: Vec<NodeId>,
    /// The nodes that lost a user in the current step.
    loosened: Vec<NodeId>,
    /// Nodes that the current step may have left without users. It is empty between steps, and a
    /// field only so that its allocation is reused.
    suspects: Vec<NodeId>,
    /// The id of the first node that the current step made.
    first_new: usize,
    /// No step has changed it since the combiner last ran out of work.
    pub(crate) is_settled: bool,
    recorder: Option<Box<record::Recorder>>,
}

/// The emptied lists of one DAG, for the next. They need not grow again, and are still in the cache.
#[derive(Default)]
pub(crate) struct Room {
    nodes: Vec<Node>,
    touched: Vec<NodeId>,
    loosened: Vec<NodeId>,
    suspects: Vec<NodeId>,
}

/// How far legalization has come, which limits the nodes that may still be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Initial,
    LegalTypes,
    LegalOperations,
}

/// Enough nodes for most blocks, so that their table need not grow.
const USUAL_SIZE: usize = 56;

/// The chain that every other starts from.
pub(crate) const ENTRY: Value = result(NodeId(0), 0);

/// One result of a node.
pub(crate) const fn result(node: NodeId, result: u32) -> Value {
    Value { node, result }
}

impl<'a> Dag<'a> {
    pub(crate) fn new(context: Context<'a>, id: DagId, frame: Frame, room: Room) -> Self {
        let mut dag = Self {
            context,
            frame,
            rule_depth: 0,
            phase: Phase::Initial,
            line: None,
            nodes: room.nodes,
            nodes_before: 0,
            root: ENTRY,
            shared: HashTable::with_capacity(USUAL_SIZE),
            touched: room.touched,
            loosened: room.loosened,
            suspects: room.suspects,
            is_settled: false,
            first_new: 0,
            recorder: context
                .recording
                .then(|| Box::new(record::Recorder::new(id))),
        };
        dag.insert(Node::new(Opcode::EntryToken, &[ValueType::Chain], &[]));
        dag
    }

    pub(crate) fn into_room(mut self) -> Room {
        self.nodes.clear();
        self.touched.clear();
        self.loosened.clear();
        self.suspects.clear();
        Room {
            nodes: self.nodes,
            touched: self.touched,
            loosened: self.loosened,
            suspects: self.suspects,
        }
    }

    /// Adds a node as it is, unless an equal one exists.
    pub(crate) fn insert(&mut self, mut node: Node) -> NodeId {
        let hash = node.key_hash();
        if let Some(equal) = self.find_equal(hash, &node) {
            self.keep_common_flags(equal, node.flags);
            return equal;
        }
        let id = NodeId(self.nodes.len() as u32);
        (node.line, node.rule_depth) = (self.line, self.rule_depth);
        self.nodes.push(node);
        self.enter_uses(id);
        self.share(hash, id);
        self.touched.push(id);
        id
    }

    /// A node that stands for two may promise only what both did.
    fn keep_common_flags(&mut self, id: NodeId, flags: Flags) {
        if !flags.contains(self[id].flags) {
            self.node_mut(id).flags &= flags;
            self.touched.push(id);
        }
    }

    fn find_equal(&self, hash: u64, node: &Node) -> Option<NodeId> {
        self.shared
            .find(hash, |other| self[*other].key() == node.key())
            .copied()
    }

    fn share(&mut self, hash: u64, id: NodeId) {
        // Glue has one user, so two nodes that make it are never the same.
        if !self[id].makes_glue() {
            self.node_mut(id).shared_as = Some(hash);
            let nodes = &self.nodes;
            let rehash = |id: &NodeId| nodes[id.0 as usize].shared_as.unwrap_or_default();
            self.shared.insert_unique(hash, id, rehash);
        }
    }

    fn unshare(&mut self, id: NodeId) {
        if let Some(hash) = self.node_mut(id).shared_as.take()
            && let Ok(entry) = self.shared.find_entry(hash, |other| *other == id)
        {
            entry.remove();
        }
    }

    fn enter_uses(&mut self, user: NodeId) {
        for operand in 0..self[user].operands.len() {
            let position = self.enter_use(user, operand);
            self.node_mut(user).use_positions.push(position);
        }
    }

    fn enter_use(&mut self, user: NodeId, operand: usize) -> u32 {
        let uses = &mut self.node_mut(self[user].operands[operand].node).uses;
        uses.push(Use {
            user,
            operand: operand as u32,
        });
        uses.len() as u32 - 1
    }

    /// Takes an operand out of its node's use list, in constant time however long that is.
    fn leave_use(&mut self, user: NodeId, operand: usize) {
        let used = self[user].operands[operand].node;
        let position = self[user].use_positions[operand];
        let uses = &mut self.node_mut(used).uses;
        uses.swap_remove(position as usize);
        if let Some(&moved) = uses.get(position as usize) {
            self.node_mut(moved.user).use_positions[moved.operand as usize] = position;
        }
        self.loosened.push(used);
    }

    fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }

    /// How many ids have been given out.
    pub(crate) fn id_count(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn live_nodes(&self) -> impl Iterator<Item = NodeId> {
        (0..self.nodes.len() as u32)
            .map(NodeId)
            .filter(|id| self[*id].is_alive)
    }

    pub(crate) fn root(&self) -> Value {
        self.root
    }

    pub(crate) fn set_root(&mut self, root: Value) {
        self.root = root;
    }

    pub(crate) fn opcode(&self, value: Value) -> Opcode {
        self[value.node].opcode
    }

    pub(crate) fn ty(&self, value: Value) -> ValueType {
        self[value.node].types[value.result as usize]
    }

    /// The width of a scalar, or of each element of a vector.
    pub(crate) fn bits(&self, value: Value) -> u32 {
        bits_of(self.ty(value))
    }

    /// Whether `value` orders side effects. Blocks and condition codes have the type `ch` too.
    pub(crate) fn is_chain(&self, value: Value) -> bool {
        self.ty(value) == ValueType::Chain && !self.opcode(value).is_operand_only()
    }

    /// The chain that a node waits for, before selection.
    pub(crate) fn chain_operand(&self, node: NodeId) -> Option<Value> {
        self[node]
            .operands
            .first()
            .copied()
            .filter(|first| self.is_chain(*first))
    }

    pub(crate) fn glue_operand(&self, node: NodeId) -> Option<Value> {
        self[node]
            .operands
            .last()
            .copied()
            .filter(|last| self.ty(*last) == ValueType::Glue)
    }

    /// The operands besides the glue and the chain, which is first until the node is selected and
    /// last from then on.
    pub(crate) fn data_operands(&self, node: NodeId) -> &[Value] {
        let operands = &self[node].operands;
        let unglued = operands.len() - usize::from(self.glue_operand(node).is_some());
        match &operands[..unglued] {
            [chain, data @ ..] | [data @ .., chain] if self.is_chain(*chain) => data,
            data => data,
        }
    }

    /// The node that must come right after this one.
    pub(crate) fn glue_user(&self, node: NodeId) -> Option<NodeId> {
        let glue = self[node]
            .makes_glue()
            .then(|| result(node, self[node].types.len() as u32 - 1))?;
        self.users_of(glue).next()
    }

    /// The nodes that use any result of `node`, once for each use.
    pub(crate) fn users(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self[node].uses.iter().map(|slot| slot.user)
    }

    fn uses_of(&self, value: Value) -> impl Iterator<Item = Use> {
        let points_at_value =
            move |slot: &Use| self[slot.user].operands[slot.operand as usize] == value;
        self[value.node]
            .uses
            .iter()
            .copied()
            .filter(points_at_value)
    }

    /// The nodes that use this one result, once for each use.
    pub(crate) fn users_of(&self, value: Value) -> impl Iterator<Item = NodeId> {
        self.uses_of(value).map(|slot| slot.user)
    }

    pub(crate) fn is_used(&self, value: Value) -> bool {
        self.uses_of(value).next().is_some()
    }

    pub(crate) fn has_one_use(&self, value: Value) -> bool {
        self.uses_of(value).take(2).count() == 1
    }
}

impl Index<NodeId> for Dag<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}
