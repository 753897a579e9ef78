//! Finding a function in a module's assembly, and giving its instructions addresses.

use std::fmt::Write;
use std::ops::Range;

/// The numbers, from 0, of the lines from a function's label to its end.
pub(crate) fn function_lines(assembly: &str, function: &str) -> Range<usize> {
    let labels = [
        format!("{function}:"),
        format!("\"{function}\":"),
        format!("_{function}:"),
    ];
    let is_label = |line: &str| labels.iter().any(|label| line.starts_with(label));
    let Some(start) = assembly.lines().position(is_label) else {
        return 0..0;
    };
    let body = assembly.lines().skip(start).take_while(|line| {
        !line.trim_start().starts_with(".size") && !line.contains("-- End function")
    });
    start..start + body.count()
}

/// The mnemonic of a line that is an instruction.
pub(crate) fn mnemonic(line: &str) -> Option<&str> {
    let word = line.strip_prefix([' ', '\t'])?.split_whitespace().next()?;
    word.starts_with(char::is_alphabetic).then_some(word)
}

/// The symbol before the function's instruction of this number, or after the last.
pub(crate) fn label(number: usize) -> String {
    format!("dagdbg.line.{number}")
}

/// The assembly with a [`label`] at each of a function's instructions, and their mnemonics.
pub(crate) fn labelled<'a>(
    assembly: &'a str,
    function: &str,
    prefix: &str,
) -> (String, Vec<&'a str>) {
    let own = function_lines(assembly, function);
    let (mut text, mut mnemonics) = (String::new(), Vec::new());
    for (number, line) in assembly.lines().enumerate() {
        let mnemonic = mnemonic(line).filter(|_| own.contains(&number));
        if mnemonic.is_some() || number == own.end {
            writeln!(text, "{prefix}{}:", label(mnemonics.len()))
                .expect("a string accepts any write");
        }
        mnemonics.extend(mnemonic);
        text.extend([line, "\n"]);
    }
    (text, mnemonics)
}
