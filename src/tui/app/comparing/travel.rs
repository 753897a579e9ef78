//! Going to differences, and moving in the view of both runs.

use dagdbg_trace::Item;

use super::{Place, Wish};
use crate::producer::FunctionIndex;
use crate::questions::comparison::Row;
use crate::tui::app::{App, Pane, Run};
use crate::tui::explorer::Explorer;
use crate::tui::scroll::Motion;
use crate::workspace::baseline::Outcome;

impl App {
    /// The two sides of the stage on the screen.
    pub(in crate::tui) fn compared_rows(&self) -> &[Row] {
        let rows = || self.comparison()?.stage(self.place()?.0.stage);
        rows().map_or(&[], |compared| compared.rows())
    }

    /// The cursor's position in those.
    pub(in crate::tui) fn compared_cursor(&self) -> usize {
        let rows = self.compared_rows();
        let item = self.place().and_then(|(_, spot)| Some(spot?.item));
        let has_item = |row: &Row| item.is_some() && row.new.iter().any(|it| it.item == item);
        self.chosen_row()
            .or_else(|| rows.iter().position(has_item))
            .or_else(|| rows.iter().position(|row| row.differs))
            .unwrap_or(0)
    }

    /// The user's own move counts for more than a jump that is still awaited.
    pub(in crate::tui::app) fn forget_wish_for_difference(&mut self) {
        self.comparing.wish = None;
    }

    /// Goes to the function's first difference. From there it goes on to the others of that stage,
    /// and then to the next function.
    pub(in crate::tui::app) fn go_to_difference(&mut self) {
        if self.comparing.baseline.is_none() {
            return self.say_there_is_no_baseline();
        }
        let first = self.first_difference();
        let stage = self.place().map(|(moment, _)| moment.stage);
        let is_under_way = first.is_some_and(|(first, row)| {
            Some(first) == stage && (self.chosen_row().is_some() || self.compared_cursor() == row)
        });
        let later = self
            .later_difference()
            .filter(|_| is_under_way || self.comparing.shows_both);
        match (later, self.next_differing()) {
            (Some(row), _) => self.choose_compared_row(row),
            (None, Some(function)) if is_under_way => self.open_at_difference(function),
            (None, _) => {
                self.comparing.wish = Some(Wish::AnyFunction);
                self.grant_wish_for_difference();
            }
        }
    }

    /// The start of the next run of differing rows after the cursor.
    fn later_difference(&self) -> Option<usize> {
        let rows = self.compared_rows();
        let mut later = self.compared_cursor() + 1..rows.len();
        later.find(|&row| rows[row].differs && !rows[row - 1].differs)
    }

    pub(super) fn grant_wish_for_difference(&mut self) {
        // Until then, the screen has another function or another run.
        if self.run.as_ref().is_some_and(Run::is_compiling) {
            return;
        }
        let (Some(wish), Some(detail)) = (self.comparing.wish, self.comparison().cloned()) else {
            return;
        };
        let is_new = matches!(detail.outcome, Outcome::New);
        let next = self.next_differing().filter(|_| wish == Wish::AnyFunction);
        if let Some((stage, row)) = self.first_difference() {
            self.focus = Pane::Code;
            self.explore(|it| it.go_to_stage(stage));
            self.choose_compared_row(row);
        } else if let Some(function) = next {
            return self.open_at_difference(function);
        } else if let Outcome::Unknown(reason) = &detail.outcome {
            self.say(format!("this function cannot be compared: {reason}"));
        } else if is_new {
            self.say("the other run does not have this function");
        } else {
            self.say("this function does not differ");
            if wish == Wish::AnyFunction && self.comparing.gone.is_none() {
                return;
            }
        }
        self.comparing.wish = None;
    }

    fn open_at_difference(&mut self, function: FunctionIndex) {
        self.notice = None;
        self.comparing.wish = Some(Wish::ThisFunction);
        self.open_function(function);
    }

    /// The first other function that differs, going round.
    fn next_differing(&self) -> Option<FunctionIndex> {
        let here = self.run.as_ref()?.function;
        let differing = &self.comparing.differing;
        let mut others = differing.range(here..).chain(differing.range(..here));
        others.find(|&&other| other != here).copied()
    }

    /// Its stage and its row.
    fn first_difference(&self) -> Option<(usize, usize)> {
        let detail = self.comparison()?;
        let stage = detail.first_differing_stage()?;
        let rows = detail.stage(stage)?.rows();
        Some((stage, rows.iter().position(|row| row.differs)?))
    }

    pub(in crate::tui::app) fn toggle_both_runs(&mut self) {
        if self.comparing.baseline.is_none() {
            return self.say_there_is_no_baseline();
        }
        self.comparing.shows_both = !self.comparing.shows_both;
        self.focus = Pane::Code;
    }

    fn say_there_is_no_baseline(&mut self) {
        let notice = "there is no earlier run to compare with: save an edit, or switch the target";
        self.say(notice);
    }

    pub(in crate::tui::app) fn move_in_comparison(&mut self, motion: Motion) {
        let (cursor, count) = (self.compared_cursor(), self.compared_rows().len());
        self.choose_compared_row(self.comparing.scroll.moved(cursor, motion, count));
    }

    /// The explorer goes to the row's item, or else to the nearest after it, or before it.
    pub(in crate::tui::app) fn choose_compared_row(&mut self, row: usize) {
        let Some((before, after)) = self.compared_rows().split_at_checked(row) else {
            return;
        };
        let mut nearest = after.iter().chain(before.iter().rev());
        let item = nearest.find_map(|row| row.new.as_ref()?.item);
        if let (Some(item), Some(explorer)) = (item, &mut self.explorer) {
            select(explorer, item);
        }
        self.comparing.chosen = self.place().map(|place| (place, row));
    }

    fn chosen_row(&self) -> Option<usize> {
        let (place, row) = self.comparing.chosen?;
        (Some(place) == self.place()).then_some(row)
    }

    fn place(&self) -> Option<Place> {
        let explorer = self.explorer.as_ref()?;
        Some((explorer.moment(), explorer.spot()))
    }
}

/// Only an item that the view lacks is worth a jump, which Backspace would have to undo.
fn select(explorer: &mut Explorer, item: Item) {
    match explorer.view().row_of(item) {
        Some(row) => explorer.select_row(row),
        None => explorer.jump(explorer.spot_of(item)),
    }
}
