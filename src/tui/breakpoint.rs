//! Conditions on steps. They stop a continue, and they narrow the list of steps.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use dagdbg_trace::{Item, Name, Spot, Timeline};

use super::explorer::{Explorer, Twin};
use crate::questions::step::{Form, TakenStep};
use crate::questions::step_list::StepList;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Breakpoint {
    Rule(Name),
    /// Any step that looks at, makes or removes something with this opcode.
    Opcode(Name),
    /// Any step with this C++ function anywhere on a stack.
    Call(Name),
    /// Any step that touches one node or instruction, in any of the forms that it takes.
    Node {
        function: Name,
        /// Each with its opcode, so that an id which a new run gives to something else is not
        /// taken for it. The one that the user chose comes first.
        forms: Vec<(Item, Name)>,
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

impl Breakpoint {
    /// On the rule of the step that is shown, or else of the one behind the cursor's item.
    pub(super) fn on_rule(explorer: &Explorer) -> Option<Self> {
        let cause = || explorer.timeline().cause(explorer.spot()?);
        Some(Self::Rule(explorer.step().or_else(cause)?.rule.clone()?))
    }

    pub(super) fn on_opcode(explorer: &Explorer) -> Option<Self> {
        let form = form_in_view(explorer, explorer.spot()?.item)?;
        Some(Self::Opcode(form.opcode.clone()))
    }

    /// On the cursor's item. For a line of text, that is the code behind it.
    pub(super) fn on_node(explorer: &Explorer) -> Option<Self> {
        let here = explorer.spot()?;
        Self::on_spot(explorer.timeline(), here, form_in_view(explorer, here.item))
    }

    fn on_spot(timeline: &Arc<Timeline>, here: Spot, own: Option<Form<'_>>) -> Option<Self> {
        let form = |Spot { stage, item }| Form::of(timeline.snapshot(stage), item);
        let history = timeline.history(here);
        let spots = || [here].into_iter().chain(history.iter().copied());
        let forms = own.into_iter().chain(spots().filter_map(form));
        let mut forms: Vec<_> = forms.map(|it| (it.item, it.opcode.clone())).collect();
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
            Self::Call(_) => "call",
            Self::Node { .. } => "node",
        }
    }

    pub(super) fn stops_at(&self, taken: TakenStep<'_>) -> bool {
        match self {
            Self::Rule(rule) => taken.step.rule.as_ref() == Some(rule),
            Self::Opcode(opcode) => taken.opcodes().any(|other| other == opcode),
            Self::Call(name) => taken.step.makers.iter().any(|it| it.stack.has(name)),
            Self::Node {
                function, forms, ..
            } => {
                *function == taken.timeline.trace().name
                    && taken.forms().any(|form| is_among(forms, form))
            }
        }
    }

    /// The positions of the steps that it stops at, in order.
    pub(super) fn stops_in(&self, steps: &StepList) -> Vec<usize> {
        let mut candidates = match self {
            Self::Rule(rule) => return steps.by_rule.get(rule).to_vec(),
            Self::Opcode(opcode) => return steps.by_opcode.get(opcode).to_vec(),
            // The name may lack the class that the index has it with.
            Self::Call(_) => Vec::from_iter(0..steps.len()),
            Self::Node { forms, .. } => {
                let touching = forms.iter().flat_map(|(item, _)| steps.by_item.get(item));
                Vec::from_iter(BTreeSet::from_iter(touching.copied()))
            }
        };
        candidates.retain(|&position| self.stops_at(steps.get(position)));
        candidates
    }

    /// Whether an item's row carries its sign.
    pub(super) fn is_on(&self, explorer: &Explorer, item: Item) -> bool {
        let timeline = explorer.timeline();
        let Some(form) = form_in_view(explorer, item) else {
            return false;
        };
        match self {
            Self::Rule(rule) => {
                let cause = timeline.cause(explorer.spot_of(item));
                cause.is_some_and(|step| step.rule.as_ref() == Some(rule))
            }
            Self::Opcode(opcode) => form.opcode == opcode,
            Self::Call(name) => {
                let maker = timeline.maker(item, explorer.moment());
                maker.is_some_and(|(_, it)| it.stack.has(name))
            }
            Self::Node {
                function, forms, ..
            } => *function == timeline.trace().name && is_among(forms, form),
        }
    }
}

fn form_in_view(explorer: &Explorer, item: Item) -> Option<Form<'_>> {
    Form::of(explorer.view().frame.holding(item), item)
}

fn is_among(forms: &[(Item, Name)], form: Form<'_>) -> bool {
    let mut forms = forms.iter();
    forms.any(|(item, opcode)| *item == form.item && opcode == form.opcode)
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(name) | Self::Opcode(name) | Self::Call(name) => name.fmt(f),
            Self::Node { forms, .. } => match forms.first() {
                Some(&(item, ref opcode)) => Form { item, opcode }.fmt(f),
                None => Ok(()),
            },
        }
    }
}
