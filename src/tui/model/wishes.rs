//! Going to the place that the command line asks for.

use dagdbg_trace::BlockFilter;

use crate::problem::{Problem, stage_named};
use crate::tui::explorer::Explorer;
use crate::tui::scroll::Scroll;

/// What the command line asked for. Each is taken when it can be granted.
#[derive(Default)]
pub(in crate::tui) struct Wishes {
    pub(in crate::tui) function: Option<String>,
    pub(in crate::tui) stage: Option<String>,
    pub(in crate::tui) block: Option<BlockFilter>,
}

impl Wishes {
    pub(super) fn grant(&mut self, explorer: &mut Explorer) -> Result<(), Problem> {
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
