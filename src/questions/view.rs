//! One moment of a trace as a list of rows. A row says only what it stands for; its text is made
//! when it is drawn.

mod arrows;
mod dag;
mod listing;
mod machine;
mod stages;

use std::sync::{Arc, OnceLock};

use dagdbg_trace::{
    BlockFilter, BlockNumber, Frame, IrLine, Item, Mark, Snapshot, State, Timeline,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use stages::StageViews;

use super::flow::Flow;
use super::search::Searched;
use arrows::Arrows;

/// A clone shares all but the folds.
#[derive(Clone)]
pub(crate) struct View {
    pub(crate) frame: Frame,
    pub(crate) rows: Arc<Vec<Row>>,
    pub(crate) arrows: Arc<Arrows>,
    pub(crate) tally: Tally,
    /// The rows that no fold hides, in order.
    unfolded: Vec<usize>,
    folds: FxHashSet<Subject>,
    shows_minor_rows: bool,
    /// A minor row that is shown all the same, because the cursor went there.
    revealed: Option<usize>,
    rows_of_items: Arc<RowsOfItems>,
    /// For each [`Side`] of a step. Those of whole stages are kept for longer, elsewhere.
    flows: Arc<[OnceLock<Flow>; 2]>,
    searched: Arc<OnceLock<Vec<Option<Searched>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Before,
    After,
}

type RowsOfItems = FxHashMap<Item, u32>;

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub(crate) subject: Subject,
    /// The rows after it that are deeper fold under it.
    pub(crate) depth: usize,
    pub(crate) block: Option<BlockNumber>,
    pub(crate) mark: Option<Mark>,
    /// In a schedule, the position of its unit.
    pub(crate) unit: Option<usize>,
    /// Whether it is only there for a debugger or an unwinder, or says nothing. Brief text leaves it out.
    pub(crate) is_minor: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Item(Item),
    /// A block's heading.
    Block(BlockNumber),
    /// A line that machine code has before its first block.
    Preamble(usize),
}

/// What the user has chosen to see.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) filter: Option<BlockFilter>,
    pub(crate) hides_removed: bool,
    pub(crate) shows_full_text: bool,
    pub(crate) shows_ranges: bool,
}

/// How many rows have each mark, be they hidden or not.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) added: usize,
    pub(crate) changed: usize,
    pub(crate) moved: usize,
    pub(crate) removed: usize,
    pub(crate) minor: usize,
}

impl View {
    pub(crate) fn new(timeline: &Timeline, frame: Frame, options: &Options) -> Self {
        let rows = match frame.after().state() {
            State::Ir(listing) => listing::ir_rows(timeline.trace(), listing),
            State::Dags(dags) => dag::rows(timeline, &frame, dags, options.filter.as_ref()),
            State::Machine(code) => machine::rows(timeline, &frame, code),
            State::Assembly(lines) => listing::assembly_rows(lines),
        };
        let tally = Tally::of(&rows);
        Self::of_rows(frame, rows, tally).without_hidden(options)
    }

    fn without_hidden(mut self, options: &Options) -> Self {
        let is_removed = |row: &Row| row.mark == Some(Mark::Removed);
        if options.hides_removed && self.rows.iter().any(is_removed) {
            let mut rows = Arc::unwrap_or_clone(self.rows);
            rows.retain(|row| !is_removed(row));
            self = Self::of_rows(self.frame, rows, self.tally);
        }
        if options.shows_full_text {
            self.shows_minor_rows = true;
            self.apply_folds();
        }
        self
    }

    fn of_rows(frame: Frame, rows: Vec<Row>, tally: Tally) -> Self {
        let mut rows_of_items = RowsOfItems::default();
        rows_of_items.reserve(rows.len());
        let items = rows.iter().zip(0..);
        rows_of_items.extend(items.filter_map(|(row, index)| Some((row.item()?, index))));
        Self {
            arrows: Arc::new(Arrows::new(frame.after(), &rows, &rows_of_items)),
            rows_of_items: Arc::new(rows_of_items),
            unfolded: (0..rows.len()).filter(|&it| !rows[it].is_minor).collect(),
            shows_minor_rows: false,
            revealed: None,
            flows: Arc::default(),
            searched: Arc::default(),
            folds: FxHashSet::default(),
            frame,
            rows: Arc::new(rows),
            tally,
        }
    }

    pub(crate) fn row_of(&self, item: Item) -> Option<usize> {
        self.rows_of_items.get(&item).map(|&row| row as usize)
    }

    pub(crate) fn ir_line(&self, item: Item) -> Option<IrLine> {
        self.frame.holding(item).ir_line(item)
    }

    /// The machine code on one side of the step that is shown, with its flow of values.
    pub(crate) fn flow_in_step(
        &self,
        timeline: &Timeline,
        side: Side,
    ) -> Option<(&Snapshot, &Flow)> {
        let snapshot = match side {
            Side::Before => self.frame.before()?,
            Side::After => self.frame.after(),
        };
        let (stage, code) = (self.frame.moment().stage, snapshot.code()?);
        Some((
            snapshot,
            self.flows[side as usize].get_or_init(|| Flow::new(timeline, stage, code)),
        ))
    }

    /// What a search reads of each row.
    pub(crate) fn searched(&self, timeline: &Timeline) -> &[Option<Searched>] {
        let of_row = |row: &Row| Searched::of(timeline, &self.frame, row.item()?);
        self.searched
            .get_or_init(|| self.rows.iter().map(of_row).collect())
    }

    pub(crate) fn unfolded(&self) -> &[usize] {
        &self.unfolded
    }

    /// A row's position among the unfolded ones.
    pub(crate) fn position(&self, row: usize) -> usize {
        self.unfolded.partition_point(|&other| other < row)
    }

    pub(crate) fn has_children(&self, row: usize) -> bool {
        self.rows
            .get(row + 1)
            .is_some_and(|next| next.depth > self.rows[row].depth)
    }

    pub(crate) fn is_folded(&self, row: usize) -> bool {
        self.has_children(row) && self.folds.contains(&self.rows[row].subject)
    }

    pub(crate) fn parent(&self, row: usize) -> Option<usize> {
        let above = self.rows.get(row)?.depth.checked_sub(1)?;
        self.rows[..row]
            .iter()
            .rposition(|other| other.depth <= above)
    }

    pub(crate) fn toggle_fold(&mut self, row: usize) {
        let subject = self.rows[row].subject;
        if !self.folds.remove(&subject) {
            self.folds.insert(subject);
        }
        self.apply_folds();
    }

    /// Opens the folds that hide a row.
    pub(crate) fn reveal(&mut self, mut row: usize) {
        if self.unfolded.binary_search(&row).is_ok() {
            return;
        }
        self.revealed = Some(row);
        while let Some(parent) = self.parent(row) {
            self.folds.remove(&self.rows[parent].subject);
            row = parent;
        }
        self.apply_folds();
    }

    pub(crate) fn inherit_folds(&mut self, other: &Self) {
        if !other.folds.is_empty() {
            self.folds.clone_from(&other.folds);
            self.apply_folds();
        }
    }

    fn apply_folds(&mut self) {
        let mut folded_depth = None;
        self.unfolded.clear();
        for (index, row) in self.rows.iter().enumerate() {
            let is_wanted = !row.is_minor || self.shows_minor_rows || self.revealed == Some(index);
            if is_wanted && folded_depth.is_none_or(|depth| row.depth <= depth) {
                folded_depth = self.folds.contains(&row.subject).then_some(row.depth);
                self.unfolded.push(index);
            }
        }
    }
}

impl Row {
    fn new(subject: Subject, depth: usize, block: Option<BlockNumber>) -> Self {
        Self {
            subject,
            depth,
            block,
            mark: None,
            unit: None,
            is_minor: false,
        }
    }

    fn of_item(item: Item, depth: usize, block: Option<BlockNumber>, mark: Option<Mark>) -> Self {
        Self {
            mark,
            ..Self::new(Subject::Item(item), depth, block)
        }
    }

    pub(crate) fn item(&self) -> Option<Item> {
        match self.subject {
            Subject::Item(item) => Some(item),
            _ => None,
        }
    }
}

impl Tally {
    fn of(rows: &[Row]) -> Self {
        let mut tally = Self::default();
        for row in rows.iter().filter(|row| row.item().is_some()) {
            match row.mark {
                _ if row.is_minor => tally.minor += 1,
                Some(Mark::Moved) => tally.moved += 1,
                Some(Mark::Added) => tally.added += 1,
                Some(Mark::Changed) => tally.changed += 1,
                Some(Mark::Removed) => tally.removed += 1,
                None => {}
            }
        }
        tally
    }
}
