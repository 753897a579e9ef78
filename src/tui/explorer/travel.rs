//! Going to another stage, step or item.

use dagdbg_trace::{Direction, Item, Moment, Relation, Spot, Step};

use super::{Explorer, Visit};
use crate::questions::view::Row;

impl Explorer {
    pub(in crate::tui) fn go_to_stage(&mut self, stage: usize) {
        if stage < self.stage_count() {
            self.wanted = None;
            self.show(Moment::after(stage));
        }
    }

    pub(in crate::tui) fn go_to_next_stage(&mut self, direction: Direction) {
        if let Some(stage) = self.stages_beyond(direction).next() {
            self.go_to_stage(stage);
        }
    }

    pub(in crate::tui) fn go_to_next_change(&mut self, direction: Direction) {
        let mut stages = self.stages_beyond(direction);
        if let Some(stage) = stages.find(|&stage| self.timeline.has_changed(stage)) {
            self.go_to_stage(stage);
        }
    }

    /// From a whole stage, goes to its first or last step. Says whether there was one to go to.
    pub(in crate::tui) fn go_to_next_step(&mut self, direction: Direction) -> bool {
        let here = self.moment();
        let mut stages = [here.stage]
            .into_iter()
            .chain(self.stages_beyond(direction));
        let next = stages.find_map(|stage| {
            let after = here.step.filter(|_| stage == here.stage);
            let mut steps = self.steps(stage);
            let step = match direction {
                Direction::Forwards => steps.find(|&step| after.is_none_or(|here| step > here)),
                Direction::Backwards => steps.rfind(|&step| after.is_none_or(|here| step < here)),
            };
            step.is_some().then_some(Moment { stage, step })
        });
        if let Some(moment) = next {
            self.show(moment);
            self.select_work_of_step();
        }
        next.is_some()
    }

    /// The positions of the steps of a stage that the block filter lets through.
    pub(in crate::tui) fn steps(&self, stage: usize) -> impl DoubleEndedIterator<Item = usize> {
        let trace = self.timeline.trace();
        let steps = &trace.stages[stage].steps;
        (0..steps.len()).filter(
            move |&position| match (self.filter(), steps[position].dag) {
                (Some(filter), Some(dag)) => filter.matches(trace, dag),
                _ => true,
            },
        )
    }

    /// The step that is shown, unless a whole stage is.
    pub(in crate::tui) fn step(&self) -> Option<&Step> {
        let Moment { stage, step } = self.moment();
        self.timeline.trace().stages[stage].steps.get(step?)
    }

    /// Goes to an item, in a way that [`go_back`](Self::go_back) undoes.
    pub(in crate::tui) fn jump(&mut self, to: Spot) {
        self.trail.push(Visit {
            moment: self.moment(),
            row: self.row().and_then(Row::item),
            item: self.item,
        });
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

    fn stages_beyond(&self, direction: Direction) -> Box<dyn Iterator<Item = usize>> {
        let here = self.moment().stage;
        match direction {
            Direction::Forwards => Box::new(here + 1..self.stage_count()),
            Direction::Backwards => Box::new((0..here).rev()),
        }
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
