//! Assembly strings.

use dagdbg_trace::Name;

use super::fields::{Def, Loaded};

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
    /// `operand` gives the position and the printer that a name stands for.
    pub(super) fn read(
        def: Def<'_>,
        text: &str,
        operand: impl Fn(&str) -> Option<(usize, Option<Name>)>,
    ) -> Loaded<Self> {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            pieces.push(Piece::Text(before.into()));
            if let Some(after) = after.strip_prefix('$') {
                pieces.push(Piece::Text(Name::new_static("$")));
                rest = after;
                continue;
            }
            let (name, after) = split_name(after);
            let unknown = || def.error(format!("{text:?} has `${name}`, which is not an operand"));
            let (position, printer) = operand(name).ok_or_else(unknown)?;
            pieces.push(Piece::Operand { position, printer });
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Self(pieces))
    }

    pub(crate) fn has_several_lines(&self) -> bool {
        let mut pieces = self.0.iter();
        pieces.any(|piece| matches!(piece, Piece::Text(text) if text.contains('\n')))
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
