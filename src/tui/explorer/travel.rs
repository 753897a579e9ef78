//! Going to another stage, step or item.

use dagdbg_trace::{Direction, Item, Moment, Relation, Spot, Step};

use super::{Explorer, Lead, Visit};
use crate::questions::view::Row;

impl Explorer {
    pub(in crate::tui) fn go_to_stage(&mut self, stage: usize) {
        if stage < self.stage_count() {
            self.wanted = None;
            self.show(Moment::after(stage));
        }
    }

    /// Goes to the nearest stage that way, and may pass over those that changed nothing.
    pub(in crate::tui) fn go_to_next_stage(&mut self, direction: Direction, must_change: bool) {
        let here = self.moment().stage;
        let is_wanted = |&stage: &usize| !must_change || self.timeline.has_changed(stage);
        let next = match direction {
            Direction::Forwards => (here + 1..self.stage_count()).find(is_wanted),
            Direction::Backwards => (0..here).rfind(is_wanted),
        };
        if let Some(stage) = next {
            self.go_to_stage(stage);
        }
    }

    /// The positions of the steps of a stage that the block filter lets through.
    pub(in crate::tui) fn steps(&self, stage: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.steps_in(stage..stage + 1)
            .filter_map(|taken| taken.moment.step)
    }

    /// The step that is shown, unless a whole stage is.
    pub(in crate::tui) fn step(&self) -> Option<&Step> {
        let Moment { stage, step } = self.moment();
        self.timeline.trace().stages[stage].steps.get(step?)
    }

    /// Goes to an item, in a way that [`go_back`](Self::go_back) undoes.
    pub(in crate::tui) fn jump(&mut self, to: Spot) {
        self.leave_trail();
        self.anchor = Some(to);
        self.wanted = None;
        if to.stage == self.moment().stage && self.place_cursor(to.item) {
            return;
        }
        if let (Some(filter), Item::Node(dag, _)) = (self.filter(), to.item)
            && !filter.matches(self.timeline.trace(), dag)
        {
            self.options.filter = None;
        }
        self.show(Moment::after(to.stage));
    }

    /// The same, for an item or a step.
    pub(in crate::tui) fn follow(&mut self, lead: Lead) {
        match lead {
            Lead::Item(spot) => self.jump(spot),
            Lead::Step(moment) => {
                self.leave_trail();
                self.go_to_step(moment);
            }
        }
    }

    fn leave_trail(&mut self) {
        self.trail.push(Visit {
            moment: self.moment(),
            row: self.row().and_then(Row::item),
            item: self.item,
        });
    }

    pub(in crate::tui) fn go_back(&mut self) {
        let Some(Visit { moment, row, item }) = self.trail.pop() else {
            return;
        };
        if moment != self.moment() {
            self.show(moment);
        }
        for item in [row, item].into_iter().flatten() {
            self.place_cursor(item);
        }
        self.anchor = self.spot();
    }

    /// Goes to where the run failed. Says whether it did fail.
    pub(in crate::tui) fn go_to_fault(&mut self) -> bool {
        let Some(failure) = &self.timeline.trace().failure else {
            return false;
        };
        let (item, line) = (failure.item, failure.line);
        let stage = self.stage_count() - 1;
        if let Some(cycle) = &failure.cycle {
            let step = Some(cycle.start as usize);
            self.options.filter = None;
            self.show(Moment { stage, step });
            self.select_work_of_step();
        } else if let Some(item) = item {
            self.jump(Spot { stage, item });
        } else {
            self.go_to_stage(stage);
            line.into_iter().for_each(|line| self.select_ir_line(line));
        }
        true
    }

    /// Puts the cursor on what the step's subject became, or else on anything that it touched.
    pub(super) fn select_work_of_step(&mut self) {
        let (Some(step), Some(position)) = (self.step(), self.moment().step) else {
            return;
        };
        let subject = step.subject.map(|item| self.spot_of(item));
        let links = subject
            .into_iter()
            .flat_map(|spot| self.timeline.links_from(spot));
        let results = links
            .filter(|link| link.relation == Relation::Became && link.step == Some(position as u32))
            .map(|link| link.to);
        let mut candidates = results.chain(step.subject).chain(step.items());
        let row = candidates.find_map(|item| self.view.row_of(item));
        drop(candidates);
        if let Some(row) = row {
            self.select_row(row);
        }
    }
}
