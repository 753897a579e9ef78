//! Splits a script into pipelines, commands and words, as lit's own shell does.

use std::iter::Peekable;
use std::str::Chars;

use super::Unsupported;

/// Commands that are joined by `|`.
pub(super) type Pipeline = Vec<Command>;

#[derive(Default)]
pub(super) struct Command {
    pub(super) words: Vec<String>,
    pub(super) stdin: Option<String>,
    pub(super) stdout: Option<Redirection>,
    /// Whether its standard error goes where its output does.
    pub(super) merges_errors: bool,
}

pub(super) struct Redirection {
    pub(super) path: String,
    pub(super) appends: bool,
}

enum Token {
    Word(String),
    Pipe,
    /// `;`, `&&`, `||` or `&`. Every command counts as run, whatever came of the one before.
    Separator,
    Redirect(Stream),
}

#[derive(Clone, Copy)]
enum Stream {
    Input,
    Output {
        appends: bool,
    },
    /// Standard error, or a copy of another descriptor, as in `2>&1`.
    Other,
}

pub(super) fn parse(script: &str) -> Result<Vec<Pipeline>, Unsupported> {
    let mut pipelines = Vec::new();
    let (mut pipeline, mut command) = (Pipeline::new(), Command::default());
    let mut tokens = tokens(script)?.into_iter().chain([Token::Separator]);
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => command.words.push(word),
            Token::Pipe => pipeline.push(std::mem::take(&mut command)),
            Token::Separator => {
                pipeline.push(std::mem::take(&mut command));
                pipelines.push(std::mem::take(&mut pipeline));
            }
            Token::Redirect(stream) => match (stream, tokens.next()) {
                (Stream::Input, Some(Token::Word(path))) => command.stdin = Some(path),
                (Stream::Output { appends }, Some(Token::Word(path))) => {
                    command.stdout = Some(Redirection { path, appends });
                }
                (Stream::Other, Some(Token::Word(to))) => command.merges_errors |= to == "1",
                _ => return Err(Unsupported("a redirection without a file".to_owned())),
            },
        }
    }
    Ok(pipelines)
}

fn tokens(script: &str) -> Result<Vec<Token>, Unsupported> {
    let mut tokens = Vec::new();
    let mut rest = script.chars().peekable();
    while let Some(&next) = rest.peek() {
        if next.is_whitespace() {
            rest.next();
        } else if is_operator(next) {
            tokens.push(operator(&mut rest));
        } else {
            let word = word(&mut rest)?;
            tokens.push(match (word.as_str(), rest.peek()) {
                ("1", Some('>')) => operator(&mut rest),
                ("2", Some('>')) => {
                    operator(&mut rest);
                    Token::Redirect(Stream::Other)
                }
                _ => Token::Word(word),
            });
        }
    }
    Ok(tokens)
}

fn is_operator(character: char) -> bool {
    "|&;<>".contains(character)
}

fn operator(rest: &mut Peekable<Chars<'_>>) -> Token {
    let first = rest.next();
    let mut takes = |character| rest.next_if_eq(&character).is_some();
    match first {
        Some('<') => Token::Redirect(Stream::Input),
        Some('>') if takes('&') => Token::Redirect(Stream::Other),
        Some('>') => Token::Redirect(Stream::Output {
            appends: takes('>'),
        }),
        Some('&') if takes('>') => Token::Redirect(Stream::Other),
        Some('|') if !takes('|') => {
            takes('&');
            Token::Pipe
        }
        _ => Token::Separator,
    }
}

fn word(rest: &mut Peekable<Chars<'_>>) -> Result<String, Unsupported> {
    let mut word = String::new();
    while let Some(character) = rest.next_if(|&next| !next.is_whitespace() && !is_operator(next)) {
        match character {
            '\'' | '"' => quoted(character, rest, &mut word)?,
            '\\' => word.extend(rest.next()),
            _ => word.push(character),
        }
    }
    Ok(word)
}

/// Between double quotes, a backslash escapes only itself and the quote.
fn quoted(
    quote: char,
    rest: &mut Peekable<Chars<'_>>,
    word: &mut String,
) -> Result<(), Unsupported> {
    loop {
        match rest.next() {
            None => return Err(Unsupported(format!("a closing {quote}"))),
            Some(character) if character == quote => return Ok(()),
            Some('\\') if quote == '"' => {
                let escaped = rest.next_if(|next| matches!(next, '"' | '\\'));
                word.push(escaped.unwrap_or('\\'));
            }
            Some(character) => word.push(character),
        }
    }
}
