//! Where the user is in one function's trace. This is a pure state machine: it draws nothing and
//! waits for nothing.

mod bookmark;
mod finding;
mod machine;
mod placement;
mod playback;
mod travel;
mod valuing;

use std::sync::{Arc, Weak};

use dagdbg_trace::{
    BlockFilter, BlockNumber, Failure, IrLine, Item, Maker, Moment, SourcePlace, Spot, Timeline,
};

pub(super) use bookmark::{Bookmark, Twin};
pub(super) use machine::Machine;
pub(super) use playback::{Playback, Progress};

use super::scroll::{Motion, Scroll};
use crate::questions::analysis::Analysis;
use crate::questions::maker;
use crate::questions::notation::Length;
use crate::questions::source::{self, SourceLine};
use crate::questions::view::{Options, Row, StageViews, View};
use crate::workspace::valuation::Valuation;

pub(super) struct Explorer {
    timeline: Arc<Timeline>,
    stage_views: Arc<StageViews>,
    view: View,
    options: Options,
    pub(super) scroll: Scroll,
    /// While values are shown.
    pub(super) valuation: Option<Valuation>,
    /// The cursor's row.
    cursor: usize,
    /// What the cursor is on. A leaf has no row, so then the row is that of a user.
    item: Option<Item>,
    /// What the user last chose. Every stage shows what became of this, and not of what the stage
    /// before showed, so that going forth and back returns to the same item.
    anchor: Option<Spot>,
    /// Where each jump came from.
    trail: Vec<Visit>,
    /// The place that the user had, while the trace stops short of it.
    wanted: Option<Bookmark>,
}

/// Where an entry of a list leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lead {
    Item(Spot),
    Step(Moment),
}

impl From<Spot> for Lead {
    fn from(spot: Spot) -> Self {
        Self::Item(spot)
    }
}

#[derive(Clone, Copy)]
struct Visit {
    moment: Moment,
    row: Option<Item>,
    item: Option<Item>,
}

impl Explorer {
    /// Starts at the fault, if the run failed, and else at the first instruction of the first
    /// stage. There is nothing to explore in a trace without stages.
    pub(super) fn new(timeline: Arc<Timeline>) -> Option<Self> {
        timeline.trace().stages.first()?;
        let options = Options::default();
        let stage_views = Arc::new(StageViews::new(timeline.clone()));
        let mut explorer = Self {
            view: stage_views.get(0, &options),
            stage_views,
            timeline,
            options,
            scroll: Scroll::default(),
            valuation: None,
            cursor: 0,
            item: None,
            anchor: None,
            trail: Vec::new(),
            wanted: None,
        };
        explorer.select_row(explorer.first_row_of_interest());
        explorer.go_to_fault();
        explorer.trail.clear();
        Some(explorer)
    }

    pub(super) fn timeline(&self) -> &Arc<Timeline> {
        &self.timeline
    }

    pub(super) fn stage_views(&self) -> Weak<StageViews> {
        Arc::downgrade(&self.stage_views)
    }

    pub(super) fn analysis(&self) -> &Analysis {
        &self.stage_views.analysis
    }

    pub(super) fn view(&self) -> &View {
        &self.view
    }

    pub(super) fn moment(&self) -> Moment {
        self.view.frame.moment()
    }

    pub(super) fn filter(&self) -> Option<&BlockFilter> {
        self.options.filter.as_ref()
    }

    pub(super) fn cursor(&self) -> usize {
        self.cursor
    }

    pub(super) fn row(&self) -> Option<&Row> {
        self.view.rows.get(self.cursor)
    }

    pub(super) fn spot(&self) -> Option<Spot> {
        Some(self.spot_of(self.item?))
    }

    pub(super) fn spot_of(&self, item: Item) -> Spot {
        let stage = self.moment().stage;
        Spot { stage, item }
    }

    /// The line of IR that the cursor's row came from, or the one at fault if the user is there:
    /// that may have failed before it made any row.
    pub(super) fn ir_line(&self) -> Option<IrLine> {
        let is_chosen =
            |&line: &IrLine| self.anchor.is_some_and(|it| it.item == Item::IrLine(line));
        let fault = self.failure().and_then(|failure| failure.line);
        fault
            .filter(is_chosen)
            .or_else(|| self.view.ir_line(self.row()?.item()?))
    }

    /// An item's place in the source, and then each call that it was inlined into.
    pub(super) fn source_places(&self, item: Item) -> Vec<SourcePlace> {
        source::places(
            &self.timeline,
            self.view.frame.holding(item),
            self.spot_of(item),
        )
    }

    pub(super) fn is_from(&self, item: Item, line: &SourceLine) -> bool {
        self.source_places(item).iter().any(|it| line.has(it))
    }

    /// How much of each instruction the rows have.
    pub(super) fn length(&self) -> Length {
        if self.options.shows_full_text {
            Length::Full
        } else {
            Length::Brief
        }
    }

    /// Why the run failed, if it failed in the stage that is shown.
    pub(super) fn failure(&self) -> Option<&Failure> {
        let is_last = self.moment().stage + 1 == self.stage_count();
        self.timeline.trace().failure.as_ref().filter(|_| is_last)
    }

    /// The call behind the step that is shown, or else the one that made the cursor's item.
    pub(super) fn maker(&self) -> Option<&Maker> {
        let of_step = self.step().and_then(|step| maker::in_step(step, self.item));
        of_step.or_else(|| maker::of_item(&self.timeline, self.item?, self.moment()))
    }

    /// The call that the user is looking at. In the stage that crashed, outside its steps, that is
    /// the crash.
    pub(super) fn call(&self) -> Option<Maker> {
        let failure = self.failure().filter(|_| self.step().is_none());
        let crash = failure.and_then(|it| it.stack.clone()).map(|stack| Maker {
            item: None,
            stack,
            route: Vec::new(),
            visit: None,
        });
        crash.or_else(|| self.maker().cloned())
    }

    pub(super) fn can_go_back(&self) -> bool {
        !self.trail.is_empty()
    }

    pub(super) fn move_cursor(&mut self, motion: Motion) {
        let unfolded = self.view.unfolded();
        let position = self
            .scroll
            .moved(self.view.position(self.cursor), motion, unfolded.len());
        if let Some(&row) = unfolded.get(position) {
            self.select_row(row);
        }
    }

    /// Moves among the lines of IR that have something in this view.
    pub(super) fn move_in_ir(&mut self, motion: Motion) {
        let items = self.view.rows.iter().filter_map(Row::item);
        let mut lines: Vec<_> = items.filter_map(|item| self.view.ir_line(item)).collect();
        lines.sort();
        lines.dedup();
        let position = lines.partition_point(|&line| Some(line) < self.ir_line());
        if let Some(&line) = lines.get(self.scroll.moved(position, motion, lines.len())) {
            self.select_ir_line(line);
        }
    }

    /// Puts the cursor on what became of a line of IR.
    pub(super) fn select_ir_line(&mut self, line: IrLine) {
        self.anchor = self.ir_spot(line);
        self.wanted = None;
        self.follow_anchor();
        if self.ir_line() != Some(line) {
            let is_from_line = |item: &Item| self.view.ir_line(*item) == Some(line);
            let mut items = self.view.rows.iter().filter_map(Row::item);
            if let Some(item) = items.find(is_from_line) {
                self.place_cursor(item);
            }
        }
    }

    pub(super) fn select_row(&mut self, row: usize) {
        let Some(rows) = self.view.rows.get(row..).filter(|rows| !rows.is_empty()) else {
            return;
        };
        self.cursor = row;
        self.item = rows[0].item();
        // A heading stands for the first item under it.
        let first = rows.iter().filter(|it| !it.is_minor).find_map(Row::item);
        self.anchor = self.item.or(first).map(|item| self.spot_of(item));
        self.wanted = None;
        self.view.reveal(row);
    }

    pub(super) fn select_block(&mut self, block: BlockNumber) {
        let first_row = |view: &View| view.rows.iter().position(|row| row.block == Some(block));
        if first_row(&self.view).is_none() {
            self.options.filter = None;
            self.show(Moment::after(self.moment().stage));
        }
        if let Some(row) = first_row(&self.view) {
            self.select_row(row);
            self.scroll.pin(self.view.position(row), 0);
        }
    }

    /// Folds or unfolds the cursor's row, or, if nothing is under it, the row that it is under.
    pub(super) fn toggle_fold(&mut self) {
        let own = self
            .row()
            .map(|_| self.cursor)
            .filter(|&row| self.view.has_children(row));
        if let Some(row) = own.or_else(|| self.view.parent(self.cursor)) {
            self.select_row(row);
            self.view.toggle_fold(row);
        }
    }

    pub(super) fn set_filter(&mut self, filter: Option<BlockFilter>) {
        self.options.filter = filter;
        self.show(Moment::after(self.moment().stage));
        self.select_row(self.cursor);
    }

    pub(super) fn toggle_removed(&mut self) {
        self.options.hides_removed = !self.options.hides_removed;
        self.show(self.moment());
    }

    pub(super) fn toggle_full_text(&mut self) {
        self.options.shows_full_text = !self.options.shows_full_text;
        self.show(self.moment());
    }

    fn stage_count(&self) -> usize {
        self.timeline.trace().stages.len()
    }

    fn ir_spot(&self, line: IrLine) -> Option<Spot> {
        let item = Item::IrLine(line);
        let stage =
            (0..self.stage_count()).rfind(|&stage| self.timeline.snapshot(stage).contains(item))?;
        Some(Spot { stage, item })
    }
}
