//! Going to the rows that a search matches, and to the steps that meet a condition.

use std::ops::Range;
use std::sync::Arc;

use dagdbg_trace::{Direction, Moment, Spot};

use super::Explorer;
use crate::questions::step::{self, TakenStep};
use crate::questions::step_list::StepList;
use crate::questions::view::View;
use crate::tui::search::{Scope, Search};

impl Explorer {
    /// Every step that the block filter lets through, in order.
    pub(in crate::tui) fn step_list(&self) -> Arc<StepList> {
        self.stage_views.step_list(self.filter())
    }

    pub(super) fn steps_in(
        &self,
        stages: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = TakenStep<'_>> {
        step::in_stages(&self.timeline, self.filter(), stages)
    }

    /// The nearest step that way which passes a test. From a whole stage, all its steps lie ahead.
    pub(in crate::tui) fn find_step(
        &self,
        direction: Direction,
        test: impl Fn(TakenStep<'_>) -> bool,
    ) -> Option<Moment> {
        let here = self.moment();
        let is_wanted = |taken: &TakenStep<'_>| {
            let (stage, step) = (taken.moment.stage, taken.moment.step);
            let is_ahead =
                step != here.step && (step > here.step) == (direction == Direction::Forwards);
            (stage != here.stage || here.step.is_none() || is_ahead) && test(*taken)
        };
        let found = match direction {
            Direction::Forwards => self
                .steps_in(here.stage..self.stage_count())
                .find(is_wanted),
            Direction::Backwards => self.steps_in(0..here.stage + 1).rfind(is_wanted),
        };
        found.map(|taken| taken.moment)
    }

    /// A list of steps can outlive its trace, so the step need not exist.
    pub(in crate::tui) fn go_to_step(&mut self, moment: Moment) {
        let stages = moment.stage..self.stage_count().min(moment.stage + 1);
        if self.steps_in(stages).any(|taken| taken.moment == moment) {
            self.show(moment);
            self.select_work_of_step();
        }
    }

    pub(in crate::tui) fn count_matches(&self, search: &Search) -> usize {
        self.matching_rows(&self.view, search).len()
    }

    /// Goes to the next match that way, round the end if need be. Gives its number among the
    /// view's matches, from 1, and how many those are.
    pub(in crate::tui) fn go_to_match(
        &mut self,
        search: &Search,
        direction: Direction,
    ) -> Option<(usize, usize)> {
        let here = self.matching_rows(&self.view, search);
        let ahead = match direction {
            Direction::Forwards => here.iter().position(|&row| row > self.cursor),
            Direction::Backwards => here.iter().rposition(|&row| row < self.cursor),
        };
        let elsewhere = (ahead.is_none() && search.scope == Scope::AllStages)
            .then(|| self.next_stage_with_matches(search, direction))
            .flatten();
        let (view, rows) = match &elsewhere {
            Some((view, rows)) => (view, rows),
            None => (&self.view, &here),
        };
        let last = rows.len().checked_sub(1)?;
        let position = ahead.unwrap_or(match direction {
            Direction::Forwards => 0,
            Direction::Backwards => last,
        });
        self.jump(Spot {
            stage: view.frame.moment().stage,
            item: view.rows[rows[position]].item()?,
        });
        Some((position + 1, rows.len()))
    }

    /// The stage that is shown comes last, for a single step shows only a part of it.
    fn next_stage_with_matches(
        &self,
        search: &Search,
        direction: Direction,
    ) -> Option<(View, Vec<usize>)> {
        let (here, count) = (self.moment().stage, self.stage_count());
        (1..=count).find_map(|distance| {
            let stage = match direction {
                Direction::Forwards => (here + distance) % count,
                Direction::Backwards => (here + count - distance) % count,
            };
            let view = self.stage_views.get(stage, &self.options);
            let rows = self.matching_rows(&view, search);
            (!rows.is_empty()).then_some((view, rows))
        })
    }

    fn matching_rows(&self, view: &View, search: &Search) -> Vec<usize> {
        let texts = view.searched(&self.timeline).iter().enumerate();
        let finds = search.query.matcher(&self.timeline, &view.frame);
        texts
            .filter_map(|(row, text)| finds(text.as_ref()?).then_some(row))
            .collect()
    }
}
