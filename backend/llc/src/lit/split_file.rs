//! LLVM's `split-file`, which cuts a text at lines such as `;--- a.ll`.

/// The part of this name. Blank lines stand for all before it, so that its lines keep their numbers.
pub(super) fn part(text: &str, name: &str) -> Option<String> {
    let start = text.lines().position(|line| title(line) == Some(name))? + 1;
    let body = text.lines().skip(start);
    let mut part = "\n".repeat(start);
    for line in body.take_while(|line| title(line).is_none()) {
        part.extend([line, "\n"]);
    }
    Some(part)
}

/// The dashes follow one comment character, or two slashes.
fn title(line: &str) -> Option<&str> {
    let rest = line.strip_prefix("//").or_else(|| line.get(1..))?;
    Some(rest.strip_prefix("--- ")?.trim())
}
