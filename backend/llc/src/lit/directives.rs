//! Reads `RUN:`, `DEFINE:` and `REDEFINE:` lines, and makes lit's substitutions in them.

use super::{Unsupported, condition};
use crate::syntax::text::clean;

/// Substitutions can multiply a script's length, so it has a limit.
const MAX_LENGTH: usize = 64 << 10;

/// Each script and each definition costs a pass over the others, so their number has a limit.
const MAX_DIRECTIVES: usize = 2000;

/// Takes the place of `%%` until the substitutions are made.
const ESCAPED_PERCENT: &str = "\u{e000}";

/// Other spellings of the three paths that a plan understands, and of llc.
const SYNONYMS: [(&str, &str); 7] = [
    ("%/s", "%s"),
    ("%/S", "%S"),
    ("%/p", "%S"),
    ("%/t", "%t"),
    ("%llc_dwarf", "llc"),
    ("%llc", "llc"),
    ("%p/", "%S/"),
];

/// LLVM's configuration of lit sets these to the triple that llc compiles for by default.
const HOST_TRIPLES: [&str; 2] = ["%itanium_abi_triple", "%target_triple"];

/// A `RUN:` line with its continuations.
pub(super) struct Script {
    pub(super) line: u32,
    /// After the substitutions, or as far as they got. `%s`, `%S` and `%t` are still in it.
    pub(super) text: String,
    pub(super) obstacle: Option<Unsupported>,
}

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Run,
    Define,
    Redefine,
    End,
}

struct Directive {
    keyword: Keyword,
    line: u32,
    text: String,
}

pub(super) fn scripts(test: &str, host_triple: &str) -> Vec<Script> {
    let triples = HOST_TRIPLES.map(|name| (name, host_triple));
    let mut substitutions: Vec<_> = (SYNONYMS.iter().chain(&triples))
        .map(|&(name, value)| (name.to_owned(), value.to_owned()))
        .collect();
    let mut scripts = Vec::new();
    for directive in directives(test) {
        match directive.keyword {
            Keyword::Run => scripts.push(expand(&directive, &substitutions)),
            _ => define(&directive, &mut substitutions),
        }
    }
    scripts
}

/// A directive that ends in a backslash goes on in the next one of its kind.
fn directives(test: &str) -> Vec<Directive> {
    let mut directives: Vec<Directive> = Vec::new();
    for (text, line) in test.lines().zip(1..) {
        let Some((keyword, text)) = split_keyword(text) else {
            continue;
        };
        if keyword == Keyword::End || directives.len() == MAX_DIRECTIVES {
            break;
        }
        let text = clean(text.as_bytes()).trim().to_owned();
        match directives.last_mut() {
            Some(last) if last.keyword == keyword && last.text.ends_with('\\') => {
                last.text.pop();
                last.text = format!("{} {text}", last.text.trim_end());
            }
            _ => directives.push(Directive {
                keyword,
                line,
                text,
            }),
        }
    }
    directives
}

/// lit takes the first keyword anywhere in a line, whatever stands before it.
fn split_keyword(line: &str) -> Option<(Keyword, &str)> {
    if line.trim_end().ends_with(" END.") {
        return Some((Keyword::End, ""));
    }
    line.match_indices(':').find_map(|(colon, _)| {
        let keyword = match &line[..colon] {
            before if before.ends_with("RUN") => Keyword::Run,
            before if before.ends_with("REDEFINE") => Keyword::Redefine,
            before if before.ends_with("DEFINE") => Keyword::Define,
            _ => return None,
        };
        Some((keyword, &line[colon + 1..]))
    })
}

/// A new name goes first, so that its value can use all that were there before it.
fn define(directive: &Directive, substitutions: &mut Vec<(String, String)>) {
    let Some((name, value)) = directive.text.split_once('=') else {
        return;
    };
    let (name, value) = (name.trim(), value.trim());
    match substitutions.iter_mut().find(|(other, _)| other == name) {
        Some((_, old)) => value.clone_into(old),
        None if name.starts_with("%{") => substitutions.insert(0, (name.into(), value.into())),
        None => {}
    }
}

fn expand(directive: &Directive, substitutions: &[(String, String)]) -> Script {
    let mut text = directive.text.replace("%%", ESCAPED_PERCENT);
    let obstacle = substitute(&mut text, substitutions).err();
    Script {
        line: directive.line,
        text: text.replace(ESCAPED_PERCENT, "%"),
        obstacle,
    }
}

fn substitute(text: &mut String, substitutions: &[(String, String)]) -> Result<(), Unsupported> {
    let too_long = || Unsupported(format!("a script of over {} KB", MAX_LENGTH >> 10));
    if text.len() > MAX_LENGTH {
        return Err(too_long());
    }
    *text = condition::resolve(text)?;
    for (name, value) in substitutions {
        if text.len() + text.matches(name).count() * value.len() > MAX_LENGTH {
            return Err(too_long());
        }
        *text = text.replace(name, value);
    }
    Ok(())
}
