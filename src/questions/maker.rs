//! Which call of a real compiler stands behind an item or a step.

use dagdbg_trace::{Item, Location, Maker, Moment, Name, Spot, Stack, Step, Timeline};

use crate::phrase::{Phrase, Role};

/// Such a step has a call for each instruction that it made, and none of them speaks for another.
pub(crate) fn is_whole_pass(step: &Step) -> bool {
    step.dag.is_none() && step.subject.is_none() && !step.makers.is_empty()
}

/// The call with which a step did its work on an item.
pub(crate) fn in_step(step: &Step, item: Option<Item>) -> Option<&Maker> {
    step.maker(item)
        .filter(|it| !is_whole_pass(step) || it.item == item)
}

/// The call that gave an item the form that it has at `moment`. A line of IR stands for the first
/// thing that was made of it, and a line of assembly for its instruction.
pub(crate) fn of_item(timeline: &Timeline, item: Item, moment: Moment) -> Option<&Maker> {
    if !timeline.has_makers() {
        return None;
    }
    let history = || {
        timeline.history(Spot {
            stage: moment.stage,
            item,
        })
    };
    let of_form = |form: &Spot| timeline.maker(form.item, Moment::after(form.stage));
    let (_, maker) = match item {
        Item::Node(..) | Item::Instruction(_) => timeline.maker(item, moment),
        Item::IrLine(_) => history().iter().find_map(of_form),
        Item::AssemblyLine(_) => {
            let is_instruction = |form: &Spot| matches!(form.item, Item::Instruction(_));
            timeline.maker(history().into_iter().rfind(is_instruction)?.item, moment)
        }
    }?;
    Some(maker)
}

/// The innermost line of source.
pub(crate) fn line(stack: &Stack) -> Option<&Location> {
    stack.frames.iter().find_map(|it| it.location.as_ref())
}

/// Every function that has a name, the innermost first.
pub(crate) fn functions(stack: &Stack) -> impl Iterator<Item = &Name> {
    stack.frames.iter().filter_map(|it| it.function.as_ref())
}

/// The innermost function, with its line if that is known.
pub(crate) fn summary(stack: &Stack) -> Option<Phrase> {
    let depth = stack.frames.iter().position(|it| it.function.is_some())?;
    let frame = &stack.frames[depth];
    let caller = if depth == 0 {
        ""
    } else {
        "a function without a symbol, under "
    };
    let text = Phrase::of(Role::Dim, caller).with(Role::Text, frame.function.as_ref()?);
    Some(match &frame.location {
        Some(location) => text.with(Role::Dim, format_args!(" at {location}")),
        None => text,
    })
}
