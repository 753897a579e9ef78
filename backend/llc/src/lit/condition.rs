//! lit's `%if FEATURES %{ … %} %else %{ … %}`.

use std::iter::Peekable;

use super::Unsupported;

/// Both branches and parentheses are read by recursion, so their depth has a limit.
const MAX_DEPTH: usize = 32;

/// Replaces each `%if` with the branch that it takes.
pub(super) fn resolve(script: &str) -> Result<String, Unsupported> {
    let mut rest = script;
    text(&mut rest, 0).ok_or_else(|| Unsupported("an `%if` that cannot be read".to_owned()))
}

/// Reads to the end of the script, or within a branch to its `%}`.
fn text(rest: &mut &str, depth: usize) -> Option<String> {
    let mut resolved = String::new();
    loop {
        let end = rest.find("%}").filter(|_| depth > 0);
        let Some(start) = rest[..end.unwrap_or(rest.len())].find("%if ") else {
            let end = end.or((depth == 0).then_some(rest.len()))?;
            resolved.push_str(&rest[..end]);
            *rest = &rest[end..];
            return Some(resolved);
        };
        resolved.push_str(&rest[..start]);
        *rest = &rest[start + "%if ".len()..];
        resolved.push_str(&conditional(rest, depth)?);
    }
}

fn conditional(rest: &mut &str, depth: usize) -> Option<String> {
    let (condition, branches) = rest.split_at(rest.find("%{")?);
    *rest = branches;
    let if_true = branch(rest, depth)?;
    let if_false = match rest.trim_start().strip_prefix("%else") {
        Some(after) => {
            *rest = after.trim_start();
            branch(rest, depth)?
        }
        None => String::new(),
    };
    Some(if holds(condition)? { if_true } else { if_false })
}

fn branch(rest: &mut &str, depth: usize) -> Option<String> {
    *rest = rest.strip_prefix("%{").filter(|_| depth < MAX_DEPTH)?;
    let body = text(rest, depth + 1)?;
    *rest = rest.strip_prefix("%}")?;
    Some(body)
}

fn holds(condition: &str) -> Option<bool> {
    let spaced = ["(", ")", "!", "&&", "||"]
        .iter()
        .fold(condition.to_owned(), |text, operator| {
            text.replace(operator, &format!(" {operator} "))
        });
    let mut tokens = spaced.split_whitespace().peekable();
    any(&mut tokens, 0).filter(|_| tokens.next().is_none())
}

type Tokens<'a> = Peekable<std::str::SplitWhitespace<'a>>;

fn any(tokens: &mut Tokens<'_>, depth: usize) -> Option<bool> {
    let mut value = all(tokens, depth)?;
    while tokens.next_if_eq(&"||").is_some() {
        value |= all(tokens, depth)?;
    }
    Some(value)
}

fn all(tokens: &mut Tokens<'_>, depth: usize) -> Option<bool> {
    let mut value = operand(tokens, depth)?;
    while tokens.next_if_eq(&"&&").is_some() {
        value &= operand(tokens, depth)?;
    }
    Some(value)
}

fn operand(tokens: &mut Tokens<'_>, depth: usize) -> Option<bool> {
    match tokens.next().filter(|_| depth < MAX_DEPTH)? {
        "!" => Some(!operand(tokens, depth + 1)?),
        "(" => any(tokens, depth + 1).filter(|_| tokens.next() == Some(")")),
        feature => Some(is_available(feature)),
    }
}

/// Whoever opens a test wants its compile, so every target counts as built, with assertions. llc
/// says so itself if one is not. Other programs, such as `ptxas`, count as missing.
fn is_available(feature: &str) -> bool {
    let system = match std::env::consts::OS {
        "macos" => "darwin",
        other => other,
    };
    matches!(feature, "true" | "asserts" | "shell" | "default_triple")
        || feature.ends_with("-registered-target")
        || feature.strip_prefix("system-") == Some(system)
}
