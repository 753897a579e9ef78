//! What mail programs and build servers put before each line of a log.

use std::sync::LazyLock;

use regex::bytes::Regex;

static MARGIN: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d([.,]\d+)?Z?";
    let kinds = [
        // A quotation in a mail.
        ">[ ]?",
        &format!(r"{time}( |$)|\[{time}\]( |$)"),
        // The job and the step, as `gh run view --log` prints them.
        &format!(r"[^\t]+\t[^\t]+\t{time} "),
        // Docker's step and seconds.
        r"#\d+ \d+\.\d+ ",
        // lit's report of a command's output.
        r"# \|( |$)",
    ];
    Regex::new(&format!("(?-u)^({})+", kinds.join("|"))).expect("the pattern is fixed")
});

/// The line as llc printed it, with its own indentation.
pub(super) fn strip(line: &[u8]) -> &[u8] {
    // Nearly all lines of a long log are indented nodes and instructions, and have no margin.
    if line.first().is_none_or(u8::is_ascii_whitespace) {
        return line;
    }
    let end = MARGIN.find(line.trim_ascii_end()).map_or(0, |it| it.end());
    &line[end..]
}
