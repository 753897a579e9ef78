//! Standard output and standard error.

mod progress;

use std::io::{self, IsTerminal, Write};

pub(crate) use progress::Progress;

use crate::problem::Problem;
use crate::text::printable;

/// Whether the user has asked for no colour, as <https://no-color.org> describes.
pub(crate) fn wants_no_color() -> bool {
    std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
}

/// Prints text on standard output.
pub(crate) fn print(text: &str) -> Result<(), Problem> {
    print_exactly(printable(text).as_bytes())
}

/// Prints bytes that a program will read.
pub(crate) fn print_exactly(bytes: &[u8]) -> Result<(), Problem> {
    let mut output = io::stdout().lock();
    written(progress::aside(|| {
        output.write_all(bytes).and_then(|()| output.flush())
    }))
}

/// Judges a write to standard output. A reader that has seen enough, like `head`, is no problem.
pub(crate) fn written(result: io::Result<()>) -> Result<(), Problem> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Problem::io("cannot write to standard output", &error))
        }
        _ => Ok(()),
    }
}

/// Prints a problem on standard error.
pub(crate) fn report(problem: &Problem) {
    let renderer = if io::stderr().is_terminal() && !wants_no_color() {
        annotate_snippets::Renderer::styled()
    } else {
        annotate_snippets::Renderer::plain()
    };
    tell(&problem.render(&renderer));
}

/// Prints a remark on standard error.
pub(crate) fn note(text: &str) {
    tell(&format!("note: {}", printable(text)));
}

/// Prints a line on standard error.
pub(crate) fn tell(text: &str) {
    // If standard error is closed, there is nowhere left to say so.
    let _ = progress::aside(|| writeln!(io::stderr(), "{text}"));
}
