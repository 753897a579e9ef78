//! Choosing the line to open in the user's editor.

use dagdbg_trace::{IrLine, Item, Location, Spot};

use super::{App, Effect};
use crate::problem::Problem;
use crate::producer::Source;
use crate::tui::editor::{Destination, line_of_definition};
use crate::tui::explorer::Explorer;

impl App {
    pub(super) fn edit(&mut self) {
        match self.destination() {
            Ok(destination) => self.effects.push(Effect::Edit(destination)),
            Err(problem) => self.say(problem.summary().0),
        }
    }

    /// Takes in how the editor ended.
    pub(in crate::tui) fn finish_edit(&mut self, at: &Destination, outcome: Result<(), Problem>) {
        self.notice = match (outcome, &at.source) {
            (Err(problem), _) => Some(problem.summary().0.to_owned()),
            (Ok(()), Source::File(_)) => None,
            (Ok(()), Source::Text(file)) => {
                Some(format!("that was a read-only copy of {}", file.name))
            }
            (Ok(()), Source::BuiltinDescription(file)) => Some(format!(
                "that was a read-only copy of the built-in {}; \
                 `dagdbg target new NAME --from TARGET` makes a target that you can edit",
                file.name
            )),
        };
    }

    /// An error on the screen comes first, because the rest is stale until it is mended.
    fn destination(&self) -> Result<Destination, Problem> {
        if let Some((file, line)) = self.problem.as_ref().and_then(Problem::place) {
            let input = &self.request.input;
            let own = input.source().filter(|_| input.name() == file);
            return Ok(Destination {
                source: own.unwrap_or_else(|| self.request.description(file)),
                line: line as u32,
            });
        }
        let explorer = self.explorer.as_ref();
        let explorer = explorer.ok_or_else(|| Problem::new("there is nothing to edit yet"))?;
        let rule = explorer.step().and_then(|step| step.location.as_ref());
        match rule.or_else(|| definition(explorer)) {
            Some(location) => self.described_at(location),
            None => self
                .input_destination(explorer)
                .ok_or_else(|| Problem::new("this run does not say where its IR is written")),
        }
    }

    fn described_at(&self, location: &Location) -> Result<Destination, Problem> {
        if location.file.ends_with(".rs") {
            let message = format!("this rule is written in Rust, in dagdbg's {location}");
            return Err(Problem::new(message));
        }
        Ok(Destination {
            source: self.request.description(&location.file),
            line: location.line,
        })
    }

    /// The cursor's line of IR, or else the function's first line, be that in IR or in C.
    fn input_destination(&self, explorer: &Explorer) -> Option<Destination> {
        let (trace, source) = (explorer.timeline().trace(), self.request.input.source()?);
        let line = match &source {
            _ if self.run.as_ref()?.has_source() => {
                let own = explorer.ir_line().and_then(|line| trace.source_line(line));
                own.or_else(|| trace.source_line(IrLine(0)))?.0
            }
            Source::File(path) => line_of_definition(path, &trace.name)?,
            Source::Text(_) | Source::BuiltinDescription(_) => return None,
        };
        Some(Destination { source, line })
    }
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
