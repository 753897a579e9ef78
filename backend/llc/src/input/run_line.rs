//! The llc commands in a lit test. They are only read; no shell ever sees them.

use crate::syntax::text::clean;

/// One call of llc in a `RUN:` line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunLine {
    /// The line of the file on which it starts, from 1.
    pub line: u32,
    /// llc's options, without its input, its output and any that need lit to fill them in.
    pub options: Vec<String>,
    /// Whether the test gives llc something other than the file itself, such as `opt`'s output.
    pub has_other_input: bool,
}

pub(super) fn find(text: &str) -> Vec<RunLine> {
    let mut found: Vec<RunLine> = Vec::new();
    if memchr::memmem::find(text.as_bytes(), b"RUN:").is_none() {
        return found;
    }
    for (line, script) in scripts(text) {
        let words = shlex::split(&with_spaced_pipes(&script)).unwrap_or_default();
        let commands = words.split(|word| word == "|" || word == "&&" || word == ";");
        for call in commands.filter_map(|command| read_call(line, command)) {
            if found.iter().all(|other| other.options != call.options) {
                found.push(call);
            }
        }
    }
    found
}

/// What follows each `RUN:`, with the lines that end in a backslash joined.
fn scripts(text: &str) -> Vec<(u32, String)> {
    let mut scripts: Vec<(u32, String)> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let comment = line.trim_start_matches([';', '#', '/', ' ', '\t', '\u{feff}']);
        let Some(script) = comment.strip_prefix("RUN:") else {
            continue;
        };
        let script = clean(script.as_bytes());
        match scripts.last_mut() {
            Some((_, last)) if last.ends_with('\\') => {
                last.pop();
                last.push_str(&script);
            }
            _ => scripts.push((number, script.into_owned())),
        }
    }
    scripts
}

/// A pipe needs no space around it, but splitting into words goes by spaces alone.
fn with_spaced_pipes(script: &str) -> String {
    let mut spaced = String::new();
    let mut quote = None;
    for character in script.chars() {
        match (quote, character) {
            (None, '|') => {
                spaced.push_str(" | ");
                continue;
            }
            (None, '"' | '\'') => quote = Some(character),
            _ => quote = quote.filter(|quote| *quote != character),
        }
        spaced.push(character);
    }
    spaced
}

fn read_call(line: u32, command: &[String]) -> Option<RunLine> {
    let is_prefix =
        |word: &&String| matches!(word.as_str(), "not" | "--crash" | "env") || word.contains('=');
    let mut words = command.iter().skip_while(is_prefix).peekable();
    let program = words.next()?.trim_start_matches('%').rsplit('/').next()?;
    if program != "llc" && !program.starts_with("llc_") && !program.starts_with("llc-") {
        return None;
    }

    let mut options = Vec::new();
    while let Some(word) = words.next() {
        let redirection = word.trim_start_matches(['1', '2', '&']);
        if matches!(redirection, "<" | ">" | ">>") || matches!(word.as_str(), "-o" | "--o") {
            words.next();
        } else if !redirection.starts_with(['<', '>'])
            && !word.contains('%')
            && word != "-"
            && !word.starts_with("-o=")
        {
            options.push(word.clone());
        }
    }
    Some(RunLine {
        line,
        options,
        has_other_input: !command
            .iter()
            .any(|word| word.trim_start_matches('<') == "%s"),
    })
}
