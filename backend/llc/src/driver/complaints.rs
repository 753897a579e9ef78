//! What llc said that may explain why it ended with an error.

use std::process::ExitStatus;

use crate::Error;
use crate::syntax::text::leading_number;

#[derive(Default)]
pub(super) struct Complaints {
    first_lines: Vec<String>,
    /// The first line that says it is an error.
    pub(super) error: Option<String>,
}

impl Complaints {
    pub(super) fn see(&mut self, line: &str) {
        const MAX_LINES: usize = 8;
        if self.first_lines.len() < MAX_LINES && !line.is_empty() {
            self.first_lines.push(line.to_owned());
        }
        if self.error.is_none() && (line.starts_with("error: ") || line.starts_with("LLVM ERROR: "))
        {
            self.error = Some(line.to_owned());
        }
    }

    /// How llc ended, in a line.
    pub(super) fn summary(&self, status: ExitStatus) -> String {
        self.error.clone().unwrap_or_else(|| status.to_string())
    }

    pub(super) fn rejection(&self, status: ExitStatus) -> Error {
        let located = self.first_lines.iter().find_map(|line| located(line));
        let (message, position) = match located {
            Some((message, position)) => (message.to_owned(), Some(position)),
            None if self.first_lines.is_empty() => {
                (format!("llc said nothing and ended with {status}"), None)
            }
            None => (self.first_lines.join("\n"), None),
        };
        Error::Rejected { message, position }
    }
}

/// `llc: input.ll:3:8: error: expected type`, or in machine IR `error: input.mir:3:8: expected`.
fn located(line: &str) -> Option<(&str, (u32, u32))> {
    line.match_indices(':').find_map(|(colon, _)| {
        let (row, rest) = leading_number(&line[colon + 1..])?;
        let (column, rest) = leading_number(rest.strip_prefix(':')?)?;
        let message = rest
            .strip_prefix(": ")
            .filter(|_| line.contains("error: "))?;
        Some((message.trim_start_matches("error: "), (row, column)))
    })
}
