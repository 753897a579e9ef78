//! The frame pane's cursor, and where a slot leads.

use dagdbg_trace::Spot;

use crate::questions::frame::Frame;
use crate::tui::explorer::Explorer;
use crate::tui::scroll::{Motion, Scroll};

#[derive(Default)]
pub(in crate::tui) struct FramePane {
    /// A position in the slots. There may be fewer of them since it was set.
    cursor: usize,
    pub(in crate::tui) scroll: Scroll,
}

impl FramePane {
    pub(in crate::tui) fn frame(explorer: &Explorer) -> Option<Frame<'_>> {
        let machine = explorer.machine()?;
        Some(Frame::new(
            explorer.analysis(),
            machine.stage,
            machine.code,
            machine.flow,
        ))
    }

    /// The first instruction that stores to the slot at a position.
    pub(in crate::tui) fn link(
        explorer: &Explorer,
        frame: &Frame<'_>,
        position: usize,
    ) -> Option<Spot> {
        let access = frame.first_access(frame.slots.get(position)?)?;
        Some(explorer.spot_of_instruction(explorer.machine()?.flow.instruction(access).id))
    }

    pub(in crate::tui) fn cursor(&self, frame: &Frame<'_>) -> usize {
        self.cursor.min(frame.slots.len().saturating_sub(1))
    }

    pub(super) fn move_cursor(&mut self, explorer: &Explorer, motion: Motion) {
        if let Some(frame) = Self::frame(explorer) {
            self.cursor = self
                .scroll
                .moved(self.cursor(&frame), motion, frame.slots.len());
        }
    }

    pub(super) fn link_under_cursor(&self, explorer: &Explorer) -> Option<Spot> {
        let frame = Self::frame(explorer)?;
        Self::link(explorer, &frame, self.cursor(&frame))
    }
}
