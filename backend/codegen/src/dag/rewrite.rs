//! Changing a DAG, one step at a time.
//!
//! A step starts with [`Dag::begin`], makes nodes, and ends with [`Dag::commit`] or
//! [`Dag::abandon`]. Between steps the DAG is whole and has no dead nodes, so every step of a trace
//! can be shown, and means the same as the one before.

use dagdbg_trace::NodeId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Dag, ENTRY, Node, Value, result};
use crate::journal::Why;
use crate::opcode::Opcode;

/// Values, each with the one that takes its place.
pub(crate) type Replacements = SmallVec<[(Value, Value); 2]>;

/// Says that `values` take the place of the results of `node`, in order.
pub(crate) fn replacing(node: NodeId, values: &[Value]) -> Replacements {
    let mut replacements = Replacements::new();
    for (index, &value) in (0..).zip(values) {
        replacements.push((result(node, index), value));
    }
    replacements
}

impl Dag<'_> {
    /// Starts a step about `subject`, whose IR line the new nodes inherit.
    pub(crate) fn begin(&mut self, subject: NodeId) {
        (self.line, self.rule_depth) = (self[subject].line, self[subject].rule_depth);
        self.first_new = self.nodes.len();
        self.touched.clear();
        self.loosened.clear();
    }

    /// Lines share a constant, and the first to mention it may since have folded it into an
    /// instruction. The code that puts it in a register is for the first line that still uses it.
    pub(crate) fn credit_constant_to_user(&mut self, node: NodeId) {
        if self[node].opcode == Opcode::Constant
            && let Some(line) = self.users(node).filter_map(|user| self[user].line).min()
        {
            self.node_mut(node).line = Some(line);
        }
    }

    /// The nodes that the current step has made.
    pub(crate) fn new_nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (self.first_new as u32..self.nodes.len() as u32).map(NodeId)
    }

    /// The nodes whose operands or users the last step changed. Some may be gone.
    pub(crate) fn affected_nodes(&self) -> impl Iterator<Item = NodeId> {
        self.loosened.iter().chain(&self.touched).copied()
    }

    /// Ends a step that found nothing to do.
    pub(crate) fn abandon(&mut self) {
        if !self.touched.is_empty() {
            self.suspects.extend(self.new_nodes());
            self.delete_unused();
            self.record_leftovers();
        }
    }

    /// Asks a question that may make nodes, and takes them back, ids included: a recorded run must
    /// give the same code as any other. It cannot undo a change to an older node.
    pub(crate) fn aside<T>(&mut self, question: impl FnOnce(&mut Self) -> T) -> T {
        let nodes = self.nodes.len();
        let touched = self.touched.len();
        let loosened = self.loosened.len();
        let answer = question(self);
        for id in (nodes as u32..self.nodes.len() as u32).rev().map(NodeId) {
            self.unshare(id);
            self.leave_uses(id);
        }
        self.nodes.truncate(nodes);
        self.touched.truncate(touched);
        self.loosened.truncate(loosened);
        answer
    }

    /// Ends a step: every use of each old value moves to its replacement.
    pub(crate) fn commit(
        &mut self,
        subject: NodeId,
        replacements: &[(Value, Value)],
        why: impl FnOnce(&Self) -> Why,
    ) {
        let why = self.recorder.is_some().then(|| why(self));
        self.is_settled = false;
        if !replacements.is_empty() {
            self.redirect(replacements);
        }
        self.suspects.extend(self.new_nodes());
        self.delete_unused();
        if let Some(why) = why {
            self.record_rewrite(Some(subject), why);
        }
    }

    /// Turns `id` into another node, which keeps the id and the users. Its results must start with
    /// the old ones. The step still has to be committed.
    pub(crate) fn morph(&mut self, id: NodeId, new: Node) {
        self.unshare(id);
        self.leave_uses(id);
        let node = self.node_mut(id);
        (node.opcode, node.types) = (new.opcode, new.types);
        (node.operands, node.payload) = (new.operands, new.payload);
        self.enter_uses(id);
        self.touched.push(id);
    }

    /// Deletes, as one step, the nodes that the builder made and nothing used.
    pub(crate) fn delete_dead_nodes(&mut self) {
        self.begin(ENTRY.node);
        self.suspects
            .extend((0..self.nodes.len() as u32).map(NodeId));
        self.delete_unused();
        if !self.touched.is_empty() {
            self.record_rewrite(None, Why::new("dead-nodes", "nothing uses these nodes"));
        }
    }

    /// Moves the uses, and merges the users that become equal to another node, and so on upwards.
    fn redirect(&mut self, replacements: &[(Value, Value)]) {
        let mut merged = FxHashMap::default();
        let mut work = SmallVec::<[_; 8]>::from_slice(replacements);
        work.reverse();
        while let Some((old, mut new)) = work.pop() {
            while let Some(&survivor) = merged.get(&new.node) {
                new.node = survivor;
            }
            if old == new {
                continue;
            }
            // Or a user could merge with the very node that is being replaced.
            self.unshare(old.node);
            self.record_became(old, new);
            self.suspects.push(old.node);
            for user in self.move_uses(old, new) {
                if !merged.contains_key(&user)
                    && let Some(equal) = self.reshare(user)
                {
                    merged.insert(user, equal);
                    let results = (0..self[user].types.len() as u32).rev();
                    work.extend(results.map(|index| (result(user, index), result(equal, index))));
                }
            }
        }
    }

    /// Returns the users, which are no longer shared.
    fn move_uses(&mut self, old: Value, new: Value) -> SmallVec<[NodeId; 8]> {
        if self.root == old {
            self.root = new;
        }
        let mut users = SmallVec::new();
        for slot in self.uses_of(old).collect::<SmallVec<[_; 8]>>() {
            let (user, operand) = (slot.user, slot.operand as usize);
            self.unshare(user);
            self.leave_use(user, operand);
            self.node_mut(user).operands[operand] = new;
            self.node_mut(user).use_positions[operand] = self.enter_use(user, operand);
            users.push(user);
        }
        users.sort_unstable();
        users.dedup();
        self.touched.extend(&users);
        self.loosened.push(new.node);
        users
    }

    /// Shares a changed node again, or returns the node that it has become equal to.
    fn reshare(&mut self, id: NodeId) -> Option<NodeId> {
        let hash = self[id].key_hash();
        let equal = self.find_equal(hash, &self[id]);
        match equal {
            Some(equal) => self.keep_common_flags(equal, self[id].flags),
            None => self.share(hash, id),
        }
        equal
    }

    fn leave_uses(&mut self, user: NodeId) {
        for operand in 0..self[user].operands.len() {
            self.leave_use(user, operand);
        }
        self.node_mut(user).use_positions.clear();
    }

    /// Deletes the suspects that nothing uses, then the operands that only they used.
    fn delete_unused(&mut self) {
        self.suspects.extend_from_slice(&self.loosened);
        while let Some(id) = self.suspects.pop() {
            let node = &self.nodes[id.0 as usize];
            if node.is_alive && node.uses.is_empty() && id != self.root.node && id != ENTRY.node {
                self.suspects
                    .extend(node.operands.iter().map(|operand| operand.node));
                self.unshare(id);
                self.leave_uses(id);
                self.node_mut(id).is_alive = false;
                self.touched.push(id);
            }
        }
    }
}
