//! The box that tells of a file that can't be read, a function that fails, or wrong code.

use annotate_snippets::Renderer;
use annotate_snippets::renderer::DecorStyle;
use dagdbg_check::Finding;
use dagdbg_trace::{FunctionTrace, IrLine};
use ratatui::layout::{Margin, Rect};

use super::Canvas;
use super::canvas::framed_width;
use crate::blocks;
use crate::phrase::{Phrase, Role};
use crate::problem::Problem;
use crate::questions::syntax;
use crate::tui::action::Action;
use crate::tui::model::Model;

const MAX_MESSAGE_LINES: usize = 4;

pub(super) struct Banner {
    title: &'static str,
    lines: Vec<Phrase>,
}

impl Banner {
    pub(super) fn of(model: &Model, screen: Rect) -> Option<Self> {
        let width = framed_width(screen);
        if let Some(problem) = &model.problem {
            let title = if model.is_stale() {
                "Error · showing the last good run"
            } else {
                "Error"
            };
            let lines = quoted(problem, width);
            return Some(Self { title, lines });
        }
        // A failure stays on the screen while the user looks for its cause, so it is kept short.
        let trace = model.explorer.as_ref()?.timeline().trace();
        let failure = trace.failure.as_ref();
        let Some(failure) = failure.filter(|_| model.finding_here().is_none()) else {
            return Self::of_wrong_code(model, trace, width);
        };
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

    fn of_wrong_code(model: &Model, trace: &FunctionTrace, width: usize) -> Option<Self> {
        let finding = model.finding_here().or_else(|| model.findings().next())?;
        let mut lines = vec![headline(trace, finding)];
        if model.finding_here().is_some() {
            let valuation = model.explorer.as_ref()?.valuation.as_ref();
            let mut results = results(finding);
            if valuation.is_none_or(|it| it.inputs(finding.dag) != finding.inputs) {
                results.push(Role::Dim, format_args!("  on {}", finding.inputs));
            }
            lines.extend(results.wrapped(width, 0, MAX_MESSAGE_LINES));
        } else {
            let key = model.keymap.mention(&Action::Check);
            lines[0].push(Role::Key, format_args!("  {key}"));
            lines[0].push(Role::Dim, " goes there");
        }
        Some(Self {
            title: "Wrong code",
            lines: lines.into_iter().map(|line| line.fitted(width)).collect(),
        })
    }

    pub(super) fn height(&self) -> u16 {
        u16::try_from(self.lines.len() + 2).unwrap_or(u16::MAX)
    }

    pub(super) fn draw(self, canvas: &mut Canvas<'_, '_>, area: Rect) {
        let inner = canvas.boxed(area, Phrase::of(Role::Error, self.title), Role::Removed);
        let rows = inner.inner(Margin::new(1, 0)).rows();
        for (text, row) in self.lines.into_iter().zip(rows) {
            canvas.write(row, text);
        }
    }
}

/// `SUB, in isel, changes what entry does`.
fn headline(trace: &FunctionTrace, finding: &Finding) -> Phrase {
    let stage = &trace.stages[finding.moment.stage];
    let step = finding.moment.step.and_then(|step| stage.steps.get(step));
    let culprit = match step.and_then(|step| step.rule.as_ref()) {
        Some(rule) => format!("{rule}, in {},", stage.name),
        None => stage.name.to_string(),
    };
    let name = blocks::name(trace, &trace.dags[finding.dag.0 as usize]);
    Phrase::of(Role::Title, format_args!("{culprit} changes what "))
        .with(Role::Label, name)
        .with(Role::Title, " does")
}

fn results(finding: &Finding) -> Phrase {
    let difference = &finding.difference;
    Phrase::of(Role::Text, &difference.subject)
        .with(Role::Dim, "  before ")
        .with(Role::Value, &difference.before)
        .with(Role::Dim, "  after ")
        .with(Role::Error, &difference.after)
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
