//! Anything that the user is told went wrong, with its place in a file if it has one.

mod advice;

use std::fmt::Display;
use std::io;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use dagdbg_trace::{Failure, FailureKind, FunctionTrace, IrLine, StageName};

use crate::text::{TextFile, is_unprintable, printable};

/// A list of choices in a message stops after this many.
const MAX_CHOICES: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    message: String,
    excerpt: Option<Box<Excerpt>>,
    /// What the compiler itself reported.
    details: Vec<String>,
    help: Option<String>,
    /// Whether it may go away by itself, as a compiler that is being linked becomes whole.
    may_pass: bool,
}

/// The line at fault.
#[derive(Clone, Debug, PartialEq)]
struct Excerpt {
    file: String,
    line: usize,
    text: String,
    /// The characters at fault.
    columns: Range<usize>,
}

/// A stretch of one line. Lines and columns count from 1, columns in characters.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) length: usize,
}

impl Problem {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            excerpt: None,
            details: Vec::new(),
            help: None,
            may_pass: false,
        }
    }

    pub(crate) fn io(action: impl Display, error: &io::Error) -> Self {
        let cause = error.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        Self::new(format!("{action}: {cause}"))
    }

    /// Says that there is no `kind` called `name`, and which there are.
    pub(crate) fn unknown(
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = impl Display>,
    ) -> Self {
        Self::new(format!("there is no {kind} `{name}`")).with_choices(known)
    }

    /// Why a function of `file` did not compile, at its line of IR.
    pub(crate) fn of_failure(file: &str, trace: &FunctionTrace, failure: &Failure) -> Self {
        let (function, stage, message) = (&trace.name, &failure.stage, &failure.message);
        let verdict = verdict(failure.kind);
        let first_line = trace.stage(&StageName::IR).map(|_| IrLine(0));
        let excerpt = failure
            .line
            .or(first_line)
            .and_then(|line| Excerpt::of_line(file, trace, line));
        Self {
            excerpt: excerpt.map(Box::new),
            details: details(failure),
            help: advice::advice(trace, failure),
            ..Self::new(format!("`{function}` {verdict} in {stage}: {message}"))
        }
    }

    pub(crate) fn passing_if(mut self, may_pass: bool) -> Self {
        self.may_pass = may_pass;
        self
    }

    pub(crate) fn may_pass(&self) -> bool {
        self.may_pass
    }

    pub(crate) fn at(mut self, file: &TextFile, position: Position) -> Self {
        let text = file.text.lines().nth(position.line.saturating_sub(1));
        let start = position.column.saturating_sub(1);
        self.excerpt = Some(Box::new(Excerpt {
            file: file.name.clone(),
            line: position.line,
            text: text.unwrap_or_default().to_owned(),
            columns: start..start + position.length,
        }));
        self
    }

    /// Puts it on all of a line, counted from 1.
    pub(crate) fn at_line(self, file: &TextFile, line: usize) -> Self {
        let text = file.text.lines().nth(line.saturating_sub(1));
        let length = text.map_or(1, |text| text.chars().count());
        let column = 1;
        self.at(
            file,
            Position {
                line,
                column,
                length,
            },
        )
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn with_choices(self, choices: impl IntoIterator<Item = impl Display>) -> Self {
        let mut choices: Vec<_> = choices.into_iter().map(|name| name.to_string()).collect();
        if choices.len() > MAX_CHOICES {
            let more = choices.split_off(MAX_CHOICES).len();
            choices.push(format!("and {more} more"));
        }
        match choices.as_slice() {
            [] => self,
            _ => self.with_help(format!("choose from {}", choices.join(", "))),
        }
    }

    /// The message and the help, for where there is room for only a line or two.
    pub(crate) fn summary(&self) -> (&str, Option<&str>) {
        (&self.message, self.help.as_deref())
    }

    /// Whether the fault is in a file's text, so that saving the file can mend it.
    pub(crate) fn is_located(&self) -> bool {
        self.excerpt.is_some()
    }

    /// The file and the line at fault.
    pub(crate) fn place(&self) -> Option<(&str, usize)> {
        let excerpt = self.excerpt.as_ref()?;
        Some((&excerpt.file, excerpt.line))
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let title = Level::ERROR.primary_title(printable(&self.message));
        let help = self.help.as_deref().map(printable);
        let details = printable(&self.details.join("\n")).into_owned();
        let details = (!details.is_empty()).then(|| Level::NOTE.message(details));
        let group = Group::with_title(title)
            .elements(self.excerpt.as_deref().map(Excerpt::snippet))
            .elements(details)
            .elements(help.map(|help| Level::HELP.message(help)));
        renderer.render(&[group])
    }
}

/// The stage that the value of `--stage` means.
pub(crate) fn stage_named(trace: &FunctionTrace, name: &str) -> Result<StageName, Problem> {
    match trace.stages_named(name).as_slice() {
        // Any pass may be among those that a real llc did not get to.
        [] if trace.failure.is_some() && trace.stage(&StageName::ISEL_INPUT).is_some() => {
            Ok(StageName::new(name))
        }
        [] => Err(Problem::unknown("stage", name, trace.stages_named(""))),
        [stage] => Ok(stage.clone()),
        stages => Err(Problem::new(format!("`{name}` starts several stages")).with_choices(stages)),
    }
}

/// What a failure is called.
fn verdict(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::Unsupported => "stopped",
        FailureKind::Target | FailureKind::Crash => "failed",
        FailureKind::Loop => "looped",
        FailureKind::Timeout => "timed out",
        _ => "hit a bug",
    }
}

impl Position {
    /// The position of some bytes of a text.
    pub(crate) fn of(text: &str, bytes: Range<usize>) -> Self {
        let before = &text[..text.floor_char_boundary(bytes.start)];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        Self {
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            length: text.get(bytes).map_or(1, |text| text.chars().count()),
        }
    }
}

impl Excerpt {
    /// A line that llc's own passes made is in no file, so it is quoted from their stage.
    fn of_line(file: &str, trace: &FunctionTrace, line: IrLine) -> Option<Self> {
        let (file, number, text) = match trace.source_line(line) {
            Some((number, text)) => (file.to_owned(), number, text),
            None => {
                let text = trace.ir()?.lines.get(line.0 as usize)?;
                (StageName::ISEL_INPUT.to_string(), line.0 + 1, text.as_str())
            }
        };
        let indent = text.chars().take_while(|c| c.is_whitespace()).count();
        Some(Self {
            file,
            line: number as usize,
            text: text.to_owned(),
            columns: indent..text.chars().count(),
        })
    }

    fn snippet(&self) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
        // One character stands for one, so that the column stays right.
        let shown = |c| {
            if is_unprintable(c) && c != '\t' {
                '\u{fffd}'
            } else {
                c
            }
        };
        let text: String = self.text.chars().map(shown).chain(['\n']).collect();
        let offset = |column| {
            text.char_indices()
                .nth(column)
                .map_or(text.len() - 1, |(at, _)| at)
        };
        let span = offset(self.columns.start)..offset(self.columns.end);
        Snippet::source(text)
            .path(printable(&self.file))
            .line_start(self.line)
            .annotation(AnnotationKind::Primary.span(span))
    }
}

/// What the compiler reported, and its stack unless that is among the rest.
fn details(failure: &Failure) -> Vec<String> {
    let has_frames = failure.details.iter().any(|line| line.starts_with("  in "));
    let frames = failure
        .stack
        .iter()
        .flat_map(|it| &it.frames)
        .filter(|_| !has_frames);
    let lines = frames.filter_map(|frame| {
        let place = frame.location.as_ref().map(|it| format!(" {it}"));
        Some(format!(
            "  in {}{}",
            frame.function.as_ref()?,
            place.unwrap_or_default()
        ))
    });
    failure.details.iter().cloned().chain(lines).collect()
}
