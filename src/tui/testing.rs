//! Going from a CHECK line that has failed to its line of assembly.

use dagdbg_trace::{Item, Spot, State};

use super::model::{Message, Model};
use crate::workspace::file_check::Place;

#[derive(Default)]
pub(super) struct Testing {
    /// Where to go once its function has been compiled.
    wish: Option<Place>,
}

impl Testing {
    /// Goes to the failed CHECK that is shown or, from there, to the next. Says whether there is one.
    pub(super) fn go_to_failed_check(&mut self, model: &mut Model) -> bool {
        let is_there = model.is_at_failed_check();
        let Some(run) = model
            .run
            .as_mut()
            .filter(|it| !it.failed_checks().is_empty())
        else {
            return false;
        };
        run.shown_check = (run.shown_check + usize::from(is_there)) % run.failed_checks().len();
        self.wish = run.failed_checks()[run.shown_check].place.clone();
        match self.wish.as_ref().map(|it| it.function) {
            Some(function) if function == run.function => self.grant_wish(model),
            Some(function) => model.open_function(function),
            None => {
                run.shown_check = (run.shown_check + 1) % run.failed_checks().len();
                model.say("FileCheck points at no line of a function's assembly");
            }
        }
        true
    }

    pub(super) fn forget_wish(&mut self) {
        self.wish = None;
    }

    pub(super) fn grant_wish(&mut self, model: &mut Model) {
        let place = self.wish.take_if(|_| model.shows_whole_trace());
        if let Some(spot) = place.and_then(|it| model.spot_of(&it)) {
            model.explore(|it| it.jump(spot));
            model.send(Message::FocusCode);
        }
    }
}

impl Model {
    /// Whether the cursor is on the line of assembly that the failed CHECK on the screen is about.
    pub(super) fn is_at_failed_check(&self) -> bool {
        let check = (self.run.as_ref()).and_then(|run| run.failed_checks().get(run.shown_check));
        let spot = check.and_then(|it| self.spot_of(it.place.as_ref()?));
        spot.is_some() && spot == self.explorer.as_ref().and_then(|it| it.spot())
    }

    fn spot_of(&self, place: &Place) -> Option<Spot> {
        let run = self
            .run
            .as_ref()
            .filter(|it| it.function == place.function)?;
        let stages = &run
            .timeline()
            .filter(|_| self.shows_whole_trace())?
            .trace()
            .stages;
        let State::Assembly(lines) = &stages.last()?.state else {
            return None;
        };
        Some(Spot {
            stage: stages.len() - 1,
            item: Item::AssemblyLine(place.position_in(lines)? as u32),
        })
    }
}
