//! Which part of its content each pane has on the screen.

use super::{App, Board, Hotspots, Outline, Popup};
use crate::tui::scroll::Scroll;

/// All that depends on the sizes of the panes, and so is known only once they are drawn. Drawing
/// cannot change the app: it fits these to the screen, and the app then takes them back.
pub(in crate::tui) struct Windows {
    pub(in crate::tui) code: Scroll,
    pub(in crate::tui) inspector: Scroll,
    pub(in crate::tui) source: Scroll,
    pub(in crate::tui) comparison: Scroll,
    pub(in crate::tui) popup: Scroll,
    pub(in crate::tui) board: Board,
    pub(in crate::tui) outline: Outline,
    pub(in crate::tui) hotspots: Hotspots,
}

impl App {
    pub(in crate::tui) fn lend_windows(&mut self) -> Windows {
        Windows {
            code: self
                .explorer
                .as_ref()
                .map(|it| it.scroll)
                .unwrap_or_default(),
            inspector: self.inspector.scroll,
            source: self.source_scroll,
            comparison: self.comparing.scroll,
            popup: self.popup_scroll().copied().unwrap_or_default(),
            board: self.board.clone(),
            outline: std::mem::take(&mut self.outline),
            hotspots: Hotspots::default(),
        }
    }

    pub(in crate::tui) fn take_windows(&mut self, windows: Windows) {
        if let Some(explorer) = &mut self.explorer {
            explorer.scroll = windows.code;
        }
        if let Some(scroll) = self.popup_scroll() {
            *scroll = windows.popup;
        }
        self.inspector.scroll = windows.inspector;
        self.source_scroll = windows.source;
        self.comparing.scroll = windows.comparison;
        self.board = windows.board;
        self.outline = windows.outline;
        self.hotspots = windows.hotspots;
    }

    fn popup_scroll(&mut self) -> Option<&mut Scroll> {
        match self.popup.as_mut()? {
            Popup::Help(scroll) | Popup::Why(_, scroll) => Some(scroll),
            Popup::Picker(picker) => Some(&mut picker.scroll),
            Popup::Search(_) | Popup::Inputs(_) => None,
        }
    }
}
