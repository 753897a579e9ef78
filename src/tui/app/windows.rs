//! Which part of its content each pane has on the screen.

use super::{App, Hotspots};
use crate::tui::graph::Board;
use crate::tui::panes::Outline;
use crate::tui::popup::Popup;
use crate::tui::scroll::Scroll;

/// All that depends on the sizes of the panes, and so is known only once they are drawn. Drawing
/// cannot change the app: it fits these to the screen, and the app then takes them back.
pub(in crate::tui) struct Windows {
    pub(in crate::tui) code: Scroll,
    pub(in crate::tui) inspector: Scroll,
    pub(in crate::tui) frame: Scroll,
    pub(in crate::tui) source: Scroll,
    pub(in crate::tui) ir: Scroll,
    pub(in crate::tui) registers: Scroll,
    pub(in crate::tui) comparison: Scroll,
    pub(in crate::tui) popup: Scroll,
    pub(in crate::tui) board: Board,
    pub(in crate::tui) outline: Outline,
    pub(in crate::tui) hotspots: Hotspots,
}

impl App {
    pub(in crate::tui) fn lend_windows(&mut self) -> Windows {
        let explorer = self.model.explorer.as_ref();
        let popup = self.popup.as_mut().and_then(Popup::scroll);
        Windows {
            code: explorer.map(|it| it.scroll).unwrap_or_default(),
            inspector: self.panes.inspector.scroll,
            frame: self.panes.frame.scroll,
            source: self.panes.source.scroll,
            ir: self.panes.ir,
            registers: self.panes.registers,
            comparison: self.comparing.scroll,
            popup: popup.copied().unwrap_or_default(),
            board: self.panes.board.clone(),
            outline: std::mem::take(&mut self.panes.outline),
            hotspots: Hotspots::default(),
        }
    }

    pub(in crate::tui) fn take_windows(&mut self, windows: Windows) {
        if let Some(explorer) = &mut self.model.explorer {
            explorer.scroll = windows.code;
        }
        if let Some(scroll) = self.popup.as_mut().and_then(Popup::scroll) {
            *scroll = windows.popup;
        }
        self.panes.inspector.scroll = windows.inspector;
        self.panes.frame.scroll = windows.frame;
        self.panes.source.scroll = windows.source;
        self.panes.ir = windows.ir;
        self.panes.registers = windows.registers;
        self.comparing.scroll = windows.comparison;
        self.panes.board = windows.board;
        self.panes.outline = windows.outline;
        self.hotspots = windows.hotspots;
    }
}
