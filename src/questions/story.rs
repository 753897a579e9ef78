//! The steps that made, changed and removed an item, from its line of IR to its assembly.

use std::collections::VecDeque;

use dagdbg_trace::{
    Certainty, Failure, Item, Link, Name, Relation, Spot, StageName, Step, Timeline, Verdict,
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct Story<'a> {
    pub(crate) timeline: &'a Timeline,
    /// Where the question was asked.
    pub(crate) here: Spot,
    /// In the order of their stages. A stage that did nothing to the item has none.
    pub(crate) chapters: Vec<Chapter<'a>>,
}

/// What one stage did.
pub(crate) struct Chapter<'a> {
    pub(crate) stage: usize,
    pub(crate) steps: Vec<&'a Step>,
    /// What the item was before this stage.
    pub(crate) earlier: Option<Item>,
    pub(crate) outcome: Outcome,
    /// Where the item was split, what stands for its other parts after this stage.
    pub(crate) other_parts: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Became(Item),
    Stayed(Item),
    /// It is gone, and no link says what took its place.
    Ended,
}

impl<'a> Story<'a> {
    pub(crate) fn of(timeline: &'a Timeline, here: Spot) -> Self {
        let forms = timeline.history(here);
        let mut chapters = Vec::new();
        let mut item = None;
        let mut parts = vec![here.item];
        let first = forms.first().map_or(here.stage, |form| form.stage);
        for stage in first..timeline.trace().stages.len() {
            if stage > here.stage {
                parts = successors(timeline, stage, parts);
            }
            let new = forms.iter().find(|form| form.stage == stage);
            let old = item.or((stage == here.stage).then_some(here.item));
            let outcome = match (new, old) {
                (Some(new), _) => Outcome::Became(new.item),
                (None, Some(old)) if timeline.snapshot(stage).contains(old) => Outcome::Stayed(old),
                (None, Some(_)) => Outcome::Ended,
                (None, None) => continue,
            };
            let steps = steps(timeline, stage, old, outcome);
            let is_resumed = forms.iter().any(|form| form.stage > stage);
            let is_news = match outcome {
                Outcome::Became(_) => true,
                Outcome::Stayed(item) => {
                    !steps.is_empty() || timeline.movement(Spot { stage, item }).is_some()
                }
                Outcome::Ended => !is_resumed,
            };
            if is_news {
                let is_other = |part: &Item| stage > here.stage && Some(*part) != outcome.item();
                let other_parts = parts.iter().copied().filter(is_other).collect();
                chapters.push(Chapter {
                    stage,
                    steps,
                    earlier: old,
                    outcome,
                    other_parts,
                });
            }
            item = outcome.item();
        }
        Self {
            timeline,
            here,
            chapters,
        }
    }

    /// The step that chose instructions for it.
    pub(crate) fn selection(&self) -> Option<&'a Step> {
        let steps = &self.chapter(&StageName::ISEL)?.steps;
        let weighed = steps
            .iter()
            .find(|step| !step.candidates.is_empty() || !step.notes.is_empty());
        weighed.or(steps.first()).copied()
    }

    pub(crate) fn chapter(&self, name: &StageName) -> Option<&Chapter<'a>> {
        let stages = &self.timeline.trace().stages;
        self.chapters
            .iter()
            .find(|chapter| stages[chapter.stage].name == *name)
    }

    /// The run's failure, if it is this item's or nobody's.
    pub(crate) fn failure(&self) -> Option<&'a Failure> {
        let failure = self.timeline.trace().failure.as_ref()?;
        let mut forms = self.chapters.iter().filter_map(|it| it.outcome.item());
        let is_ours = failure.item.is_none_or(|blamed| {
            let is_its_line = failure.line.map(Item::IrLine) == Some(self.here.item);
            is_its_line || blamed == self.here.item || forms.any(|form| form == blamed)
        });
        is_ours.then_some(failure)
    }

    /// Its steps with their stages, nearest first: back from where the question was asked, and then onwards.
    pub(crate) fn steps_by_nearness(&self) -> impl Iterator<Item = (usize, &'a Step)> {
        let split = self
            .chapters
            .partition_point(|it| it.stage <= self.here.stage);
        let (past, future) = self.chapters.split_at(split);
        let steps = |chapter: &Chapter<'a>| {
            Vec::from_iter(chapter.steps.iter().map(|step| (chapter.stage, *step)))
        };
        past.iter()
            .flat_map(steps)
            .rev()
            .chain(future.iter().flat_map(steps))
    }
}

impl Outcome {
    pub(crate) fn item(self) -> Option<Item> {
        match self {
            Self::Became(item) | Self::Stayed(item) => Some(item),
            Self::Ended => None,
        }
    }
}

/// The names that a step passed over on the way to its own rule, and then that rule.
pub(crate) fn rules_tried(step: &Step) -> impl Iterator<Item = &Name> {
    let losers = step
        .candidates
        .iter()
        .take_while(|it| it.verdict != Verdict::Chosen);
    losers.map(|candidate| &candidate.name).chain(&step.rule)
}

/// All that takes the place of some items in a stage.
fn successors(timeline: &Timeline, stage: usize, items: Vec<Item>) -> Vec<Item> {
    let snapshot = timeline.snapshot(stage);
    let mut seen = FxHashSet::default();
    let mut waiting = VecDeque::from(items);
    let mut found = Vec::new();
    while let Some(item) = waiting.pop_front() {
        if !seen.insert(item) {
            continue;
        }
        if snapshot.contains(item) {
            found.push(item);
        } else {
            let links = timeline.links_from(Spot { stage, item });
            let replacements = links.filter(|link| link.relation == Relation::Became);
            waiting.extend(replacements.map(|link| link.to));
        }
    }
    found
}

/// The steps of a stage that took `old` to its outcome, in order.
fn steps(timeline: &Timeline, stage: usize, old: Option<Item>, outcome: Outcome) -> Vec<&Step> {
    let all = &timeline.trace().stages[stage].steps;
    let on_the_way = match (old, outcome) {
        (Some(old), Outcome::Became(new)) => {
            let way = links_between(timeline, Spot { stage, item: old }, new);
            Vec::from_iter(way.iter().filter_map(|link| Some(link.step? as usize)))
        }
        _ => Vec::new(),
    };
    let makes_it = |step: &Step| {
        step.makers
            .iter()
            .any(|it| it.item.is_some() && it.item == outcome.item())
    };
    let is_about = |position: usize, step: &Step| {
        on_the_way.contains(&position)
            || makes_it(step)
            || step.subject.is_some() && [old, outcome.item()].contains(&step.subject)
    };
    let about = all
        .iter()
        .enumerate()
        .filter(|(position, step)| is_about(*position, step));
    let mut steps: Vec<_> = about.map(|(_, step)| step).collect();
    steps.dedup_by_key(|step| (step.rule.clone(), step.reason.clone(), step.subject));
    let is_idle = matches!(outcome, Outcome::Stayed(item) if timeline.movement(Spot { stage, item }).is_none());
    if steps.is_empty() && !is_idle {
        let item = outcome.item().or(old);
        steps.extend(item.and_then(|item| timeline.cause(Spot { stage, item })));
    }
    steps
}

/// Whether it is only a guess that `earlier` became what is at `spot`.
pub(crate) fn is_inferred(timeline: &Timeline, earlier: Option<Item>, spot: Spot) -> bool {
    let way = |item| links_between(timeline, Spot { item, ..spot }, spot.item);
    let mut links = earlier.map_or_else(Vec::new, way);
    if links.is_empty() {
        links.extend(timeline.links_to(spot).next());
    }
    links
        .iter()
        .any(|link| link.certainty == Certainty::Inferred)
}

/// The shortest way along a stage's links, from its end.
fn links_between(timeline: &Timeline, from: Spot, to: Item) -> Vec<&Link> {
    let mut reached_by = FxHashMap::default();
    let mut queue = VecDeque::from([from.item]);
    while let Some(item) = queue.pop_front().filter(|item| *item != to) {
        for link in timeline.links_from(Spot { item, ..from }) {
            if link.to != from.item && !reached_by.contains_key(&link.to) {
                reached_by.insert(link.to, link);
                queue.push_back(link.to);
            }
        }
    }
    let way = std::iter::successors(reached_by.get(&to), |link| reached_by.get(&link.from));
    way.copied().collect()
}
