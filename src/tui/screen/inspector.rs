//! The pane of facts about the item under the cursor.

use dagdbg_trace::Item;
use ratatui::layout::{Margin, Rect};

use super::Canvas;
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::explorer::Explorer;
use crate::tui::facts::{self, Fact, Section};
use crate::tui::panes::Pane;

/// A longer fact is cut.
const MAX_LINES_PER_FACT: usize = 8;
/// From this height, there is room for a blank line between sections.
const ROOMY: u16 = 20;

/// A line of the pane.
struct Line {
    /// The position of the fact that it is part of.
    fact: Option<usize>,
    /// Without one, it has all of its fact's text.
    text: Option<Phrase>,
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let has_focus = app.panes.focus == Pane::Inspector;
    let explorer = app.model.explorer.as_ref();
    let title = explorer.and_then(title).unwrap_or_default();
    let inner = canvas.pane(area, title, has_focus);
    let facts = explorer.map(facts::gather).unwrap_or_default();
    let mut lines = lines(&facts, inner.inner(Margin::new(1, 0)));

    let current = Some(app.panes.inspector.cursor(&facts));
    let cursor = lines.iter().rposition(|line| line.fact == current);
    let scroll = &mut canvas.windows.inspector;
    let window = scroll.window(cursor.unwrap_or(0), lines.len(), inner.height.into());
    canvas.scrollbar(inner, &window, lines.len());
    for (line, row) in lines.drain(window).zip(inner.rows()) {
        let fact = line.fact.map(|position| &facts[position]);
        let text = line.text.or_else(|| fact.map(Fact::text));
        canvas.write(row.inner(Margin::new(1, 0)), text.unwrap_or_default());
        if has_focus && line.fact == current {
            canvas.tint(row, Role::Cursor);
        }
        canvas.on_click(row, fact.and_then(|fact| fact.link).map(Action::Jump));
    }
}

fn title(explorer: &Explorer) -> Option<Phrase> {
    let item = explorer.spot()?.item;
    Some(match item {
        Item::IrLine(_) | Item::AssemblyLine(_) => Phrase::of(Role::Title, "This line"),
        _ => notation::item_name(explorer.view().frame.holding(item), item),
    })
}

fn lines(facts: &[Fact<'_>], area: Rect) -> Vec<Line> {
    let line = |fact, text| Line { fact, text };
    let mut lines = Vec::new();
    // The results need no heading; they stand right under the title.
    let mut section = Section::Results;
    for (position, fact) in facts.iter().enumerate() {
        if fact.section != section {
            section = fact.section;
            if area.height >= ROOMY && !lines.is_empty() {
                lines.push(line(None, None));
            }
            lines.push(line(None, Some(Phrase::of(Role::Heading, section.title()))));
        }
        // What can be followed stays on one line, so that the lists are easy to scan. A history is
        // there to be read as well.
        if fact.link.is_some() && section != Section::History {
            lines.push(line(Some(position), None));
        } else {
            let wrapped = fact
                .text()
                .wrapped(area.width.into(), 2, MAX_LINES_PER_FACT);
            lines.extend(wrapped.into_iter().map(|it| line(Some(position), Some(it))));
        }
    }
    lines
}
