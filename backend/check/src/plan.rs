//! Choosing the inputs that a block is checked on.
//!
//! Random numbers seldom meet a comparison at its edge, or hit the one value of a narrow field that
//! goes wrong. So the block's first DAG is run on a few scouts, which shows how each value is
//! computed from the inputs, and further trials are made from that.

mod hints;
mod steering;
mod sweep;

use std::rc::Rc;

use dagdbg_trace::Graph;
use rustc_hash::FxHashMap;

use crate::column::{Call, Column, Columns};
use crate::dialect::Dialect;
use crate::evaluator::Evaluator;
use crate::inputs::{Input, Inputs};
use crate::survey::Survey;
use crate::world::Source;
pub(crate) use sweep::Sweep;

/// The fewest trials of a block, and how many of them are left to their seeds alone.
pub(crate) const TRIALS: usize = 64;
const GENERATED_TRIALS: usize = 32;
/// Seeds that give pointers a place, and inputs that are mostly unequal.
const SCOUTS: [u64; 4] = [0, 5, 9, 13];

pub(crate) struct Plan {
    pub(crate) survey: Rc<Survey>,
    pub(crate) trials: Vec<Inputs>,
    pub(crate) sweep: Sweep,
}

/// How a block's first DAG computes its values, and what they are on the scouts.
struct Derivations<'e> {
    columns: &'e Columns,
    /// Each after those that it uses. None gives a constant.
    calls: Vec<(Column, &'e Call)>,
    sources: FxHashMap<Column, &'e Source>,
}

impl Plan {
    /// Just these trials.
    pub(crate) fn plain(first: &Graph, trials: Vec<Inputs>) -> Self {
        Self {
            survey: Rc::new(Survey::of(first)),
            trials,
            sweep: Sweep::default(),
        }
    }

    /// `hints` are values that are known to make the whole function go wrong.
    pub(crate) fn thorough(dialect: &Dialect<'_>, first: &Graph, hints: &[Input]) -> Self {
        let scouting = Self::plain(first, SCOUTS.map(Inputs::generated).into());
        let scouts = Evaluator::planned(dialect, first, scouting, Columns::kept_apart);
        let derivations = Derivations::of(&scouts);
        let sweep = Sweep::of(&derivations);
        let sources = scouts.sources.iter().map(|(_, id)| scouts.world.get(*id));
        let mut aimed = steering::trials(&derivations);
        aimed.extend(sweep.trials());
        aimed.extend(hints::trials(sources.collect(), hints));
        let seeds = 0..TRIALS.saturating_sub(aimed.len()).max(GENERATED_TRIALS) as u64;
        Self {
            survey: scouts.world.survey.clone(),
            trials: seeds.map(Inputs::generated).chain(aimed).collect(),
            sweep,
        }
    }
}

impl<'e> Derivations<'e> {
    fn of(scouts: &'e Evaluator<'_>) -> Self {
        let columns = &scouts.columns;
        let calls = columns.calls().filter(|(it, _)| !columns.is_uniform(*it));
        let mut calls = Vec::from_iter(calls);
        calls.sort_unstable_by_key(|(column, _)| *column);
        let sources = scouts.sources.iter();
        Self {
            columns,
            calls,
            sources: sources
                .map(|(it, id)| (*it, scouts.world.get(*id)))
                .collect(),
        }
    }

    fn call(&self, column: Column) -> Option<&'e Call> {
        let position = self.calls.binary_search_by_key(&column, |(it, _)| *it);
        Some(self.calls[position.ok()?].1)
    }
}
