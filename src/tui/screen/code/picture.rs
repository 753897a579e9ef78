//! Painting the part of a graph that is inside the pane.

use dagdbg_trace::{EdgeKind, Mark};
use ratatui::layout::Rect;
use ratatui::widgets::Paragraph;

use super::wires::{self, Side};
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::tui::action::Action;
use crate::tui::graph::{Area, Card, Picture, Place, Point, Port, Root, Wire};
use crate::tui::screen::Canvas;

pub(super) struct Painter<'a> {
    pub(super) picture: &'a Picture,
    pub(super) pane: Rect,
    /// The picture's cell at the top left of the pane.
    pub(super) origin: Point,
    /// The row of the item at fault.
    pub(super) fault: Option<usize>,
    pub(super) has_focus: bool,
    pub(super) is_stale: bool,
}

impl Painter<'_> {
    pub(super) fn paint(&self, canvas: &mut Canvas<'_, '_>) {
        self.paint_wires(canvas);
        for card in 0..self.picture.sketch.cards.len() {
            self.paint_card(canvas, card);
        }
        for wire in &self.picture.layout.wires {
            self.paint_ports(canvas, wire);
        }
    }

    /// Where two wires cross, the upright one lies on top. So a junction is always a fork.
    fn paint_wires(&self, canvas: &mut Canvas<'_, '_>) {
        let is_visible = |cell| self.clip(cell, Point::new(1, 1)).is_some();
        let mut cells = Vec::new();
        for wire in &self.picture.layout.wires {
            let role = self.wire_role(wire);
            for (cell, arms) in wires::cells(wire, is_visible) {
                let glyph = if wire.climbs.contains(&cell) {
                    '▲'
                } else {
                    arms.glyph(wire.kind)
                };
                cells.push((!arms.is_level(), cell, Phrase::of(role, glyph)));
            }
        }
        cells.sort_by_key(|&(is_on_top, ..)| is_on_top);
        for (_, cell, glyph) in cells {
            self.write(canvas, cell, glyph);
        }
    }

    /// The values that the cursor's box makes and uses stand out from the others.
    fn wire_role(&self, wire: &Wire) -> Role {
        let parents = wire.parents.iter().map(|port| port.shape);
        let mut ends = parents.chain([wire.child.shape]);
        match wire.kind {
            EdgeKind::Data if ends.any(|card| card == self.picture.cursor.card) => Role::Title,
            EdgeKind::Data => Role::Dim,
            kind => notation::edge_role(kind),
        }
    }

    fn paint_ports(&self, canvas: &mut Canvas<'_, '_>, wire: &Wire) {
        let (parent_side, child_side, child_glyph) = match self.picture.sketch.kind.root() {
            Root::Top => (Side::Bottom, Side::Top, '▼'),
            Root::Bottom => (
                Side::Top,
                Side::Bottom,
                wires::port(wire.kind, Side::Bottom),
            ),
        };
        let mut paint = |port: Port, side, glyph| {
            let area = self.picture.layout.areas[port.shape];
            let y = match side {
                Side::Top => area.corner.y,
                Side::Bottom => area.last().y,
            };
            let cell = Point::new(area.corner.x + port.column, y);
            self.write(canvas, cell, Phrase::of(self.wire_role(wire), glyph));
        };
        paint(
            self.picture.layout.port_of(wire.child),
            child_side,
            child_glyph,
        );
        for &port in &wire.parents {
            paint(port, parent_side, wires::port(wire.kind, parent_side));
        }
    }

    fn paint_card(&self, canvas: &mut Canvas<'_, '_>, index: usize) {
        let card = &self.picture.sketch.cards[index];
        let area = self.picture.layout.areas[index];
        let Some(visible) = self.clip(area.corner, area.size) else {
            return;
        };
        let first_row = card.lines.iter().find_map(|line| line.row);
        canvas.on_click(visible, first_row.map(Action::SelectRow));
        self.paint_border(canvas, card, area, index == self.picture.cursor.card);
        self.paint_labels(canvas, index);

        for (line, content) in card.lines.iter().enumerate() {
            let is_cursor = self.picture.cursor == Place { card: index, line };
            let text = match content.text.clone() {
                text if self.is_at_fault(content.row) => text.recast(Role::Error),
                text if card.mark == Some(Mark::Removed) => text.recast(Role::Removed),
                text => text,
            };
            let start = area.corner + Point::new(1, 1 + line as i32);
            let gutter = match card.mark {
                _ if is_cursor => Phrase::of(Role::Focus, '▌'),
                // In the border, a minus sign is too much like the line around it.
                Some(Mark::Removed) => notation::sign(Mark::Removed),
                _ => Phrase::of(Role::Text, ' '),
            };
            self.write(canvas, start, gutter.then(text));
            if let Some(inside) = self.clip(start, Point::new(area.size.x - 2, 1)) {
                canvas.on_click(inside, content.row.map(Action::SelectRow));
                if is_cursor {
                    canvas.highlight(inside, self.has_focus);
                }
            }
        }
    }

    fn paint_border(&self, canvas: &mut Canvas<'_, '_>, card: &Card, area: Area, has_cursor: bool) {
        let (role, sign) = match card.mark {
            _ if card.lines.iter().any(|line| self.is_at_fault(line.row)) => (Role::Error, '✗'),
            Some(mark) => notation::mark_style(mark),
            None if has_cursor => (Role::Focus, '─'),
            None => (Role::Dim, '─'),
        };
        let (corner, last) = (area.corner, area.last());
        let rule = "─".repeat(area.size.x as usize - 3);
        let bottom = Point::new(corner.x, last.y);
        self.write(canvas, corner, Phrase::of(role, format!("╭{sign}{rule}╮")));
        self.write(canvas, bottom, Phrase::of(role, format!("╰─{rule}╯")));
        for y in corner.y + 1..last.y {
            self.write(canvas, Point::new(corner.x, y), Phrase::of(role, '│'));
            self.write(canvas, Point::new(last.x, y), Phrase::of(role, '│'));
        }
    }

    /// The text after each port and socket in the bottom border.
    fn paint_labels(&self, canvas: &mut Canvas<'_, '_>, index: usize) {
        let (card, layout) = (&self.picture.sketch.cards[index], &self.picture.layout);
        let area = layout.areas[index];
        let sockets = layout.sockets[index].iter().zip(&card.sockets);
        let ports = card.ports.iter().map(|(column, label)| (column, label));
        for (column, label) in sockets.chain(ports) {
            let label = match card.mark {
                Some(Mark::Removed) => label.clone().recast(Role::Removed),
                _ => label.clone(),
            };
            let start = Point::new(area.corner.x + column + 1, area.last().y);
            self.write(canvas, start, label);
        }
    }

    fn is_at_fault(&self, row: Option<usize>) -> bool {
        row.is_some() && row == self.fault
    }

    /// Writes over what is there, as far as the pane reaches.
    fn write(&self, canvas: &mut Canvas<'_, '_>, start: Point, text: Phrase) {
        let Some(visible) = self.clip(start, Point::new(text.width() as i32, 1)) else {
            return;
        };
        let text = if self.is_stale {
            text.recast(Role::Dim)
        } else {
            text
        };
        let cut = u16::try_from(self.origin.x - start.x).unwrap_or(0);
        canvas.erase(visible);
        let text = Paragraph::new(canvas.theme.line(text)).scroll((0, cut));
        canvas.frame.render_widget(text, visible);
    }

    /// Where a part of the picture is on the screen, if any of it is.
    fn clip(&self, corner: Point, size: Point) -> Option<Rect> {
        let span = |start: i32, length: i32, room: u16| {
            let inside = |offset: i32| offset.clamp(0, room.into()) as u16;
            (inside(start), inside(start + length) - inside(start))
        };
        let start = corner - self.origin;
        let (x, width) = span(start.x, size.x, self.pane.width);
        let (y, height) = span(start.y, size.y, self.pane.height);
        let visible = Rect::new(self.pane.x + x, self.pane.y + y, width, height);
        (!visible.is_empty()).then_some(visible)
    }
}
