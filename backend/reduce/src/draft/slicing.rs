//! Cutting a function down to one statement and what it needs, in a single edit.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Draft, Statement, StatementId};

/// How much stays with the statement.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    /// What computes its operands, and theirs, so many levels deep. PHIs become arguments.
    Operands(usize),
    /// The same, from its users too, in whichever block they are.
    Users(usize),
    /// Its block, less the terminator.
    Straight,
    Block,
}

impl Draft {
    /// The statement on a line of the file, or else the first after it.
    pub(crate) fn statement_at(&self, line: u32) -> Option<StatementId> {
        let mut origins = self.statements().filter_map(|it| it.origin);
        origins.find(|(_, own)| *own >= line).map(|(id, _)| id)
    }

    /// Those of the same block, the nearest first.
    pub(crate) fn statements_before(&self, statement: StatementId) -> Vec<StatementId> {
        let mut blocks = self.blocks.iter();
        let home = blocks.find(|block| block.all().any(|it| it.id() == Some(statement)));
        let ids = home.into_iter().flat_map(|it| &it.statements).rev();
        let ids = ids.filter_map(Statement::id);
        ids.filter(|it| it.0 < statement.0).collect()
    }

    pub(crate) fn slice(&mut self, culprit: StatementId, reach: Reach) {
        let is_culprit = |it: &Statement| it.id() == Some(culprit);
        let Some(home) = self.blocks.iter().find(|it| it.all().any(is_culprit)) else {
            return;
        };
        let kept = match reach {
            Reach::Operands(depth) => self.needed(home.all().filter(|it| is_culprit(it)), depth),
            Reach::Users(depth) => {
                let result = home
                    .all()
                    .find(|it| is_culprit(it))
                    .and_then(|it| it.result);
                let uses_it = |it: &Statement| it.locals().any(|it| Some(it) == result);
                let start = self.statements().filter(|it| is_culprit(it) || uses_it(it));
                self.needed(start, depth)
            }
            Reach::Straight => home.statements.iter().filter_map(Statement::id).collect(),
            Reach::Block => home.all().filter_map(Statement::id).collect(),
        };
        let is_kept = |it: &Statement| it.id().is_some_and(|id| kept.contains(&id));
        let keeps_return = home.terminator.opcode == "ret" && is_kept(&home.terminator);
        // A branch that is kept must still have something to choose between.
        let mut blocks = FxHashSet::default();
        for block in &self.blocks {
            blocks.extend(block.all().any(is_kept).then_some(block.label));
            if is_kept(&block.terminator) {
                blocks.extend(block.terminator.labels());
            }
        }
        let labels = self.blocks.iter().map(|it| it.label);
        let others = Vec::from_iter(labels.filter(|it| !blocks.contains(it)));
        if !keeps_return {
            self.return_nothing();
        }
        self.make_calls(&self.invokes());
        self.tidy();
        self.remove_blocks(&others);
        self.retain(is_kept);
    }

    fn needed<'a>(
        &'a self,
        start: impl Iterator<Item = &'a Statement>,
        depth: usize,
    ) -> FxHashSet<StatementId> {
        let computing = self.statements().filter(|it| !it.is_phi());
        let mut definitions =
            FxHashMap::from_iter(computing.filter_map(|it| Some((it.result?, it))));
        let mut level = Vec::from_iter(start);
        let mut needed = FxHashSet::default();
        for _ in (0..=depth).take(definitions.len() + 1) {
            needed.extend(level.iter().filter_map(|it| it.id()));
            let operands = level.into_iter().flat_map(Statement::locals);
            level = operands.filter_map(|it| definitions.remove(&it)).collect();
        }
        needed
    }
}
