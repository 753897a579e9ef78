//! What a step looked at, made and removed.

use std::fmt;
use std::ops::Range;

use dagdbg_trace::{BlockFilter, Change, Item, Moment, Name, Snapshot, Step, Timeline};

/// A step, and when it was taken.
#[derive(Clone, Copy)]
pub(crate) struct TakenStep<'a> {
    pub(crate) timeline: &'a Timeline,
    pub(crate) moment: Moment,
    pub(crate) step: &'a Step,
}

/// A node or an instruction with its opcode. Selection keeps the id and changes the opcode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Form<'a> {
    pub(crate) item: Item,
    pub(crate) opcode: &'a Name,
}

/// The steps of some stages that a block filter lets through, in order.
pub(crate) fn in_stages<'a>(
    timeline: &'a Timeline,
    filter: Option<&'a BlockFilter>,
    stages: Range<usize>,
) -> impl DoubleEndedIterator<Item = TakenStep<'a>> {
    let trace = timeline.trace();
    let of_stage = move |stage: usize| {
        let steps = trace.stages[stage].steps.iter().enumerate();
        steps.map(move |(position, step)| TakenStep {
            timeline,
            moment: Moment {
                stage,
                step: Some(position),
            },
            step,
        })
    };
    let is_shown = move |taken: &TakenStep<'_>| match (filter, taken.step.dag) {
        (Some(filter), Some(dag)) => filter.matches(trace, dag),
        _ => true,
    };
    stages.flat_map(of_stage).filter(is_shown)
}

impl<'a> Form<'a> {
    /// A line of text has no opcode, and so no form.
    pub(crate) fn of(snapshot: &'a Snapshot, item: Item) -> Option<Self> {
        let opcode = match item {
            Item::Node(dag, id) => &snapshot.node(dag, id)?.opcode,
            Item::Instruction(id) => &snapshot.instruction(id)?.opcode,
            Item::IrLine(_) | Item::AssemblyLine(_) => return None,
        };
        Some(Self { item, opcode })
    }
}

impl<'a> TakenStep<'a> {
    /// What it is known by: what it looked at, or else the last thing that it made.
    pub(crate) fn topic(self) -> Option<Form<'a>> {
        let mut made = self.edits().filter(|[before, _]| before.is_none()).rev();
        self.subject().or_else(|| made.find_map(|[_, after]| after))
    }

    /// The opcodes that it looked at, made or removed. A user that only got another operand
    /// is a bystander.
    pub(crate) fn opcodes(self) -> impl Iterator<Item = &'a Name> {
        let deep = self.edits().filter(|[before, after]| before != after);
        let forms = self.subject().into_iter().chain(deep.flatten().flatten());
        forms.map(|form| form.opcode)
    }

    pub(crate) fn forms(self) -> impl Iterator<Item = Form<'a>> {
        let edited = self.edits().flatten().flatten();
        self.subject().into_iter().chain(edited)
    }

    /// What it looked at, as that was before.
    fn subject(self) -> Option<Form<'a>> {
        let (item, stage) = (self.step.subject?, self.moment.stage);
        let mut before = self.edits().filter_map(|[before, _]| before);
        let after_stage = |stage| Form::of(self.timeline.snapshot(stage), item);
        before
            .find(|form| form.item == item)
            .or_else(|| after_stage(stage.checked_sub(1)?))
            .or_else(|| after_stage(stage))
    }

    /// Each change's item before and after.
    fn edits(self) -> impl DoubleEndedIterator<Item = [Option<Form<'a>>; 2]> {
        let form = |item, opcode| Some(Form { item, opcode });
        let changes = self.step.changes.iter();
        changes.map(move |change| match change {
            Change::Node { before, after } => [before, after].map(|side| {
                let node = side.as_ref()?;
                form(Item::Node(self.step.dag?, node.id), &node.opcode)
            }),
            Change::Instruction { before, after, .. } => [before, after].map(|side| {
                let instruction = side.as_ref()?;
                form(Item::Instruction(instruction.id), &instruction.opcode)
            }),
            _ => [None, None],
        })
    }
}

impl fmt::Display for Form<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.item {
            Item::Node(_, id) => write!(f, "{id} {}", self.opcode),
            _ => self.opcode.fmt(f),
        }
    }
}
