//! Conditions on steps. They stop a continue, and they narrow the list of steps.

use std::fmt;
use std::sync::Arc;

use dagdbg_trace::{Change, Item, Moment, Name, Spot, Step, Timeline};

use super::explorer::{Explorer, Twin};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Breakpoint {
    Rule(Name),
    /// Any step that looks at, makes or removes something with this opcode.
    Opcode(Name),
    /// Any step that touches one node or instruction, in any of the forms that it takes.
    Node {
        function: Name,
        /// The one that the user chose comes first.
        forms: Vec<Form>,
        origin: Origin,
    },
}

/// Where a node was chosen, so that it can be found again in a new run.
#[derive(Clone)]
pub(super) struct Origin {
    timeline: Arc<Timeline>,
    spot: Spot,
}

/// Breakpoints differ by their forms, not by where those were picked.
impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Origin {}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spot.fmt(f)
    }
}

/// An item with its opcode, so that an id which a new run gives to something else is not taken
/// for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Form {
    item: Item,
    opcode: Name,
}

/// A step, and when it was taken.
#[derive(Clone, Copy)]
pub(super) struct TakenStep<'a> {
    pub(super) timeline: &'a Timeline,
    pub(super) moment: Moment,
    pub(super) step: &'a Step,
}

impl Breakpoint {
    /// On the rule of the step that is shown, or else of the one behind the cursor's item.
    pub(super) fn on_rule(explorer: &Explorer) -> Option<Self> {
        let cause = || explorer.timeline().cause(explorer.spot()?);
        Some(Self::Rule(explorer.step().or_else(cause)?.rule.clone()?))
    }

    pub(super) fn on_opcode(explorer: &Explorer) -> Option<Self> {
        let item = explorer.spot()?.item;
        let opcode = explorer.view().frame.holding(item).name(item)?;
        Some(Self::Opcode(Form::new(item, opcode)?.opcode))
    }

    /// On the cursor's item. For a line of text, that is the code behind it.
    pub(super) fn on_node(explorer: &Explorer) -> Option<Self> {
        let (timeline, here) = (explorer.timeline(), explorer.spot()?);
        let opcode = explorer.view().frame.holding(here.item).name(here.item)?;
        Self::on_spot(timeline, here, Form::new(here.item, opcode))
    }

    fn on_spot(timeline: &Arc<Timeline>, here: Spot, own: Option<Form>) -> Option<Self> {
        let form = |Spot { stage, item }| Form::new(item, timeline.snapshot(stage).name(item)?);
        let history = timeline.history(here);
        let spots = || [here].into_iter().chain(history.iter().copied());
        let mut forms: Vec<_> = own.into_iter().chain(spots().filter_map(form)).collect();
        forms.dedup();
        let origin = Origin {
            timeline: timeline.clone(),
            spot: spots().find(|&spot| form(spot).is_some()).unwrap_or(here),
        };
        (!forms.is_empty()).then(|| Self::Node {
            function: timeline.trace().name.clone(),
            forms,
            origin,
        })
    }

    /// What it is in a new trace, where all may be renumbered, unless its node is gone.
    pub(super) fn carried_to(&self, new: &Arc<Timeline>) -> Option<Self> {
        match self {
            Self::Node {
                function, origin, ..
            } if *function == new.trace().name && !Arc::ptr_eq(new, &origin.timeline) => {
                match Twin::of(&origin.timeline, origin.spot, new) {
                    Twin::Found(spot) => Self::on_spot(new, spot, None),
                    Twin::NotReached => Some(self.clone()),
                    Twin::Gone => None,
                }
            }
            _ => Some(self.clone()),
        }
    }

    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Rule(_) => "rule",
            Self::Opcode(_) => "opcode",
            Self::Node { .. } => "node",
        }
    }

    pub(super) fn stops_at(&self, taken: TakenStep<'_>) -> bool {
        match self {
            Self::Rule(rule) => taken.step.rule.as_ref() == Some(rule),
            Self::Opcode(opcode) => taken.opcodes().any(|other| other == *opcode),
            Self::Node {
                function, forms, ..
            } => {
                *function == taken.timeline.trace().name
                    && taken.forms().any(|form| forms.contains(&form))
            }
        }
    }

    /// Whether an item's row carries its sign.
    pub(super) fn is_on(&self, explorer: &Explorer, item: Item) -> bool {
        let timeline = explorer.timeline();
        let opcode = explorer.view().frame.holding(item).name(item);
        let Some(form) = opcode.and_then(|opcode| Form::new(item, opcode)) else {
            return false;
        };
        match self {
            Self::Rule(rule) => {
                let cause = timeline.cause(explorer.spot_of(item));
                cause.is_some_and(|step| step.rule.as_ref() == Some(rule))
            }
            Self::Opcode(opcode) => form.opcode == *opcode,
            Self::Node {
                function, forms, ..
            } => *function == timeline.trace().name && forms.contains(&form),
        }
    }
}

impl Form {
    /// A line of text has no opcode, and so no form.
    fn new(item: Item, opcode: &str) -> Option<Self> {
        matches!(item, Item::Node(..) | Item::Instruction(_)).then(|| Self {
            item,
            opcode: opcode.into(),
        })
    }
}

impl TakenStep<'_> {
    /// What it is known by: what it looked at, or else the last thing that it made.
    pub(super) fn topic(self) -> Option<Form> {
        let made = self.edits().filter(|[before, _]| before.is_none());
        self.subject()
            .or_else(|| made.filter_map(|[_, after]| after).last())
    }

    /// What it looked at, as that was before.
    fn subject(self) -> Option<Form> {
        let (item, stage) = (self.step.subject?, self.moment.stage);
        let edited = || {
            let mut before = self.edits().filter_map(|[before, _]| before);
            before.find(|form| form.item == item)
        };
        let form = |stage| Form::new(item, self.timeline.snapshot(stage).name(item)?);
        edited()
            .or_else(|| form(stage.checked_sub(1)?))
            .or_else(|| form(stage))
    }

    /// The opcodes that it looked at, made or removed. A user that only got another operand
    /// is a bystander.
    pub(super) fn opcodes(self) -> impl Iterator<Item = Name> {
        let deep = self.edits().filter(|[before, after]| before != after);
        let forms = self.subject().into_iter().chain(deep.flatten().flatten());
        forms.map(|form| form.opcode)
    }

    fn forms(self) -> impl Iterator<Item = Form> {
        let edited = self.edits().flatten().flatten();
        self.subject().into_iter().chain(edited)
    }

    /// Each change's item before and after.
    fn edits(self) -> impl Iterator<Item = [Option<Form>; 2]> {
        let changes = self.step.changes.iter();
        changes.map(move |change| match change {
            Change::Node { before, after } => [before, after].map(|side| {
                let node = side.as_ref()?;
                Form::new(Item::Node(self.step.dag?, node.id), &node.opcode)
            }),
            Change::Instruction { before, after, .. } => [before, after].map(|side| {
                let instruction = side.as_ref()?;
                Form::new(Item::Instruction(instruction.id), &instruction.opcode)
            }),
            _ => [None, None],
        })
    }
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(name) | Self::Opcode(name) => name.fmt(f),
            Self::Node { forms, .. } => forms.iter().take(1).try_for_each(|form| form.fmt(f)),
        }
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.item {
            Item::Node(_, id) => write!(f, "{id} {}", self.opcode),
            _ => self.opcode.fmt(f),
        }
    }
}
