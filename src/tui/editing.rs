//! Choosing the line to open in the user's editor.

use dagdbg_trace::{IrLine, Item, Location, Spot};

use super::action::Action;
use super::editor::Destination;
use super::explorer::Explorer;
use super::model::{Effect, Model};
use super::picker::{Entry, Picker};
use super::popup::Popup;
use crate::problem::Problem;
use crate::producer::Source;
use crate::questions::maker;
use crate::workspace::checks::Fault;

/// Wrong code may be the fault of several definitions, and then the user picks one. `line` is the
/// cursor's line of source, which comes before those if the user is looking at it.
pub(super) fn edit(
    model: &mut Model,
    line: Option<Destination>,
    wants_line: bool,
) -> Option<Popup> {
    if let Some(line) = line
        .clone()
        .filter(|_| wants_line && model.problem.is_none())
    {
        open(Ok(line), model);
        return None;
    }
    match blamed_definitions(model) {
        [] => open(destination(model, line), model),
        [(_, only)] => open(described_at(model, only), model),
        several => {
            let edit = |at: &Location| Action::EditDefinition(at.clone());
            let entries = several
                .iter()
                .map(|(name, at)| Entry::new(name, at, edit(at)));
            return Some(Popup::Picker(Picker::new("Edit", entries.collect(), None)));
        }
    }
    None
}

pub(super) fn edit_definition(model: &mut Model, location: &Location) {
    open(described_at(model, location), model);
}

fn open(destination: Result<Destination, Problem>, model: &mut Model) {
    match destination {
        Ok(destination) => model.effects.push(Effect::Edit(destination)),
        Err(problem) => model.say(problem.summary().0),
    }
}

/// The lines of the description that the banner names.
fn blamed_definitions(model: &Model) -> &[(String, Location)] {
    match model.fault_here().filter(|_| model.problem.is_none()) {
        Some(Fault::Function(miscompile, _)) => &miscompile.definitions,
        _ => &[],
    }
}

/// Takes in how the editor ended.
pub(super) fn finish(model: &mut Model, at: &Destination, outcome: Result<(), Problem>) {
    model.notice = match (outcome, &at.source) {
        (Err(problem), _) => Some(problem.summary().0.to_owned()),
        (Ok(()), Source::File(_)) => None,
        (Ok(()), Source::Text(file)) => Some(format!("that was a read-only copy of {}", file.name)),
        (Ok(()), Source::BuiltinDescription(file)) => Some(format!(
            "that was a read-only copy of the built-in {}; \
             `dagdbg target new NAME --from TARGET` makes a target that you can edit",
            file.name
        )),
    };
}

/// An error on the screen comes first, because the rest is stale until it is mended.
fn destination(model: &Model, line: Option<Destination>) -> Result<Destination, Problem> {
    if let Some((file, line)) = model.problem.as_ref().and_then(Problem::place) {
        let input = &model.request.input;
        let own = input.source().filter(|_| input.name() == file);
        return Ok(Destination {
            source: own.unwrap_or_else(|| model.request.description(file)),
            line: line as u32,
        });
    }
    let explorer = model.explorer.as_ref();
    let explorer = explorer.ok_or_else(|| Problem::new("there is nothing to edit yet"))?;
    let step = explorer.step().filter(|it| !maker::is_whole_pass(it));
    let rule = step.and_then(|step| step.location.as_ref());
    let call = explorer.call().filter(|_| !is_on_ir(explorer));
    let code = call.as_ref().and_then(|it| maker::line(&it.stack));
    match rule.or(code).or_else(|| definition(explorer)) {
        Some(location) => described_at(model, location),
        None => ir_destination(model, explorer)
            .or(line)
            .ok_or_else(|| Problem::new("this run does not say where this is written")),
    }
}

fn is_on_ir(explorer: &Explorer) -> bool {
    explorer
        .spot()
        .is_some_and(|it| matches!(it.item, Item::IrLine(_)))
        && explorer.failure().is_none()
}

fn described_at(model: &Model, location: &Location) -> Result<Destination, Problem> {
    if location.file.ends_with(".rs") {
        let message = format!("this rule is written in Rust, in dagdbg's {location}");
        return Err(Problem::new(message));
    }
    Ok(Destination {
        source: model.request.description(&location.file),
        line: location.line,
    })
}

/// The cursor's line of IR, or else the function's first line, if the input is that IR.
fn ir_destination(model: &Model, explorer: &Explorer) -> Option<Destination> {
    let trace = explorer.timeline().trace();
    let source = model
        .request
        .input
        .source()
        .filter(|_| model.run.iter().any(|it| it.program.has_source()))?;
    let own = explorer.ir_line().and_then(|line| trace.source_line(line));
    let (line, _) = own.or_else(|| trace.source_line(IrLine(0)))?;
    Some(Destination { source, line })
}

/// Where the instruction under the cursor is defined.
fn definition(explorer: &Explorer) -> Option<&Location> {
    let (timeline, here) = (explorer.timeline(), explorer.spot()?);
    let opcode = match here.item {
        Item::IrLine(_) => return None,
        Item::AssemblyLine(_) => {
            let is_instruction = |spot: &Spot| matches!(spot.item, Item::Instruction(_));
            let spot = timeline.history(here).into_iter().rfind(is_instruction)?;
            timeline.snapshot(spot.stage).name(spot.item)?
        }
        item => explorer.view().frame.holding(item).name(item)?,
    };
    let mut instructions = timeline.trace().target.instructions.iter();
    let instruction = instructions.find(|info| info.name == opcode)?;
    instruction.location.as_ref()
}
