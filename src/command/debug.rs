//! `dagdbg FILE`.

use std::io::{self, IsTerminal};

use dagdbg_trace::BlockFilter;

use super::{Outcome, dump};
use crate::cli::{DebugArgs, DumpArgs, DumpFormat};
use crate::examples::Example;
use crate::problem::Problem;
use crate::producer::{Input, Request};
use crate::tui::{self, Settings, Start};

pub(super) fn run(arguments: DebugArgs) -> Result<Outcome, Problem> {
    let DebugArgs { compile, place, .. } = arguments;
    if !io::stdout().is_terminal() {
        let format = DumpFormat::Text;
        return dump::run(&DumpArgs {
            compile,
            place,
            format,
        });
    }

    let settings = Settings::load()?;
    compile.start_background_workers()?;
    let input = compile.input()?;
    let offers_examples = input.is_none();
    let first_example = || Example::first().map(Input::Example);
    let input = input
        .or_else(first_example)
        .ok_or_else(|| Problem::new("name a FILE"))?;
    let theme = settings.theme(arguments.theme.as_deref())?;
    let start = Start {
        request: Request {
            wants_lines: true,
            ..compile.request(input)?
        },
        function: compile.function,
        stage: place.stage,
        block: place.block.as_deref().map(BlockFilter::new),
        offers_examples,
        watches: !arguments.no_watch,
        keymap: settings.keymap,
        baseline: None,
    };
    tui::run(start, &theme)?;
    Ok(Outcome::Success)
}
