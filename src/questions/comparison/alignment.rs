//! Setting two lists of lines side by side.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use super::line::{Line, Symbol};

/// The search for the fewest differences is quadratic, so after this it settles for more. Whether
/// there is any does not depend on it.
const PATIENCE: Duration = Duration::from_millis(500);

/// A line of each run, or of only one.
#[derive(Debug)]
pub(crate) struct Row {
    pub(crate) old: Option<Line>,
    pub(crate) new: Option<Line>,
    pub(crate) differs: bool,
}

/// Which symbol of the old run is which of the new, as far as the lines so far tell.
#[derive(Default)]
struct Renaming {
    forwards: FxHashMap<Symbol, Symbol>,
    backwards: FxHashMap<Symbol, Symbol>,
}

pub(super) fn are_same(old: &[Line], new: &[Line]) -> bool {
    let mut renaming = Renaming::default();
    let mut pairs = old.iter().zip(new);
    old.len() == new.len() && pairs.all(|(old, new)| renaming.admits(old, new))
}

/// Lines are paired by shape, so that one more node does not make all after it differ.
pub(super) fn align(old: Vec<Line>, new: Vec<Line>) -> Vec<Row> {
    let deadline = Some(Instant::now() + PATIENCE);
    let runs = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &shapes(&old),
        &shapes(&new),
        deadline,
    );
    let (mut old, mut new) = (old.into_iter(), new.into_iter());
    let mut renaming = Renaming::default();
    let mut rows = Vec::new();
    for run in runs {
        let (tag, old_range, new_range) = run.as_tag_tuple();
        let mut old = old.by_ref().take(old_range.len());
        let mut new = new.by_ref().take(new_range.len());
        for _ in 0..old_range.len().max(new_range.len()) {
            let (old, new) = (old.next(), new.next());
            let differs = match (tag, &old, &new) {
                (DiffTag::Equal, Some(old), Some(new)) => !renaming.admits(old, new),
                _ => true,
            };
            rows.push(Row { old, new, differs });
        }
    }
    rows
}

fn shapes(lines: &[Line]) -> Vec<&str> {
    lines.iter().map(|line| line.shape.as_str()).collect()
}

impl Renaming {
    /// Whether two lines are the same under it. It learns from them even if they are not, so that
    /// the users of a node with a changed operand do not differ too.
    fn admits(&mut self, old: &Line, new: &Line) -> bool {
        let mut is_same = old.shape == new.shape;
        for (old, new) in old.symbols.iter().zip(&new.symbols) {
            is_same &= self.pair(old, new);
        }
        is_same
    }

    fn pair(&mut self, old: &Symbol, new: &Symbol) -> bool {
        if let Some(known) = self.forwards.get(old) {
            return known == new;
        }
        if self.backwards.contains_key(new) {
            return false;
        }
        self.forwards.insert(old.clone(), new.clone());
        self.backwards.insert(new.clone(), old.clone());
        true
    }
}
