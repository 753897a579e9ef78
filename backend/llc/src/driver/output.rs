//! One function's part of what llc writes, which is assembly or machine IR.

use crate::Module;
use crate::syntax::text::clean;

const BEGIN: &str = "-- Begin function";
const END: &str = "-- End function";

/// How the labels begin that LLVM numbers through the whole module, on one target or another.
const NUMBERED_LABELS: [&str; 10] = [
    ".L",
    "L",
    "$L",
    "BB",
    "$BB",
    "$CPI",
    "$JTI",
    "$tmp",
    "$func_",
    "__local_depot",
];

/// `module` is the whole input, and `output` is from all of it or from a cut.
pub(super) fn part<'a>(output: &'a str, module: &Module, function: &str) -> Option<&'a str> {
    if Module::is_machine_ir(output) {
        return Module::document(output, function);
    }
    let (label, namesakes) = module.label(function);
    let starts = memchr::memmem::find_iter(output.as_bytes(), BEGIN).filter(|&start| {
        let name = output[start + BEGIN.len()..].lines().next();
        clean(name.unwrap_or_default().as_bytes()).trim() == label.trim()
    });
    let start = starts.take(namesakes + 1).last()?;
    let end = start + output[start..].find(END)? + END.len();
    let line_start = output[..start].rfind('\n').map_or(0, |end| end + 1);
    Some(&output[line_start..end])
}

pub(super) fn is_assembly(part: &str) -> bool {
    part.ends_with(END)
}

/// Whether two parts have the same instructions, blocks and frame notes.
pub(super) fn have_same_code(one: &str, other: &str) -> bool {
    code(one).eq(code(other))
}

/// Other directives depend on what came before in the module, such as the current section.
fn code(part: &str) -> impl Iterator<Item = String> {
    let is_code = |line: &&str| {
        let is_directive = line.starts_with("\t.") && !line.starts_with("\t.cfi_");
        !is_directive && !line.contains(BEGIN) && !line.trim().is_empty()
    };
    part.lines().filter(is_code).map(without_numbering)
}

/// Spaces go too, since a longer label moves the comment after it.
fn without_numbering(line: &str) -> String {
    let is_in_word = |character: char| character.is_alphanumeric() || "_.$".contains(character);
    let mut plain = String::new();
    for word in line.split_inclusive(|character| !is_in_word(character)) {
        let is_label = NUMBERED_LABELS.iter().any(|start| word.starts_with(start));
        let number = word
            .find(|it: char| it.is_ascii_digit())
            .filter(|_| is_label);
        let (stem, rest) = word.split_at(number.unwrap_or(word.len()));
        let rest = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        plain.extend([stem.trim_end(), rest.trim_end()]);
    }
    plain
}
