//! The edits of the control flow.
//!
//! Each path that is left was a path before, less some blocks. So each definition that is left
//! still dominates its uses.

use dagdbg_ir::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, Draft, Label, Operand, Piece, Statement};

/// Where a walk through removed blocks comes out.
#[derive(Clone, Copy)]
struct Outlet {
    target: Label,
    /// The last removed block, for which the target's PHIs have a value.
    from: Label,
}

impl Draft {
    /// For each block, one entry per edge that leads to it.
    pub(super) fn predecessors(&self) -> FxHashMap<Label, Vec<Label>> {
        let mut predecessors: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for block in &self.blocks {
            for target in block.terminator.labels() {
                predecessors.entry(target).or_default().push(block.label);
            }
        }
        predecessors
    }

    fn positions(&self) -> FxHashMap<Label, usize> {
        self.blocks.iter().map(|it| it.label).zip(0..).collect()
    }

    /// The blocks that can be reached. Each comes after its successors, but for a loop's header.
    fn postorder(&self) -> Vec<&Block> {
        let positions = self.positions();
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut path = vec![(&self.blocks[0], self.blocks[0].terminator.labels())];
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|it| seen.insert(*it)) {
                Some(next) => {
                    let next = &self.blocks[positions[&next]];
                    path.push((next, next.terminator.labels()));
                }
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order
    }

    /// Drops the blocks that cannot be reached, and the values of PHIs for edges that are gone.
    pub(crate) fn tidy(&mut self) {
        let reached = FxHashSet::from_iter(self.postorder().iter().map(|it| it.label));
        self.blocks.retain(|block| reached.contains(&block.label));
        let predecessors = self.predecessors();
        for block in &mut self.blocks {
            let edges = predecessors.get(&block.label).into_iter().flatten();
            let edges = FxHashSet::from_iter(edges);
            for phi in block.phis_mut() {
                phi.entries.retain(|(_, from)| edges.contains(from));
            }
        }
    }

    pub(crate) fn later_blocks(&self) -> Vec<Label> {
        self.blocks[1..].iter().map(|it| it.label).collect()
    }

    /// An edge to a removed block goes on to the first block that is left, or else to a return.
    /// The entry is only emptied.
    pub(crate) fn remove_blocks(&mut self, labels: &[Label]) {
        let removed = FxHashSet::from_iter(labels.iter().copied());
        let entry = self.blocks[0].label;
        let outlets = self.outlets(&removed);
        let positions = self.positions();
        let Some(&exit) = (labels.iter()).find(|it| **it != entry && positions.contains_key(it))
        else {
            return self.empty_entry(removed.contains(&entry), outlets.get(&entry));
        };
        let mut new_edges = Vec::new();
        for block in self.blocks.iter_mut() {
            if removed.contains(&block.label) {
                continue;
            }
            let old = FxHashSet::from_iter(block.terminator.labels());
            let targets = block.terminator.labels_mut();
            for target in targets.filter(|it| removed.contains(it)) {
                let outlet = outlets.get(target);
                *target = outlet.map_or(exit, |it| it.target);
                let new = outlet.filter(|it| !old.contains(&it.target));
                new_edges.extend(new.map(|outlet| (block.label, *outlet)));
            }
            block.terminator.fold();
        }
        for (source, outlet) in new_edges {
            self.blocks[positions[&outlet.target]].add_edge(source, outlet.from);
        }
        self.empty_entry(removed.contains(&entry), outlets.get(&entry));
        self.blocks[positions[&exit]] = Block {
            label: exit,
            statements: Vec::new(),
            terminator: self.some_return(),
        };
    }

    fn empty_entry(&mut self, is_removed: bool, outlet: Option<&Outlet>) {
        if !is_removed {
            return;
        }
        let entry = self.blocks[0].label;
        self.blocks[0].statements.clear();
        self.blocks[0].terminator = match outlet {
            Some(outlet) => Statement::jump(outlet.target),
            None => self.some_return(),
        };
        if let Some(outlet) = outlet {
            let position = self.positions()[&outlet.target];
            self.blocks[position].add_edge(entry, outlet.from);
        }
    }

    /// No walk takes a loop's back edge, so a loop goes with its latch.
    fn outlets(&self, removed: &FxHashSet<Label>) -> FxHashMap<Label, Outlet> {
        let order = self.postorder();
        let rank = FxHashMap::from_iter(order.iter().map(|it| it.label).zip(0..));
        let mut outlets = FxHashMap::default();
        for block in order.iter().filter(|it| removed.contains(&it.label)) {
            let from = block.label;
            let onward = (block.terminator.labels()).filter(|it| rank[it] < rank[&from]);
            let ways = onward.filter_map(|target| match removed.contains(&target) {
                true => outlets.get(&target).copied(),
                false => Some(Outlet { target, from }),
            });
            if let Some(first) = ways.max_by_key(|it: &Outlet| rank[&it.target]) {
                outlets.insert(from, first);
            }
        }
        outlets
    }

    fn some_return(&mut self) -> Statement {
        let ty = self.header.result.clone();
        let value = (ty != Type::Void).then(|| self.new_argument(ty.clone()));
        Statement::ret(&ty, value)
    }

    /// Each block that has a choice, with each block that it may choose.
    pub(crate) fn branches(&self) -> Vec<(Label, Label)> {
        let mut branches = Vec::new();
        for block in self.blocks.iter().filter(|it| it.terminator.has_choice()) {
            let mut seen = FxHashSet::default();
            let targets = block.terminator.labels().filter(|it| seen.insert(*it));
            branches.extend(targets.map(|target| (block.label, target)));
        }
        branches
    }

    pub(crate) fn always_take(&mut self, &(source, target): &(Label, Label)) {
        let block = self.blocks.iter_mut().find(|it| it.label == source);
        if let Some(block) = block.filter(|it| it.terminator.labels().any(|it| it == target)) {
            block.terminator = Statement::jump(target);
        }
    }

    /// Each case of each `switch`, by its block and its value.
    pub(crate) fn cases(&self) -> Vec<(Label, Operand)> {
        let blocks = self.blocks.iter();
        let cases = blocks.flat_map(|block| {
            let entries = block.terminator.entries.iter();
            entries.map(|(value, _)| (block.label, value.clone()))
        });
        cases.collect()
    }

    pub(crate) fn remove_cases(&mut self, cases: &[(Label, Operand)]) {
        for block in &mut self.blocks {
            let is_kept = |value: &Operand| !cases.contains(&(block.label, value.clone()));
            block.terminator.entries.retain(|(value, _)| is_kept(value));
            block.terminator.fold();
        }
    }

    pub(crate) fn invokes(&self) -> Vec<Label> {
        let blocks = self.blocks.iter();
        let invoking = blocks.filter(|it| it.terminator.opcode == "invoke");
        invoking.map(|it| it.label).collect()
    }

    /// Has the `invoke` of each of these blocks become a call, which cannot unwind.
    pub(crate) fn make_calls(&mut self, labels: &[Label]) {
        let labels = FxHashSet::from_iter(labels);
        for block in self.blocks.iter_mut() {
            if labels.contains(&block.label)
                && let Some((call, next)) = block.terminator.as_call()
            {
                block.statements.push(call);
                block.terminator = Statement::jump(next);
            }
        }
    }

    /// Joins each of these blocks to its predecessor, if each has only the other.
    pub(crate) fn merge_blocks(&mut self, labels: &[Label]) {
        let (predecessors, positions) = (self.predecessors(), self.positions());
        let is_single = |label: &&Label| predecessors.get(label).is_some_and(|it| it.len() == 1);
        let mut wanted = FxHashSet::from_iter(labels.iter().filter(is_single).copied());
        let mut replacements = FxHashMap::default();
        for label in Vec::from_iter(self.postorder().iter().rev().map(|it| it.label)) {
            let position = positions[&label];
            while let Some(next) = self.blocks[position].terminator.only_target()
                && wanted.remove(&next)
            {
                // What is left of the block loops on itself, where nothing reaches it.
                let rest = &mut self.blocks[positions[&next]];
                let mut statements = std::mem::take(&mut rest.statements);
                let terminator = std::mem::replace(&mut rest.terminator, Statement::jump(next));
                for phi in statements.extract_if(.., |it| it.is_phi()) {
                    replacements.extend(phi.result.zip(phi.operands().next().cloned()));
                }
                for successor in terminator.labels() {
                    self.blocks[positions[&successor]].rename_edge(next, label);
                }
                self.blocks[position].statements.extend(statements);
                self.blocks[position].terminator = terminator;
            }
        }
        self.replace(&replacements);
    }
}

impl Block {
    /// Gives each PHI the value for `source` that it has for `like`.
    fn add_edge(&mut self, source: Label, like: Label) {
        for phi in self.phis_mut() {
            let value_for = |from| phi.entries.iter().find(|it| it.1 == from);
            if let (None, Some((value, _))) = (value_for(source), value_for(like)) {
                phi.entries.push((value.clone(), source));
            }
        }
    }

    fn rename_edge(&mut self, old: Label, new: Label) {
        let labels = self.phis_mut().flat_map(Statement::labels_mut);
        labels.filter(|it| **it == old).for_each(|it| *it = new);
    }
}

impl Statement {
    fn has_choice(&self) -> bool {
        matches!(self.opcode, "br" | "switch" | "indirectbr") && self.operands().next().is_some()
    }

    fn only_target(&self) -> Option<Label> {
        let is_jump = self.opcode == "br" && !self.has_choice();
        self.labels().next().filter(|_| is_jump)
    }

    /// A choice among equals becomes a jump.
    fn fold(&mut self) {
        let first = self.labels().next();
        let only = first.filter(|first| self.labels().all(|it| it == *first));
        if let Some(target) = only.filter(|_| self.has_choice()) {
            *self = Self::jump(target);
        }
    }

    /// An `invoke` as a call, and the block that it returns to.
    fn as_call(&self) -> Option<(Self, Label)> {
        let is_label = |piece: &Piece| matches!(piece, Piece::Label(_));
        let mut pieces = self.pieces[..self.pieces.iter().position(is_label)?].to_vec();
        if let Piece::Text(start) = pieces.first_mut()? {
            *start = start.replacen("invoke", "call", 1).into();
        }
        if let Piece::Text(end) = pieces.last_mut()? {
            let call = end.trim_end().strip_suffix("label")?;
            *end = call.trim_end().strip_suffix("to")?.trim_end().into();
        }
        let call = Self {
            opcode: "call",
            pieces,
            ..self.clone()
        };
        Some((call, self.labels().next()?))
    }
}
