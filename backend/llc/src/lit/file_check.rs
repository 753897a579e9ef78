//! Runs FileCheck on a compiler's output, and reads which of its directives failed where.

use std::path::Path;
use std::time::Duration;

use crate::driver::{Launch, Scratch, Setting, tool};
use crate::syntax::text::leading_number;
use crate::{Cancel, Error};

/// The options that decide what matches. The others only choose what FileCheck prints.
const MATCHING: [&str; 11] = [
    "allow-deprecated-dag-overlap",
    "allow-empty",
    "allow-unused-prefixes",
    "check-prefix",
    "check-prefixes",
    "comment-prefixes",
    "enable-var-scope",
    "ignore-case",
    "implicit-check-not",
    "match-full-lines",
    "strict-whitespace",
];

const WITH_VALUE: [&str; 8] = [
    "check-prefix",
    "check-prefixes",
    "comment-prefixes",
    "dump-input",
    "dump-input-context",
    "dump-input-filter",
    "implicit-check-not",
    "input-file",
];

/// The notes that say where in the output a directive went wrong, the most exact first.
const PLACES: [&str; 4] = [
    "possible intended match here",
    "found here",
    "match was here",
    "scanning from here",
];

/// A regular expression can take very long.
const TIME_LIMIT: Duration = Duration::from_secs(20);

const CHECKS: &str = "checks";
const OUTPUT: &str = "output";

/// One call of FileCheck.
#[derive(Clone, Debug)]
pub struct FileCheck {
    /// The text with the directives. Each line has the number that it has in the user's file.
    pub(super) directives: String,
    pub(super) options: Vec<Setting>,
}

/// A directive that does not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// In FileCheck's words: `CHECK-NEXT: expected string not found in input`.
    pub message: String,
    /// The directive's line and its text, unless it comes from an option.
    pub directive: Option<(u32, String)>,
    /// The line of the output that FileCheck points at, from 1.
    pub output_line: Option<u32>,
}

pub(super) fn takes_value(name: &str) -> bool {
    WITH_VALUE.contains(&name)
}

/// `-DNAME=VALUE` defines a variable.
pub(super) fn decides_matches(setting: &Setting) -> bool {
    MATCHING.contains(&setting.name()) || setting.name().starts_with('D')
}

impl FileCheck {
    /// The call without options, if `test` has any directive for it.
    pub fn plain(test: &str) -> Option<Self> {
        let is_directive = |(start, _): (usize, &str)| {
            let rest = test[start..].trim_start_matches("CHECK");
            let suffixes = [":", "-LABEL:", "-DAG:", "-NOT:", "-COUNT-"];
            let is_in_word = |it: char| it.is_alphanumeric() || "-_".contains(it);
            !test[..start].ends_with(is_in_word) && suffixes.iter().any(|it| rest.starts_with(it))
        };
        test.match_indices("CHECK").any(is_directive).then(|| Self {
            directives: test.to_owned(),
            options: Vec::new(),
        })
    }

    /// Has `program` check `output`. It passes if there is no mismatch.
    pub fn run(
        &self,
        program: &Path,
        output: &str,
        cancel: &Cancel,
    ) -> Result<Vec<Mismatch>, Error> {
        let scratch = Scratch::new()?;
        for (name, text) in [(CHECKS, self.directives.as_str()), (OUTPUT, output)] {
            let path = scratch.path().join(name);
            std::fs::write(&path, text).map_err(|error| Error::file(&path, error))?;
        }
        let mut launch = Launch::new(program);
        launch
            .arguments([CHECKS, "--input-file", OUTPUT, "--dump-input=never"])
            .arguments(self.options.iter().map(Setting::to_string))
            .confine_to(scratch.path());
        let run = tool::run_within(launch, TIME_LIMIT, cancel)?;
        let mut mismatches = self.mismatches(&run.messages, output);
        if mismatches.is_empty() && !run.status.success() {
            mismatches.push(Mismatch {
                message: run.complaint(),
                directive: None,
                output_line: None,
            });
        }
        Ok(mismatches)
    }

    fn mismatches(&self, messages: &str, output: &str) -> Vec<Mismatch> {
        let remarks = Vec::from_iter(messages.lines().filter_map(Remark::parse));
        let reports = remarks.chunk_by(|_, next| !next.is_error);
        let mismatch = |report: &[Remark<'_>]| {
            let (error, notes) = report.split_first().filter(|it| it.0.is_error)?;
            let text = line(&self.directives, error.line).filter(|_| error.file == CHECKS);
            let place = |words: &&str| {
                let mut notes = notes.iter();
                notes.find(|it| it.file == OUTPUT && it.message.contains(words))
            };
            Some(Mismatch {
                message: error.message.to_owned(),
                directive: text.map(|text| (error.line, text.trim().to_owned())),
                output_line: PLACES.iter().find_map(place).map(|it| it.line_in(output)),
            })
        };
        reports.filter_map(mismatch).collect()
    }
}

/// `checks:3:10: error: CHECK: expected string not found in input`.
struct Remark<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    is_error: bool,
    message: &'a str,
}

impl<'a> Remark<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (file, rest) = text.split_once(':')?;
        let (line, rest) = leading_number(rest)?;
        let (column, rest) = leading_number(rest.strip_prefix(':')?)?;
        let (severity, message) = rest.strip_prefix(": ")?.split_once(": ")?;
        [CHECKS, OUTPUT, "command line"]
            .contains(&file)
            .then_some(Self {
                file,
                line,
                column,
                is_error: severity == "error",
                message,
            })
    }

    /// A search starts where the last match ended, and the line at fault is then the next.
    fn line_in(&self, output: &str) -> u32 {
        let is_past_match = self.message.starts_with("scanning") && self.column > 1;
        self.line + u32::from(is_past_match && line(output, self.line + 1).is_some())
    }
}

fn line(text: &str, number: u32) -> Option<&str> {
    text.lines().nth(number.checked_sub(1)? as usize)
}
