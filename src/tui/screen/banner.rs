//! The box that tells of a file that can't be read, a function that fails, wrong code, or a CHECK
//! line that does not hold.

use annotate_snippets::Renderer;
use annotate_snippets::renderer::DecorStyle;
use dagdbg_check::{Difference, Miscompile};
use dagdbg_trace::{FunctionTrace, IrLine};
use ratatui::layout::Rect;

use super::Canvas;
use super::canvas::framed_width;
use crate::blocks;
use crate::phrase::{Phrase, Role};
use crate::problem::Problem;
use crate::questions::syntax;
use crate::tui::action::Action;
use crate::tui::model::Model;
use crate::workspace::checks::Fault;
use crate::workspace::file_check::FailedCheck;
use crate::workspace::valuation::Unit;

const MAX_MESSAGE_LINES: usize = 4;

pub(super) struct Banner {
    title: Phrase,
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
            let title = Phrase::of(Role::Error, title);
            return Some(Self { title, lines });
        }
        // A failure stays on the screen while the user looks for its cause, so it is kept short.
        let trace = model.explorer.as_ref()?.timeline().trace();
        let failure = trace.failure.as_ref();
        let Some(failure) = failure.filter(|_| model.fault_here().is_none()) else {
            let wrong_code = Self::of_wrong_code(model, trace, width);
            return wrong_code.or_else(|| Self::of_failed_check(model, width));
        };
        let problem = Problem::of_failure("", trace, failure);
        let (message, help) = problem.summary();
        let mut lines = Phrase::of(Role::Title, message).wrapped(width, 0, MAX_MESSAGE_LINES);
        lines.extend(failure.line.and_then(|line| numbered_line(trace, line)));
        lines.extend(help.map(|help| Phrase::of(Role::Dim, help)));
        Some(Self {
            title: Phrase::of(Role::Error, "Failed"),
            lines,
        })
    }

    fn of_wrong_code(model: &Model, trace: &FunctionTrace, width: usize) -> Option<Self> {
        let fault = model.fault_here().or(model.faults().first())?;
        let mut headline = headline(trace, fault);
        let mut lines = Vec::new();
        if model.fault_here().is_some() {
            lines = details(model, fault, width);
        } else {
            headline.push(Role::Text, "  ");
            headline.append(offer(model, &Action::Check, "goes there"));
        }
        lines.splice(..0, headline.wrapped(width, 2, MAX_MESSAGE_LINES));
        let mut title = Phrase::of(Role::Error, "Wrong code");
        if let Fault::Function(miscompile, _) = fault {
            title.push(Role::Dim, format_args!(" · run on {}", miscompile.runner));
        }
        Some(Self { title, lines })
    }

    fn of_failed_check(model: &Model, width: usize) -> Option<Self> {
        let run = model.run.as_ref()?;
        let (all, position) = (run.failed_checks(), run.shown_check);
        let FailedCheck { mismatch, place } = all.get(position)?;
        let mut headline = Phrase::of(Role::Title, format_args!("{}  ", mismatch.message));
        let effect = match (model.is_at_failed_check(), all.len()) {
            (false, _) => place.as_ref().map(|_| "goes to the assembly"),
            (true, count) => (count > 1).then_some("goes to the next"),
        };
        if let Some(effect) = effect {
            headline.append(offer(model, &Action::GoToFault, effect));
        }
        let mut lines = headline.wrapped(width, 2, MAX_MESSAGE_LINES);
        lines.extend(mismatch.directive.as_ref().map(|(number, text)| {
            Phrase::of(Role::Dim, format_args!("{number} │ ")).with(Role::Text, text)
        }));
        let mut title = Phrase::of(Role::Error, "FileCheck");
        if all.len() > 1 {
            title.push(
                Role::Dim,
                format_args!(" · {} of {}", position + 1, all.len()),
            );
        }
        Some(Self { title, lines })
    }

    pub(super) fn height(&self) -> u16 {
        u16::try_from(self.lines.len() + 2).unwrap_or(u16::MAX)
    }

    pub(super) fn draw(self, canvas: &mut Canvas<'_, '_>, area: Rect) {
        let inner = canvas.boxed(area, self.title, Role::Removed);
        canvas.write_lines(inner, self.lines);
    }
}

/// `SUB, in isel, changes what entry does`.
fn headline(trace: &FunctionTrace, fault: &Fault) -> Phrase {
    let stage = &trace.stages[fault.moment().stage];
    let step = fault.moment().step.and_then(|step| stage.steps.get(step));
    let culprit = match step.and_then(|step| step.rule.as_ref()) {
        Some(rule) => format!("{rule}, in {},", stage.name),
        None => stage.name.to_string(),
    };
    match fault {
        Fault::Block(finding) => {
            let name = blocks::name(trace, &trace.dags[finding.dag.0 as usize]);
            Phrase::of(Role::Title, format_args!("{culprit} changes what "))
                .with(Role::Label, name)
                .with(Role::Title, " does")
        }
        Fault::Function(miscompile, _) => {
            let text = match miscompile.moment {
                Some(_) => format!("{culprit} makes code that differs from its IR"),
                None => "The final code differs from its IR".to_owned(),
            };
            Phrase::of(Role::Title, text)
        }
    }
}

/// What goes wrong, and on what input unless the line of inputs shows just that.
fn details(model: &Model, fault: &Fault, width: usize) -> Vec<Phrase> {
    let (mut results, unit, inputs, advice) = match fault {
        Fault::Block(finding) => {
            let results = results(&finding.difference, ["before", "after"]);
            (
                results,
                Unit::Block(finding.dag),
                &finding.inputs,
                Vec::new(),
            )
        }
        Fault::Function(miscompile, _) => {
            let (results, advice) = (
                against_ir(&miscompile.difference),
                advice(model, miscompile),
            );
            (results, Unit::Function, &miscompile.inputs, advice)
        }
    };
    let explorer = model.explorer.as_ref().filter(|it| it.unit() == Some(unit));
    let shown = explorer.and_then(|it| Some(it.valuation.as_ref()?.inputs(unit)));
    if shown.as_ref() != Some(inputs) && !inputs.to_string().is_empty() {
        results.push(Role::Dim, format_args!("  on {inputs}"));
    }
    let lines = [results].into_iter().chain(advice);
    lines
        .flat_map(|it| it.wrapped(width, 2, MAX_MESSAGE_LINES))
        .collect()
}

/// The lines of the description to look at, and how the culprit was found.
fn advice(model: &Model, miscompile: &Miscompile) -> Vec<Phrase> {
    let mut places = Phrase::default();
    for (name, location) in &miscompile.definitions {
        places.append(match places.width() {
            0 => offer(model, &Action::Edit, "edits "),
            _ => Phrase::of(Role::Dim, ", "),
        });
        places.push(Role::Text, name);
        places.push(Role::Dim, format_args!(" at {location}"));
    }
    let remarks = Phrase::of(Role::Dim, miscompile.remarks.join(" "));
    Vec::from_iter([places, remarks].into_iter().filter(|it| it.width() > 0))
}

/// `C goes there`.
fn offer(model: &Model, action: &Action, effect: &str) -> Phrase {
    let key = model.keymap.mention(action);
    Phrase::of(Role::Key, format_args!("{key} ")).with(Role::Dim, effect)
}

pub(super) fn against_ir(difference: &Difference) -> Phrase {
    results(difference, ["in the IR:", "in the code:"])
}

fn results(difference: &Difference, [right, wrong]: [&str; 2]) -> Phrase {
    Phrase::of(Role::Text, &difference.subject)
        .with(Role::Dim, format_args!("  {right} "))
        .with(Role::Value, &difference.before)
        .with(Role::Dim, format_args!("  {wrong} "))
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
