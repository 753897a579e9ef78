//! The box that tells of a file that can't be read, or of a function that can't be compiled.

use annotate_snippets::Renderer;
use annotate_snippets::renderer::DecorStyle;
use dagdbg_trace::{FunctionTrace, IrLine};
use ratatui::layout::{Margin, Rect};

use super::Canvas;
use crate::problem::Problem;
use crate::tui::app::App;
use crate::tui::phrase::Phrase;
use crate::tui::syntax;
use crate::tui::theme::Role;

/// The border and the margin on both sides.
const FRAME_WIDTH: u16 = 4;
const MAX_MESSAGE_LINES: usize = 4;

pub(super) struct Banner {
    title: &'static str,
    lines: Vec<Phrase>,
}

impl Banner {
    pub(super) fn of(app: &App, width: u16) -> Option<Self> {
        let width = usize::from(width.saturating_sub(FRAME_WIDTH));
        if let Some(problem) = &app.problem {
            let title = if app.is_stale() {
                "Error · showing the last good run"
            } else {
                "Error"
            };
            let lines = quoted(problem, width);
            return Some(Self { title, lines });
        }
        // A failure stays on the screen while the user looks for its cause, so it is kept short.
        let trace = app.explorer.as_ref()?.timeline().trace();
        let failure = trace.failure.as_ref()?;
        let problem = Problem::of_failure("", trace, failure);
        let (message, help) = problem.summary();
        let mut lines = Phrase::of(Role::Title, message).wrapped(width, 0, MAX_MESSAGE_LINES);
        lines.extend(failure.line.and_then(|line| numbered_line(trace, line)));
        lines.extend(help.map(|help| Phrase::of(Role::Dim, help)));
        Some(Self {
            title: "Failed",
            lines,
        })
    }

    pub(super) fn height(&self) -> u16 {
        u16::try_from(self.lines.len() + 2).unwrap_or(u16::MAX)
    }

    pub(super) fn draw(self, canvas: &mut Canvas<'_, '_>, area: Rect) {
        let inner = canvas.boxed(area, Phrase::of(Role::Error, self.title), Role::Removed);
        for (text, row) in self
            .lines
            .into_iter()
            .zip(inner.inner(Margin::new(1, 0)).rows())
        {
            canvas.write(row, text);
        }
    }
}

fn numbered_line(trace: &FunctionTrace, line: IrLine) -> Option<Phrase> {
    let (number, text) = trace.source_line(line)?;
    Some(Phrase::of(Role::Dim, format_args!("{number} │ ")).then(syntax::ir(text.trim())))
}

/// The report that the command line would print, in the theme's colours.
fn quoted(problem: &Problem, width: usize) -> Vec<Phrase> {
    let renderer = Renderer::plain()
        .decor_style(DecorStyle::Ascii)
        .term_width(width);
    let report = problem.render(&renderer);
    let mut lines = Vec::new();
    for line in report.lines() {
        let text = match (line.strip_prefix("error: "), line.split_once(" |")) {
            (Some(message), _) => Phrase::of(Role::Title, message),
            (_, Some((number, ""))) if number.trim().is_empty() => continue,
            (_, Some((number, rest))) => {
                let role = if number.trim().is_empty() {
                    Role::Error
                } else {
                    Role::Text
                };
                Phrase::of(Role::Dim, format_args!("{number} │")).with(role, rest)
            }
            _ => Phrase::of(Role::Dim, line),
        };
        lines.extend(text.wrapped(width, 0, MAX_MESSAGE_LINES));
    }
    lines
}
