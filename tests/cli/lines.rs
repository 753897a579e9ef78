//! Looking for lines in what a command printed.

#[track_caller]
pub(crate) fn assert_has_lines(text: &str, wanted: &[&str]) {
    let mut lines = text
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    for wanted in wanted {
        assert!(
            lines.any(|line| fits(&line, wanted)),
            "no `{wanted}` in its place in:\n{text}"
        );
    }
}

/// `…` stands for any text.
fn fits(line: &str, wanted: &str) -> bool {
    let Some((start, rest)) = wanted.split_once('…') else {
        return line == wanted;
    };
    line.strip_prefix(start).is_some_and(|line| {
        let mut cuts = (0..=line.len()).filter_map(|cut| line.get(cut..));
        cuts.any(|line| fits(line, rest))
    })
}
