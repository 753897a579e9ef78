//! What the builder, the emitter and the printer must agree on about inline assembly.
//!
//! Its node and its instruction have the text as their first operand. Then come groups of operands,
//! each after a number that says what the group is, as in LLVM.

use crate::fault::{Fault, Result};

/// What a group of operands is for, with LLVM's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Input = 1,
    Output = 2,
    Clobber = 4,
    Immediate = 5,
    /// The register holds an address.
    Memory = 6,
}

impl Role {
    /// The number that stands before a group of `count` operands.
    pub(crate) fn header(self, count: usize) -> i64 {
        (count as i64) << 3 | self as i64
    }

    fn of_header(header: i64) -> Option<(Self, usize)> {
        let all = [
            Self::Input,
            Self::Output,
            Self::Clobber,
            Self::Immediate,
            Self::Memory,
        ];
        let role = all.into_iter().find(|role| *role as i64 == header & 7)?;
        Some((role, usize::try_from(header >> 3).ok()?))
    }

    pub(crate) fn is_written(self) -> bool {
        matches!(self, Self::Output | Self::Clobber)
    }
}

/// Takes apart the operands after the text. `header` reads one that is a number.
pub(crate) fn groups<T>(
    mut operands: &[T],
    header: impl Fn(&T) -> Option<i64>,
) -> impl Iterator<Item = (Role, &[T])> {
    std::iter::from_fn(move || {
        let (first, rest) = operands.split_first()?;
        let (role, count) = Role::of_header(header(first)?)?;
        let group;
        (group, operands) = rest.split_at_checked(count)?;
        Some((role, group))
    })
}

/// A piece of the text.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Piece<'t> {
    Text(&'t str),
    /// `$1`, or `${1:z}` with a modifier.
    Operand(usize, &'t str),
    /// `${:uid}`, a number that no other statement has.
    Unique,
    /// `${:comment}`.
    Comment,
}

/// Of the dialects in `$(a$|b$)`, the first counts.
pub(crate) fn pieces(mut text: &str) -> Result<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once('$') {
        pieces.push(Piece::Text(before));
        let digits = after.len() - after.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let piece;
        (piece, text) = match after.as_bytes().first() {
            Some(b'$') => (Some(Piece::Text("$")), &after[1..]),
            Some(b'(' | b')') => (Some(Piece::Text("")), &after[1..]),
            Some(b'|') => (
                Some(Piece::Text("")),
                after.split_once("$)").map_or("", |it| it.1),
            ),
            Some(b'{') => after[1..]
                .split_once('}')
                .map_or((None, ""), |it| (braced(it.0), it.1)),
            _ => (braced(&after[..digits]), &after[digits..]),
        };
        let unknown = || Fault::unsupported("this use of `$` in inline assembly");
        pieces.push(piece.ok_or_else(unknown)?);
    }
    pieces.push(Piece::Text(text));
    Ok(pieces)
}

fn braced(inside: &str) -> Option<Piece<'_>> {
    match inside.split_once(':').unwrap_or((inside, "")) {
        ("", "uid") => Some(Piece::Unique),
        ("", "comment") => Some(Piece::Comment),
        ("", "private") => Some(Piece::Text(".L")),
        (number, modifier @ ("" | "c" | "n" | "z" | "i" | "a")) => {
            Some(Piece::Operand(number.parse().ok()?, modifier))
        }
        _ => None,
    }
}

/// How many bytes the text may come to, if an instruction takes at most `instruction_size`.
pub(crate) fn size(text: &str, instruction_size: u32) -> i64 {
    /// More than any conditional branch reaches, for what only an assembler could work out.
    const UNKNOWN: i64 = 1 << 16;
    const REPEATING: [&str; 6] = [".rept", ".irp", ".irpc", ".fill", ".incbin", ".org"];
    let statement = |statement: &str| {
        let mut words = statement
            .split([' ', '\t', ',', ':'])
            .filter(|word| !word.is_empty());
        let is_directive = |word: &&str| word.starts_with('.') && !word.starts_with(".L");
        match (
            words.find(is_directive),
            words.next().map(str::parse::<u32>),
        ) {
            (None, _) => instruction_size.into(),
            (Some(".space" | ".skip" | ".zero" | ".balign"), Some(Ok(bytes))) => bytes.into(),
            (Some(".space" | ".skip" | ".zero" | ".balign"), _) => UNKNOWN,
            (Some(".p2align" | ".align"), Some(Ok(log @ ..16))) => 1 << log,
            (Some(name), _) if REPEATING.contains(&name) || name.ends_with("align") => UNKNOWN,
            // No item of data is written in less than two characters, or takes over eight bytes.
            (Some(_), _) => 4 * statement.len() as i64,
        }
    };
    text.split(['\n', ';', '{']).map(statement).sum()
}

#[cfg(test)]
mod tests {
    use super::Piece::*;
    use super::*;

    #[test]
    fn the_text_is_cut_at_its_operands() {
        let mut cut = pieces("a $0,${12:z} $$$(x$|y$)${:uid}").unwrap();
        cut.retain(|piece| *piece != Text(""));
        let operands = [Operand(0, ""), Text(","), Operand(12, "z")];
        assert_eq!(cut[1..4], operands);
        assert_eq!(cut[4..], [Text(" "), Text("$"), Text("x"), Unique]);
        assert!(
            ["$", "${1", "${1:q}", "$x"]
                .iter()
                .all(|bad| pieces(bad).is_err())
        );
    }
}
