//! Where things stand in the text, for those who edit it and must keep what the reader drops.

use std::ops::Range;

use crate::text::{Kind, Lexer};
use crate::{Name, Operand};

/// How an instruction is written. The ranges are bytes of the module's text.
#[derive(Clone, Debug)]
pub struct Spelling {
    /// From its opcode to the end of its metadata.
    pub range: Range<usize>,
    /// Its operands and labels, in the order of the text. A direct callee is not among them.
    pub mentions: Vec<(Range<usize>, Mention)>,
}

/// What a part of an instruction stands for.
#[derive(Clone, Debug)]
pub enum Mention {
    /// A value, without its type. Only the case of a `switch` has its type too.
    Operand(Operand),
    /// A block.
    Label(Name),
}

/// The tokens of any text, each with its bytes. Comments count as blank.
pub fn tokens(text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let mut lexer = Lexer::new(text, 0, 1);
    std::iter::from_fn(move || {
        let token = lexer.next_token();
        (token.kind != Kind::End).then(|| (token.kind, token.span.range()))
    })
}
