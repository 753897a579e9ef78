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
enum Text<'a> {
    Ir(&'a Listing),
    Assembly(&'a [AssemblyLine]),
}

/// The lit line is shown whole, up to this many rows.
const MAX_LIT_ROWS: usize = 3;
const MAX_MEASURED_LINES: usize = 200;

/// The width that shows every line of the IR whole, unless that is more than `most`.
pub(super) fn wanted_width(app: &App, most: u16) -> u16 {
    const FRAME: usize = 3;
    let listing = app
        .model
        .explorer
        .as_ref()
        .and_then(|it| it.timeline().trace().ir());
    // A long function is sure to have a long line, and this is asked for each frame.
    if listing.is_none_or(|it| it.lines.len() > MAX_MEASURED_LINES) {
        return most;
    }
    let lines = listing.iter().flat_map(|it| &it.lines).skip(1);
    let mut widths = lines.map(|it| u16::try_from(Text::ir(it).width() + FRAME).unwrap_or(most));
    let widest = widths.try_fold(0, |widest, it| (it < most).then_some(it.max(widest)));
    widest.unwrap_or(most)
}

pub(super) fn draw(canvas: &mut Canvas<'_, '_>, area: Rect, app: &App) {
    let has_focus = app.panes.focus == Pane::Ir;
    let explorer = app.model.explorer.as_ref();
    let text = explorer.and_then(Text::beside);
    let title = if matches!(text, Some(Text::Assembly(_))) {
        "Assembly"
    } else {
        "IR"
    };
    let mut title = Phrase::of(Role::Title, title);
    if explorer.is_some_and(is_lit_line_inferred) {
        title.push(Role::Warning, " (inferred)");
    }
    let inner = canvas.pane(area, title, has_focus);
    let (Some(text), Some(explorer)) = (text, explorer) else {
        return;
    };
    let lit = explorer.ir_line();
    let is_lit = |line| lit.is_some() && text.ir_line(line) == lit;
    let shown = text.shown_lines();
    let first_lit = shown.iter().copied().find(|&line| is_lit(line));
    let width = usize::from(inner.width.saturating_sub(1));
    let rows = |line| {
        let height = if Some(line) == first_lit {
            MAX_LIT_ROWS
        } else {
            1
        };
        text.line(line).wrapped(width, 4, height)
    };

    let extra = first_lit.map_or(0, |line| rows(line).len() - 1);
    let height = usize::from(inner.height).saturating_sub(extra).max(1);
    let window = match first_lit {
        Some(line) => {
            canvas
                .windows
                .ir
                .window(shown.partition_point(|&it| it < line), shown.len(), height)
        }
        None => canvas.windows.ir.unmoved_window(shown.len(), height),
    };
    canvas.scrollbar(inner, &window, shown.len());
    let texts = shown[window]
        .iter()
        .flat_map(|&line| rows(line).into_iter().map(move |it| (line, it)));
    for ((line, part), row) in texts.zip(inner.rows()) {
        canvas.write(row, gutter(is_lit(line)).then(part));
        if is_lit(line) {
            canvas.highlight(row, has_focus);
        }
        canvas.on_click(row, text.ir_line(line).map(Action::SelectIrLine));
    }
}

fn is_lit_line_inferred(explorer: &Explorer) -> bool {
    let item = explorer.row().and_then(Row::item);
    let origin = item.and_then(|item| explorer.view().frame.holding(item).origin(item));
    origin.is_some_and(|origin| origin.certainty == Certainty::Inferred)
}

impl<'a> Text<'a> {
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

    fn ir(line: &str) -> Phrase {
        syntax::ir(&compacted(&syntax::without_location(line)))
    }

    /// The positions of those that are more than notes for a debugger.
    fn shown_lines(self) -> Vec<usize> {
        match self {
            Self::Ir(listing) => (0..listing.lines.len())
                .filter(|&it| !syntax::is_minor_ir(&listing.lines[it]))
                .collect(),
            Self::Assembly(lines) => (0..lines.len())
                .filter(|&it| !syntax::is_minor_assembly(&lines[it].text))
                .collect(),
        }
    }

    fn ir_line(self, line: usize) -> Option<IrLine> {
        match self {
            Self::Ir(_) => Some(IrLine(line as u32)),
            Self::Assembly(lines) => Some(lines[line].origin?.line),
        }
    }

    fn line(self, line: usize) -> Phrase {
        match self {
            Self::Ir(listing) => Self::ir(&listing.lines[line]),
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
