//! Finding a function in the C or C++ that its IR was made from.
//!
//! Nothing links the two, so this goes by the look of the lines. A wrong guess costs only a scroll.

use std::io::Read;
use std::path::Path;

use dagdbg_trace::Name;

use crate::files;
use crate::questions::demangle::demangled;

/// More than any source file has, and little of a log.
const MAX_BYTES: u64 = 16 << 20;

/// The line of a file that seems to define a function, from 1.
pub(in crate::tui) fn line_of_definition(path: &Path, function: &Name) -> Option<u32> {
    // To open a named pipe again would wait for ever.
    let file = files::open(Some(path).filter(|it| it.is_file())?).ok()?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
    find(&String::from_utf8_lossy(&bytes), &demangled(function))
}

/// A call or a declaration mostly ends in a semicolon, and a definition is indented least.
fn find(text: &str, signature: &str) -> Option<u32> {
    let qualified = signature.replace("(anonymous namespace)", "");
    let name = qualified.split('(').next()?.rsplit("::").next()?;
    let name = name.split('<').next().filter(|name| !name.is_empty())?;
    let lines = text.lines().zip(1..);
    let mentions = lines.filter(|(line, _)| has_arguments_for(line, name));
    let rank = |line: &str| {
        let code = line.trim_start();
        let is_comment = code.starts_with(['/', '*']);
        (
            is_comment,
            code.trim_end().ends_with(';'),
            line.len() - code.len(),
        )
    };
    let (_, number) = mentions.min_by_key(|(line, _)| rank(line))?;
    Some(number)
}

/// `@name(` is IR, as a log quotes it.
fn has_arguments_for(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(start, _)| {
        let is_joined =
            line[..start].ends_with(|it: char| it.is_alphanumeric() || "_@".contains(it));
        !is_joined && line[start + name.len()..].trim_start().starts_with('(')
    })
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn a_definition_is_told_from_other_mentions() {
        let text = "// sum() adds.
int sum(int);
int checksum(int n) {
  if (sum(n))
    return 1;
}
int
sum (int n) {
}
int Table<T>::size() const { return 0; }
define i32 @other() {";
        assert_eq!(find(text, "sum"), Some(8));
        assert_eq!(find(text, "Table<int>::size() const"), Some(10));
        assert_eq!(find(text, "other"), None);
    }
}
