//! All the steps of a function, each with a name, and indexed by what it worked on.
//!
//! A large function has over a hundred thousand steps, which are too many to read at a key press.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::hash::Hash;
use std::sync::Arc;

use dagdbg_trace::{BlockFilter, Item, Moment, Name, Step, Timeline};
use rustc_hash::FxHashMap;
use unicode_width::UnicodeWidthStr;

use super::maker;
use super::step::{self, TakenStep};

/// Enough for most stages, rules and functions. A longer name pushes its own row's next column aside,
/// and not everyone's.
const MAX_COLUMN_WIDTH: usize = 28;

/// How many of the functions that worked in a pass are named beside it.
const MAX_FUNCTIONS: usize = 3;

pub(crate) struct StepList {
    timeline: Arc<Timeline>,
    moments: Vec<Moment>,
    /// `isel  ADDI  t4 add`, in columns.
    names: Vec<Box<str>>,
    /// Of the widest name and the widest [`detail`].
    pub(crate) widths: (usize, usize),
    pub(crate) by_rule: Index<Name>,
    pub(crate) by_opcode: Index<Name>,
    /// By each C++ function that is on a step's stacks.
    pub(crate) by_function: Index<Name>,
    pub(crate) by_item: Index<Item>,
}

/// For each key, the positions in the list of the steps that have it, in order.
pub(crate) struct Index<K>(FxHashMap<K, Vec<usize>>);

impl StepList {
    pub(crate) fn new(timeline: &Arc<Timeline>, filter: Option<&BlockFilter>) -> Self {
        let stages = 0..timeline.trace().stages.len();
        let steps = Vec::from_iter(step::in_stages(timeline, filter, stages));
        let stage_width = column_width(steps.iter().copied().map(stage_name));
        let rule_width = column_width(steps.iter().copied().map(rule_name));
        let name = |&taken: &TakenStep<'_>| {
            let (stage, rule) = (stage_name(taken), rule_name(taken));
            let topic = fmt::from_fn(|f| taken.topic().map_or(Ok(()), |topic| topic.fmt(f)));
            format!("{stage:stage_width$}  {rule:rule_width$}  {topic}").into_boxed_str()
        };
        let names = Vec::from_iter(steps.iter().map(name));
        let name_width = names.iter().map(|name| name.width()).max();
        let detail_width = steps.iter().map(|it| detail(it.step).width()).max();
        Self {
            timeline: timeline.clone(),
            moments: steps.iter().map(|taken| taken.moment).collect(),
            names,
            widths: (name_width.unwrap_or(0), detail_width.unwrap_or(0)),
            by_rule: Index::new(&steps, |taken| taken.step.rule.clone()),
            by_opcode: Index::new(&steps, |taken| taken.opcodes().cloned()),
            by_function: Index::new(&steps, |taken| callers(taken.step).cloned()),
            by_item: Index::new(&steps, |taken| taken.forms().map(|form| form.item)),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.moments.len()
    }

    pub(crate) fn name(&self, position: usize) -> &str {
        &self.names[position]
    }

    pub(crate) fn get(&self, position: usize) -> TakenStep<'_> {
        let moment = self.moments[position];
        let steps = &self.timeline.trace().stages[moment.stage].steps;
        TakenStep {
            timeline: &self.timeline,
            moment,
            step: &steps[moment.step.expect("only steps are listed")],
        }
    }

    /// The step at a moment. For a whole stage, that is its first one or the next after it.
    pub(crate) fn position(&self, moment: Moment) -> Option<usize> {
        let is_earlier = |other: &Moment| (other.stage, other.step) < (moment.stage, moment.step);
        Some(self.moments.partition_point(is_earlier)).filter(|&found| found < self.len())
    }
}

impl<K: Eq + Hash> Index<K> {
    fn new<'a, Keys: IntoIterator<Item = K>>(
        steps: &[TakenStep<'a>],
        keys: impl Fn(TakenStep<'a>) -> Keys,
    ) -> Self {
        let mut index = FxHashMap::<K, Vec<usize>>::default();
        for (position, &taken) in steps.iter().enumerate() {
            for key in keys(taken) {
                let positions = index.entry(key).or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
        }
        Self(index)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get(&self, key: &K) -> &[usize] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }
}

impl Index<Name> {
    /// How many steps have each name.
    pub(crate) fn counts(&self) -> BTreeMap<&Name, usize> {
        let entries = self.0.iter();
        entries.map(|(name, steps)| (name, steps.len())).collect()
    }
}

/// A step's reason. A whole pass is told with the functions that worked in it.
pub(crate) fn detail(step: &Step) -> String {
    let makers = step.makers.iter().filter(|_| maker::is_whole_pass(step));
    let mut names: Vec<&str> = Vec::new();
    for name in makers.filter_map(|it| maker::functions(&it.stack).next()) {
        if names.len() < MAX_FUNCTIONS && !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    match names.as_slice() {
        [] => step.reason.to_string(),
        names => format!("{}: {}", names.join(", "), step.reason),
    }
}

fn callers(step: &Step) -> impl Iterator<Item = &Name> {
    let makers = step.makers.iter();
    makers.flat_map(|it| maker::functions(&it.stack))
}

fn stage_name(taken: TakenStep<'_>) -> &str {
    let stages = &taken.timeline.trace().stages;
    stages[taken.moment.stage].name.as_str()
}

fn rule_name(taken: TakenStep<'_>) -> &str {
    let rule = taken.step.rule.as_deref();
    rule.filter(|_| !maker::is_whole_pass(taken.step))
        .unwrap_or_default()
}

fn column_width<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    let widths = names.map(|name| name.width().min(MAX_COLUMN_WIDTH));
    widths.max().unwrap_or(0)
}
