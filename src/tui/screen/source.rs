//! The pane beside the code. It shows the IR, with the cursor's line lit. When the code is itself
//! IR, it shows the other end: the assembly, lit where it came from the cursor's line.

use dagdbg_trace::{AssemblyLine, Certainty, IrLine, Listing, State};
use ratatui::layout::Rect;

use super::Canvas;
use super::canvas::gutter;
use crate::phrase::{Phrase, Role};
use crate::questions::syntax;
use crate::questions::view::Row;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::explorer::Explorer;
use crate::tui::panes::Pane;

#[derive(Clone, Copy)]
enum Source<'a> {
    Ir(&'a Listing),
    Assembly(&'a [AssemblyLine]),
}

/// The lit line is shown whole, up to this many rows.
const MAX_LIT_ROWS: usize = 3;

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let has_focus = app.panes.focus == Pane::Source;
    let explorer = app.model.explorer.as_ref();
    let source = explorer.and_then(Source::beside);
    let title = if matches!(source, Some(Source::Assembly(_))) {
        "Assembly"
    } else {
        "IR"
    };
    let mut title = Phrase::of(Role::Title, title);
    if explorer.is_some_and(is_lit_line_inferred) {
        title.push(Role::Warning, " (inferred)");
    }
    let inner = canvas.pane(area, title, has_focus);
    let (Some(source), Some(explorer)) = (source, explorer) else {
        return;
    };
    let lit = explorer.ir_line();
    let is_lit = |line| lit.is_some() && source.ir_line(line) == lit;
    let first_lit = (0..source.len()).find(|&line| is_lit(line));
    let width = usize::from(inner.width.saturating_sub(1));
    let rows = |line| {
        let height = if Some(line) == first_lit {
            MAX_LIT_ROWS
        } else {
            1
        };
        source.text(line).wrapped(width, 4, height)
    };

    let extra = first_lit.map_or(0, |line| rows(line).len() - 1);
    let height = usize::from(inner.height).saturating_sub(extra).max(1);
    let window = match first_lit {
        Some(line) => canvas.windows.source.window(line, source.len(), height),
        None => canvas.windows.source.unmoved_window(source.len(), height),
    };
    canvas.scrollbar(inner, &window, source.len());
    let texts = window.flat_map(|line| rows(line).into_iter().map(move |text| (line, text)));
    for ((line, text), row) in texts.zip(inner.rows()) {
        canvas.write(row, gutter(is_lit(line)).then(text));
        if is_lit(line) {
            canvas.highlight(row, has_focus);
        }
        canvas.on_click(row, source.ir_line(line).map(Action::SelectIrLine));
    }
}

fn is_lit_line_inferred(explorer: &Explorer) -> bool {
    let item = explorer.row().and_then(Row::item);
    let origin = item.and_then(|item| explorer.view().frame.holding(item).origin(item));
    origin.is_some_and(|origin| origin.certainty == Certainty::Inferred)
}

impl<'a> Source<'a> {
    fn beside(explorer: &'a Explorer) -> Option<Self> {
        let trace = explorer.timeline().trace();
        match (
            explorer.view().frame.after().state(),
            &trace.stages.last()?.state,
        ) {
            (State::Ir(_), State::Assembly(lines)) => Some(Self::Assembly(lines)),
            _ => trace.ir().map(Self::Ir),
        }
    }

    fn len(self) -> usize {
        match self {
            Self::Ir(listing) => listing.lines.len(),
            Self::Assembly(lines) => lines.len(),
        }
    }

    fn ir_line(self, line: usize) -> Option<IrLine> {
        match self {
            Self::Ir(_) => Some(IrLine(line as u32)),
            Self::Assembly(lines) => Some(lines[line].origin?.line),
        }
    }

    fn text(self, line: usize) -> Phrase {
        match self {
            Self::Ir(listing) => syntax::ir(&compacted(&listing.lines[line])),
            Self::Assembly(lines) => syntax::assembly(&compacted(&lines[line].text)),
        }
    }
}

/// Aligned columns would take half of this narrow pane.
fn compacted(line: &str) -> String {
    let indent = if line.starts_with(char::is_whitespace) {
        "  "
    } else {
        ""
    };
    let words: Vec<_> = line.split_whitespace().collect();
    format!("{indent}{}", words.join(" "))
}
