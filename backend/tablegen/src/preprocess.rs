//! Turns a file and what it includes into one list of tokens, obeying `#ifdef` and its kin.

use logos::Logos;
use rustc_hash::FxHashSet;

use crate::limits;
use crate::source::{Error, Location, Position, Result, SourceFile, Sources};
use crate::token::{Fault, Kind, Token, unescape};

type FindFile<'a> = &'a mut dyn FnMut(&str, &str) -> std::result::Result<SourceFile, String>;

/// The last token is [`Kind::End`].
pub(crate) fn tokenize(root: SourceFile, find_file: FindFile) -> Result<(Sources, Vec<Token>)> {
    let mut preprocessor = Preprocessor {
        find_file,
        sources: Sources::default(),
        tokens: Vec::new(),
        macros: FxHashSet::default(),
        open_files: Vec::new(),
        includes: 0,
    };
    let end = preprocessor.read_file(root)?;
    preprocessor.tokens.push(end);
    Ok((preprocessor.sources, preprocessor.tokens))
}

struct Preprocessor<'a> {
    find_file: FindFile<'a>,
    sources: Sources,
    tokens: Vec<Token>,
    macros: FxHashSet<String>,
    open_files: Vec<SourceFile>,
    includes: usize,
}

/// An `#ifdef` or `#ifndef` whose `#endif` is still to come.
struct Conditional {
    position: Position,
    /// Whether the text around it is read.
    is_reached: bool,
    holds: bool,
    has_else: bool,
}

fn is_active(conditionals: &[Conditional]) -> bool {
    conditionals
        .last()
        .is_none_or(|last| last.is_reached && last.holds)
}

impl Preprocessor<'_> {
    /// Appends the file's tokens, and returns the one that marks its end.
    fn read_file(&mut self, file: SourceFile) -> Result<Token> {
        self.check_size(&file)?;
        let mut scanner = Scanner::new(&file.text, self.sources.files.len() as u32);
        self.sources.files.push(file.clone());
        self.open_files.push(file.clone());

        let mut conditionals = Vec::new();
        let end = loop {
            let (token, fault) = scanner.next();
            if token.kind == Kind::End {
                break token;
            } else if scanner.is_at_directive() {
                self.directive(token.position, &mut scanner, &mut conditionals)?;
            } else if !is_active(&conditionals) {
                continue;
            } else if let Some(fault) = fault {
                return Err(self.lexical_error(token, fault));
            } else if scanner.text() == "include" {
                self.include(scanner.next())?;
            } else {
                self.tokens.push(token);
            }
        };
        if let Some(open) = conditionals.pop() {
            return Err(self.sources.error(open.position, "this has no `#endif`"));
        }
        self.open_files.pop();
        Ok(end)
    }

    fn check_size(&self, file: &SourceFile) -> Result<()> {
        let files = self.sources.files.iter().chain([file]);
        if files.map(|file| file.text.len()).sum::<usize>() <= limits::SOURCE_BYTES {
            return Ok(());
        }
        let start = Location {
            file: file.name.clone(),
            line: 1,
            column: 1,
        };
        let megabytes = limits::SOURCE_BYTES >> 20;
        Err(Error::new(
            start,
            format!("the description is larger than {megabytes} MiB"),
        ))
    }

    fn lexical_error(&self, token: Token, fault: Fault) -> Error {
        let message = match (fault, token.text(&self.sources).chars().next()) {
            (Fault::Character, Some(character)) => format!("{fault} {character:?}"),
            _ => fault.to_string(),
        };
        self.sources.error(token.position, message)
    }

    fn directive(
        &mut self,
        position: Position,
        scanner: &mut Scanner,
        conditionals: &mut Vec<Conditional>,
    ) -> Result<()> {
        let error = |message: &str| self.sources.error(position, message);
        let macro_name = |scanner: &mut Scanner| match scanner.next() {
            (token, None) if token.kind == Kind::Word && token.position.line == position.line => {
                Ok(scanner.text().to_owned())
            }
            _ => Err(error("expected a macro name on this line")),
        };
        let is_reached = is_active(conditionals);
        scanner.next();
        match scanner.text() {
            "define" if is_reached => drop(self.macros.insert(macro_name(scanner)?)),
            "library" if is_reached => self.sources.libraries.push(position.file),
            "implicit" if is_reached => {
                let rule = (macro_name(scanner)?, macro_name(scanner)?);
                self.sources.implicit_names.push(rule);
            }
            "define" | "library" | "implicit" => {}
            "else" => match conditionals.last_mut() {
                Some(open) if !open.has_else => (open.holds, open.has_else) = (!open.holds, true),
                _ => return Err(error("this `#else` has no `#ifdef`")),
            },
            "endif" => {
                conditionals
                    .pop()
                    .ok_or_else(|| error("this `#endif` has no `#ifdef`"))?;
            }
            test => {
                let holds = (test == "ifdef") == self.macros.contains(&macro_name(scanner)?);
                conditionals.push(Conditional {
                    position,
                    is_reached,
                    holds,
                    has_else: false,
                });
            }
        }
        Ok(())
    }

    fn include(&mut self, (path, fault): (Token, Option<Fault>)) -> Result<()> {
        let error = |message: String| self.sources.error(path.position, message);
        if path.kind != Kind::String || fault.is_some() {
            return Err(error(
                "expected a file name in quotes after `include`".into(),
            ));
        }
        self.includes += 1;
        if self.includes > limits::INCLUDES {
            return Err(error(format!(
                "there are over {} includes",
                limits::INCLUDES
            )));
        }
        if self.open_files.len() > limits::NESTING {
            return Err(error(format!(
                "includes are nested more than {} deep",
                limits::NESTING
            )));
        }
        let written = unescape(path.text(&self.sources)).map_err(error)?;
        let file = (self.find_file)(&written, &self.sources.file(path.position).name)
            .map_err(|reason| error(format!("cannot include {written:?}: {reason}")))?;

        if let Some(first) = self
            .open_files
            .iter()
            .position(|open| open.name == file.name)
        {
            let cycle = self.open_files[first..].iter().chain([&file]);
            let names: Vec<_> = cycle.map(|file| format!("{:?}", file.name)).collect();
            return Err(error(format!(
                "the includes form a cycle: {}",
                names.join(" includes ")
            )));
        }
        if self
            .sources
            .files
            .iter()
            .all(|known| known.name != file.name)
        {
            self.read_file(file)?;
        }
        Ok(())
    }
}

/// A lexer that counts lines and columns.
struct Scanner<'a> {
    lexer: logos::Lexer<'a, Kind>,
    /// Where the last token starts.
    position: Position,
    offset: usize,
    is_first_on_line: bool,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, file: u32) -> Self {
        Self {
            lexer: Kind::lexer(text),
            position: Position::start_of(file),
            offset: 0,
            is_first_on_line: true,
        }
    }

    /// Text that is no token comes back as punctuation with a fault, since `#ifdef` may hide it.
    fn next(&mut self) -> (Token, Option<Fault>) {
        let previous_end = self.lexer.span().end;
        let result = self.lexer.next().unwrap_or(Ok(Kind::End));
        let (source, span) = (self.lexer.source(), self.lexer.span());
        self.is_first_on_line =
            previous_end == 0 || source[previous_end..span.start].contains('\n');
        self.position = self.position.after(&source[self.offset..span.start]);
        self.offset = span.start;
        let token = Token {
            kind: result.unwrap_or(Kind::Punctuation),
            position: self.position,
            start: span.start as u32,
            end: span.end as u32,
        };
        (token, result.err())
    }

    fn text(&self) -> &'a str {
        self.lexer.slice()
    }

    /// Any other `#` is the paste operator.
    fn is_at_directive(&self) -> bool {
        if !self.is_first_on_line || self.text() != "#" {
            return false;
        }
        let mut words = self
            .lexer
            .remainder()
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        matches!(
            words.next(),
            Some("define" | "library" | "implicit" | "ifdef" | "ifndef" | "else" | "endif")
        )
    }
}
