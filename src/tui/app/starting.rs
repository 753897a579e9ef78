//! The first state, and going to the place that the command line asks for.

use std::sync::Arc;
use std::time::Duration;

use dagdbg_trace::BlockFilter;

use super::{App, Comparing, Loading, Pane};
use crate::problem::{Problem, stage_named};
use crate::producer::{Program, TargetChoice};
use crate::tui::Start;
use crate::tui::action::Choice;
use crate::tui::explorer::Explorer;
use crate::tui::scroll::Scroll;

/// What the command line asked for. Each is taken when it can be granted.
#[derive(Default)]
pub(super) struct Wishes {
    pub(super) function: Option<String>,
    pub(super) stage: Option<String>,
    pub(super) block: Option<BlockFilter>,
}

impl App {
    /// Starts on the first load. A fault in a file's text is shown and waited out, if files are
    /// watched. Any other problem is the command line's.
    pub(in crate::tui) fn new(
        start: Start,
        loaded: Result<Arc<dyn Program>, Problem>,
        elapsed: Duration,
    ) -> Result<Self, Problem> {
        match &loaded {
            Ok(program) => {
                program.overview().require_functions()?;
                let function = start.function.as_ref();
                function
                    .map(|name| program.overview().find(name))
                    .transpose()?;
            }
            Err(problem) if start.watches && problem.is_located() => {}
            Err(problem) => return Err(problem.clone()),
        }
        let own_target = start.request.target.clone();
        let mut app = Self {
            own_target: own_target.filter(|target| matches!(target, TargetChoice::File(_))),
            request: start.request,
            run: None,
            explorer: None,
            problem: None,
            notice: None,
            comparing: Comparing::new(start.baseline, start.function.is_some()),
            loading: Loading::new(Wishes {
                function: start.function,
                stage: start.stage,
                block: start.block,
            }),
            elapsed,
            watches: start.watches,
            offers_examples: start.offers_examples,
            keymap: start.keymap,
            breakpoints: Vec::new(),
            search: Default::default(),
            is_search_lit: false,
            awaits_check: false,
            is_evaluating: false,
            focus: Pane::Code,
            is_zoomed: false,
            board: Default::default(),
            popup: None,
            outline: Default::default(),
            source_scroll: Default::default(),
            inspector: Default::default(),
            hotspots: Default::default(),
            effects: Vec::new(),
        };
        app.take_load(loaded, elapsed);
        if app.offers_examples {
            app.open_picker(Choice::Example);
        }
        Ok(app)
    }

    pub(super) fn grant_wishes(&mut self) {
        let Some(explorer) = &mut self.explorer else {
            return;
        };
        if let Err(problem) = self.loading.wishes.grant(explorer) {
            match problem.summary() {
                (message, Some(help)) => self.say(format!("{message}; {help}")),
                (message, None) => self.say(message),
            }
        }
    }
}

impl Wishes {
    fn grant(&mut self, explorer: &mut Explorer) -> Result<(), Problem> {
        let timeline = explorer.timeline().clone();
        let trace = timeline.trace();
        let (stage, block) = (self.stage.take(), self.block.take());
        if let Some(name) = stage.map(|name| stage_named(trace, &name)).transpose()?
            && let Some(stage) = trace.stages.iter().position(|stage| stage.name == name)
        {
            explorer.go_to_stage(stage);
            // The user has not seen the cursor yet, so it has no place on the screen to keep.
            explorer.scroll = Scroll::default();
        }
        if let Some(block) = block {
            if !block.matches_any(trace) {
                let message = format!("`{}` has no block `{block}`", trace.name);
                return Err(Problem::new(message));
            }
            explorer.set_filter(Some(block));
        }
        Ok(())
    }
}
