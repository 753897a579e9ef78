//! Collects a stage's steps and links while it runs.

use dagdbg_trace::{
    Certainty, Change, DagId, Decision, IrLine, Item, Link, Location, Name, Origin, Relation,
    Stage, Step,
};

use crate::text::Text;

/// The rule behind a step. Stages make one only when they are being recorded.
pub(crate) struct Why {
    rule: Name,
    reason: Name,
    location: Location,
    decision: Option<Box<Decision>>,
}

impl Why {
    /// A rule that is written where this is called.
    #[track_caller]
    pub(crate) fn new(rule: impl Text, reason: impl Text) -> Self {
        let caller = std::panic::Location::caller();
        let location = Location {
            file: Name::new_static(caller.file()),
            line: caller.line(),
        };
        Self {
            rule: rule.into_name(),
            reason: reason.into_name(),
            location,
            decision: None,
        }
    }

    /// The step stays, so that the place where the run parts from the usual one can be seen.
    pub(crate) fn switched_off(rule: impl Text, location: &Location) -> Self {
        Self::new(rule, "it would apply here, but is switched off").at(location)
    }

    /// The same rule, but written somewhere else, usually in the target's description.
    pub(crate) fn at(self, location: &Location) -> Self {
        Self {
            location: location.clone(),
            ..self
        }
    }

    /// The same, with what the register allocator decided.
    pub(crate) fn deciding(self, decision: Decision) -> Self {
        Self {
            decision: Some(Box::new(decision)),
            ..self
        }
    }

    /// The same, if the description has a line about it.
    pub(crate) fn at_any(self, location: Option<&Location>) -> Self {
        location.into_iter().fold(self, Self::at)
    }
}

#[derive(Default)]
pub(crate) struct Journal {
    steps: Vec<Step>,
    links: Vec<Link>,
    /// Those of the step that is under way.
    changes: Vec<Change>,
}

impl Journal {
    pub(crate) fn change(&mut self, change: Change) {
        self.changes.push(change);
    }

    pub(crate) fn has_open_step(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Adds a link to the step that is under way, unless it has one between the same items.
    pub(crate) fn link(&mut self, from: Item, to: Item, relation: Relation) {
        // Duplicates come from the few results of one node, so they are never far back.
        const LOOK_BACK: usize = 8;
        let step = Some(self.steps.len() as u32);
        let recent = self.links.iter().rev().take(LOOK_BACK);
        let mut of_step = recent.take_while(|link| link.step == step);
        if from != to && !of_step.any(|link| link.to == to && link.from == from) {
            let mut link = Link::new(from, to, relation, Certainty::Recorded);
            link.step = step;
            self.links.push(link);
        }
    }

    /// Adds a link that no step is responsible for.
    pub(crate) fn link_outside_steps(&mut self, from: Item, to: Item) {
        self.links
            .push(Link::new(from, to, Relation::Became, Certainty::Recorded));
    }

    pub(crate) fn end_step(&mut self, why: Why, dag: Option<DagId>, subject: Option<Item>) {
        let mut step = Step::new(Some(why.rule), why.reason);
        step.location = Some(why.location);
        step.decision = why.decision;
        step.dag = dag;
        step.subject = subject;
        // The step gets just the room that it needs, and the journal keeps its own.
        step.changes = Vec::with_capacity(self.changes.len());
        step.changes.append(&mut self.changes);
        self.steps.push(step);
    }

    pub(crate) fn last_step(&mut self) -> Option<&mut Step> {
        self.steps.last_mut()
    }

    /// Swaps its steps and links with those of `stage`. Each block in turn borrows them so, to add
    /// its own without moving the others.
    pub(crate) fn exchange(&mut self, stage: &mut Stage) {
        std::mem::swap(&mut self.steps, &mut stage.steps);
        std::mem::swap(&mut self.links, &mut stage.links);
    }
}

pub(crate) fn origin(line: Option<IrLine>) -> Option<Origin> {
    line.map(|line| Origin {
        line,
        certainty: Certainty::Recorded,
    })
}
