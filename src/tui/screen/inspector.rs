//! The pane of facts about the item under the cursor.

use dagdbg_trace::Item;
use ratatui::layout::{Margin, Rect};

use super::Canvas;
use crate::tui::action::Action;
use crate::tui::app::{App, Pane};
use crate::tui::explorer::Explorer;
use crate::tui::facts::{self, Fact, Section};
use crate::tui::notation;
use crate::tui::phrase::Phrase;
use crate::tui::theme::Role;

/// A longer fact is cut.
const MAX_LINES_PER_FACT: usize = 8;
/// From this height, there is room for a blank line between sections.
const ROOMY: u16 = 20;

/// A line of the pane, with the position of the fact that it is part of.
type Line = (Phrase, Option<usize>);

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &mut App) {
    let has_focus = app.focus == Pane::Inspector;
    let explorer = app.explorer.as_ref();
    let inner = canvas.pane(
        area,
        explorer.and_then(title).unwrap_or_default(),
        has_focus,
    );
    let facts = explorer.map(facts::gather).unwrap_or_default();
    let links: Vec<_> = facts.iter().map(|fact| fact.link).collect();
    let text_area = inner.inner(Margin::new(1, 0));
    let mut lines = lines(facts, text_area);

    app.fact = app.fact.min(links.len().saturating_sub(1));
    let cursor = lines
        .iter()
        .rposition(|(_, fact)| *fact == Some(app.fact))
        .unwrap_or(0);
    let window = app
        .fact_scroll
        .window(cursor, lines.len(), inner.height.into());
    canvas.scrollbar(inner, &window, lines.len());
    for ((text, fact), row) in lines.drain(window).zip(inner.rows()) {
        canvas.write(row.inner(Margin::new(1, 0)), text);
        if has_focus && fact == Some(app.fact) {
            canvas.tint(row, Role::Cursor);
        }
        canvas.on_click(row, fact.and_then(|fact| links[fact]).map(Action::Jump));
    }
}

fn title(explorer: &Explorer) -> Option<Phrase> {
    let item = explorer.spot()?.item;
    Some(match item {
        Item::IrLine(_) | Item::AssemblyLine(_) => Phrase::of(Role::Title, "This line"),
        _ => notation::item_name(explorer.view().frame.holding(item), item),
    })
}

fn lines(facts: Vec<Fact>, area: Rect) -> Vec<Line> {
    let width = usize::from(area.width);
    let mut lines = Vec::new();
    // The results need no heading; they stand right under the title.
    let mut section = Section::Results;
    for (position, fact) in facts.into_iter().enumerate() {
        if fact.section != section {
            section = fact.section;
            if area.height >= ROOMY && !lines.is_empty() {
                lines.push((Phrase::default(), None));
            }
            lines.push((Phrase::of(Role::Heading, section.title()), None));
        }
        // What can be followed stays on one line, so that the lists are easy to scan.
        let height = if fact.link.is_some() {
            1
        } else {
            MAX_LINES_PER_FACT
        };
        let wrapped = fact.text.wrapped(width, 2, height);
        lines.extend(wrapped.into_iter().map(|text| (text, Some(position))));
    }
    lines
}
