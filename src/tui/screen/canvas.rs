//! What every region draws with.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Block, BorderType, Clear};

use crate::phrase::{Phrase, Role};
use crate::tui::action::Action;
use crate::tui::app::Windows;
use crate::tui::theme::Theme;

/// The border and the margin on both sides of a popup or a banner.
const FRAME_WIDTH: usize = 4;

pub(super) struct Canvas<'a, 'b> {
    pub(super) frame: &'a mut Frame<'b>,
    pub(super) theme: &'a Theme,
    pub(super) windows: Windows,
}

impl<'a, 'b> Canvas<'a, 'b> {
    pub(super) fn new(frame: &'a mut Frame<'b>, theme: &'a Theme, windows: Windows) -> Self {
        let screen = frame.area();
        frame.buffer_mut().set_style(screen, theme.base());
        Self {
            frame,
            theme,
            windows,
        }
    }

    /// Writes on the first row of an area.
    pub(super) fn write(&mut self, area: Rect, phrase: Phrase) {
        let line = self.theme.line(phrase.fitted(area.width.into()));
        self.frame.render_widget(line, area);
    }

    /// Writes on each row of an area, one column in from its sides.
    pub(super) fn write_lines(&mut self, area: Rect, lines: Vec<Phrase>) {
        for (text, row) in lines.into_iter().zip(area.inner(Margin::new(1, 0)).rows()) {
            self.write(row, text);
        }
    }

    /// Lays a role over what is there.
    pub(super) fn tint(&mut self, area: Rect, role: Role) {
        self.frame
            .buffer_mut()
            .set_style(area, self.theme.style(role));
    }

    /// Lights the row of a pane's cursor.
    pub(super) fn highlight(&mut self, row: Rect, has_focus: bool) {
        self.tint(row, cursor_role(has_focus));
    }

    /// Shows the terminal's cursor in a row that is being typed, if the row reaches that far.
    pub(super) fn caret(&mut self, row: Rect, column: usize) {
        let cell = part(row, column, 1);
        if !cell.is_empty() {
            self.frame.set_cursor_position(cell.as_position());
        }
    }

    pub(super) fn on_click(&mut self, area: Rect, actions: impl IntoIterator<Item = Action>) {
        self.windows
            .hotspots
            .clicks
            .push((area, actions.into_iter().collect()));
    }

    /// Draws a pane's border, and gives the area inside it.
    pub(super) fn pane(&mut self, area: Rect, title: Phrase, has_focus: bool) -> Rect {
        let border = if has_focus { Role::Focus } else { Role::Border };
        self.boxed(area, title, border)
    }

    pub(super) fn boxed(&mut self, area: Rect, title: Phrase, border: Role) -> Rect {
        let block = Block::bordered().border_type(BorderType::Rounded);
        let inner = block.inner(area);
        self.frame
            .render_widget(block.border_style(self.theme.style(border)), area);
        let edge = area.inner(Margin::new(1, 0));
        if title.width() > 0 && !edge.is_empty() {
            let title = title.fitted(edge.width.saturating_sub(2).into());
            let title = Phrase::of(Role::Text, ' ')
                .then(title)
                .with(Role::Text, ' ');
            self.erase(part(line(edge, 0), 0, title.width()));
            self.write(edge, title);
        }
        inner
    }

    /// Draws a box in the middle of the screen, and gives the area inside its margins. A click
    /// can then reach only what is drawn after it.
    pub(super) fn popup(&mut self, screen: Rect, title: &str, width: usize, height: usize) -> Rect {
        let length = |cells: usize| Constraint::Length(u16::try_from(cells).unwrap_or(u16::MAX));
        let area = screen.centered(length(width + FRAME_WIDTH), length(height + 2));
        self.windows.hotspots.clicks.clear();
        // The bottom line has the popup's keys, so it stays bright. The rest loses its backgrounds
        // too, since dim text cannot be read on them.
        let height = screen.height.saturating_sub(1);
        let backdrop = Style::reset().patch(self.theme.base());
        let backdrop = backdrop.patch(self.theme.style(Role::Dim));
        self.frame
            .buffer_mut()
            .set_style(Rect { height, ..screen }, backdrop);
        self.erase(area);
        self.pane(area, Phrase::of(Role::Title, title), true)
            .inner(Margin::new(1, 0))
    }

    /// Marks, on a pane's right border, which part of a list is inside it.
    pub(super) fn scrollbar(&mut self, inner: Rect, window: &Range<usize>, length: usize) {
        if window.len() >= length || inner.is_empty() {
            return;
        }
        let height = usize::from(inner.height);
        let size = (height * window.len() / length).max(1);
        let start = (height - size) * window.start / (length - window.len());
        let border = Rect::new(inner.right(), inner.y, 1, inner.height);
        for offset in start..start + size {
            self.write(line(border, offset), Phrase::of(Role::Text, '┃'));
        }
    }

    pub(super) fn erase(&mut self, area: Rect) {
        self.frame.render_widget(Clear, area);
        self.frame.buffer_mut().set_style(area, self.theme.base());
    }
}

pub(super) fn cursor_role(has_focus: bool) -> Role {
    if has_focus { Role::Cursor } else { Role::Lit }
}

/// The column before a row's text, in which the cursor has its bar.
pub(super) fn gutter(has_cursor: bool) -> Phrase {
    Phrase::of(Role::Focus, if has_cursor { '▌' } else { ' ' })
}

/// How wide the text of a popup or a banner can be.
pub(super) fn framed_width(screen: Rect) -> usize {
    usize::from(screen.width).saturating_sub(FRAME_WIDTH)
}

/// How many rows a popup can hold without covering the top line, or the bottom one with its keys.
pub(super) fn popup_room(screen: Rect) -> usize {
    screen.height.saturating_sub(4).max(2).into()
}

/// One row of an area. It is empty if the area has no such row.
pub(super) fn line(area: Rect, offset: usize) -> Rect {
    area.rows().nth(offset).unwrap_or_default()
}

/// Some columns of an area, as far as it has them.
pub(super) fn part(area: Rect, offset: usize, width: usize) -> Rect {
    let offset = offset.min(area.width.into()) as u16;
    let width = width.min((area.width - offset).into()) as u16;
    Rect::new(area.x + offset, area.y, width, area.height)
}
