//! Going to differences, and moving in the view of both runs.

use dagdbg_trace::Item;

use super::{Comparing, Place, Wish};
use crate::producer::FunctionIndex;
use crate::questions::comparison::Row;
use crate::tui::explorer::Explorer;
use crate::tui::model::{Message, Model, Run};
use crate::tui::scroll::Motion;
use crate::workspace::baseline::Outcome;

const NO_BASELINE: &str =
    "there is no earlier run to compare with: save an edit, or switch the target";

impl Comparing {
    /// The two sides of the stage on the screen.
    pub(in crate::tui) fn rows(&self, model: &Model) -> &[Row] {
        let rows = || self.detail(model)?.stage(place(model)?.0.stage);
        rows().map_or(&[], |compared| compared.rows())
    }

    /// The cursor's position in those.
    pub(in crate::tui) fn cursor(&self, model: &Model) -> usize {
        let rows = self.rows(model);
        let item = place(model).and_then(|(_, spot)| Some(spot?.item));
        let has_item = |row: &Row| item.is_some() && row.new.iter().any(|it| it.item == item);
        self.chosen_row(model)
            .or_else(|| rows.iter().position(has_item))
            .or_else(|| rows.iter().position(|row| row.differs))
            .unwrap_or(0)
    }

    /// The user's own move counts for more than a jump that is still awaited.
    pub(in crate::tui) fn forget_wish(&mut self) {
        self.wish = None;
    }

    /// Goes to the function's first difference. From there it goes on to the others of that stage,
    /// and then to the next function.
    pub(in crate::tui) fn go_to_difference(&mut self, model: &mut Model) {
        if self.baseline.is_none() {
            return model.say(NO_BASELINE);
        }
        let first = self.first_difference(model);
        let stage = place(model).map(|(moment, _)| moment.stage);
        let is_under_way = first.is_some_and(|(first, row)| {
            Some(first) == stage && (self.chosen_row(model).is_some() || self.cursor(model) == row)
        });
        let later = self
            .later_difference(model)
            .filter(|_| is_under_way || self.shows_both);
        match (later, self.next_differing(model)) {
            (Some(row), _) => self.choose_row(model, row),
            (None, Some(function)) if is_under_way => self.open_at_difference(model, function),
            (None, _) => {
                self.wish = Some(Wish::AnyFunction);
                self.grant_wish(model);
            }
        }
    }

    /// The start of the next run of differing rows after the cursor.
    fn later_difference(&self, model: &Model) -> Option<usize> {
        let rows = self.rows(model);
        let mut later = self.cursor(model) + 1..rows.len();
        later.find(|&row| rows[row].differs && !rows[row - 1].differs)
    }

    pub(super) fn grant_wish(&mut self, model: &mut Model) {
        // Until then, the screen has another function or another run.
        if model.run.as_ref().is_some_and(Run::is_compiling) {
            return;
        }
        let (Some(wish), Some(detail)) = (self.wish, self.detail(model).cloned()) else {
            return;
        };
        let is_new = matches!(detail.outcome, Outcome::New);
        let next = self
            .next_differing(model)
            .filter(|_| wish == Wish::AnyFunction);
        if let Some((stage, row)) = self.first_difference(model) {
            model.send(Message::FocusCode);
            model.explore(|it| it.go_to_stage(stage));
            self.choose_row(model, row);
        } else if let Some(function) = next {
            return self.open_at_difference(model, function);
        } else if let Outcome::Unknown(reason) = &detail.outcome {
            model.say(format!("this function cannot be compared: {reason}"));
        } else if is_new {
            model.say("the other run does not have this function");
        } else {
            model.say(match detail.outcome {
                Outcome::Compared(_, Some(_)) => "this function has the same instructions",
                _ => "this function does not differ",
            });
            if wish == Wish::AnyFunction && self.gone.is_none() {
                return;
            }
        }
        self.wish = None;
    }

    fn open_at_difference(&mut self, model: &mut Model, function: FunctionIndex) {
        model.notice = None;
        self.wish = Some(Wish::ThisFunction);
        model.open_function(function);
    }

    /// The first other function that differs, going round.
    fn next_differing(&self, model: &Model) -> Option<FunctionIndex> {
        let here = model.run.as_ref()?.function;
        let differing = &self.differing;
        let mut others = differing.range(here..).chain(differing.range(..here));
        others.find(|&&other| other != here).copied()
    }

    /// Its stage and its row.
    fn first_difference(&self, model: &Model) -> Option<(usize, usize)> {
        self.detail(model)?.first_difference()
    }

    pub(in crate::tui) fn toggle_both_runs(&mut self, model: &mut Model) {
        if self.baseline.is_none() {
            return model.say(NO_BASELINE);
        }
        self.shows_both = !self.shows_both;
        model.send(Message::FocusCode);
    }

    pub(in crate::tui) fn move_cursor(&mut self, model: &mut Model, motion: Motion) {
        let (cursor, count) = (self.cursor(model), self.rows(model).len());
        self.choose_row(model, self.scroll.moved(cursor, motion, count));
    }

    /// The explorer goes to the row's item, or else to the nearest after it, or before it.
    pub(in crate::tui) fn choose_row(&mut self, model: &mut Model, row: usize) {
        let Some((before, after)) = self.rows(model).split_at_checked(row) else {
            return;
        };
        let mut nearest = after.iter().chain(before.iter().rev());
        let item = nearest.find_map(|row| row.new.as_ref()?.item);
        if let (Some(item), Some(explorer)) = (item, &mut model.explorer) {
            select(explorer, item);
        }
        self.chosen = place(model).map(|place| (place, row));
    }

    fn chosen_row(&self, model: &Model) -> Option<usize> {
        let (chosen_at, row) = self.chosen?;
        (Some(chosen_at) == place(model)).then_some(row)
    }
}

fn place(model: &Model) -> Option<Place> {
    let explorer = model.explorer.as_ref()?;
    Some((explorer.moment(), explorer.spot()))
}

/// Only an item that the view lacks is worth a jump, which Backspace would have to undo.
fn select(explorer: &mut Explorer, item: Item) {
    match explorer.view().row_of(item) {
        Some(row) => explorer.select_row(row),
        None => explorer.jump(explorer.spot_of(item)),
    }
}
