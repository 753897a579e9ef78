//! Assembly strings.

use dagdbg_trace::Name;

use super::fields::{Def, Loaded};
use super::instructions::OperandInfo;

/// An assembly string, cut at its `$name` and `${name}` placeholders.
pub(crate) struct Syntax(pub(crate) Vec<Piece>);

pub(crate) enum Piece {
    Text(Name),
    Operand {
        position: usize,
        /// The `PrintMethod` of the operand, which may also read the operands after it.
        printer: Option<Name>,
    },
}

impl Syntax {
    pub(super) fn read(
        def: Def<'_>,
        text: &str,
        operands: &[OperandInfo],
        position_of: impl Fn(&str) -> Option<usize>,
    ) -> Loaded<Self> {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            let (name, after) = split_name(after);
            let unknown = || def.error(format!("{text:?} has `${name}`, which is not an operand"));
            let position = position_of(name).ok_or_else(unknown)?;
            pieces.push(Piece::Text(before.into()));
            pieces.push(Piece::Operand {
                position,
                printer: operands[position].printer.clone(),
            });
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Self(pieces))
    }
}

fn split_name(text: &str) -> (&str, &str) {
    let braced = text
        .strip_prefix('{')
        .and_then(|inner| inner.split_once('}'));
    braced.unwrap_or_else(|| {
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        text.split_at(end.unwrap_or(text.len()))
    })
}
