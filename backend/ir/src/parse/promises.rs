//! The attributes and the metadata that make [`Promises`].

use super::Parser;
use crate::error::Result;
use crate::text::{Kind, Span};
use crate::{ConstantKind, Promises};

/// The words of `nofpclass`, with their bits in LLVM's `FPClassTest`.
const FLOAT_CLASSES: [(&str, u16); 16] = [
    ("snan", 0x001),
    ("qnan", 0x002),
    ("ninf", 0x004),
    ("nnorm", 0x008),
    ("nsub", 0x010),
    ("nzero", 0x020),
    ("pzero", 0x040),
    ("psub", 0x080),
    ("pnorm", 0x100),
    ("pinf", 0x200),
    ("nan", 0x003),
    ("inf", 0x204),
    ("norm", 0x108),
    ("sub", 0x090),
    ("zero", 0x060),
    ("all", 0x3ff),
];

impl Parser<'_> {
    /// Reads the rest of the attribute that starts with `word`, if that makes a promise.
    pub(super) fn promising_attribute(
        &mut self,
        word: &str,
        promises: &mut Promises,
    ) -> Result<()> {
        match word {
            "noundef" => promises.noundef = true,
            "nonnull" => promises.nonnull = true,
            "dereferenceable" => promises.dereferenceable = self.parenthesized(Self::number)?,
            "nofpclass" => promises.nofpclass = self.parenthesized(Self::float_classes)?,
            "range" => promises.ranges.extend(self.parenthesized(Self::range)?),
            _ => {}
        }
        Ok(())
    }

    /// `i8 -1, 5`
    fn range(&mut self) -> Result<Option<[u128; 2]>> {
        let low = self.typed_constant()?;
        self.expect(Kind::Comma)?;
        let high = self.constant(&low.ty)?;
        Ok(match (low.kind, high.kind) {
            (ConstantKind::Int(low), ConstantKind::Int(high)) => Some([low, high]),
            _ => None,
        })
    }

    /// `nan ninf`, or the bits as a number.
    fn float_classes(&mut self) -> Result<u16> {
        if self.at(Kind::Integer) {
            return self.number();
        }
        let bits_of = |word: &str| Some(FLOAT_CLASSES.iter().find(|it| it.0 == word)?.1);
        let mut classes = 0;
        while !self.at(Kind::RightParen) {
            classes |= self.expect_keyword(bits_of, "a class of floats, such as `nan`")?;
        }
        Ok(classes)
    }

    /// Notes what the attachment `name` promises. Its node is next, and is not consumed.
    ///
    /// A function that was pasted without its metadata still reads, so a node that is missing or
    /// malformed promises nothing.
    pub(super) fn note_promise(&self, name: &str, promises: &mut Promises) {
        let number = || u64::try_from(*self.node_numbers()?.first()?).ok();
        match name {
            "!noundef" => promises.noundef = true,
            "!nonnull" => promises.nonnull = true,
            "!align" => promises.align = number().filter(|bytes| bytes.is_power_of_two()),
            "!dereferenceable" => promises.dereferenceable = number().unwrap_or(0),
            "!nofpclass" => promises.nofpclass = number().unwrap_or(0) as u16,
            "!range" => {
                let bounds = self.node_numbers().unwrap_or_default();
                promises.ranges = bounds.as_chunks().0.to_vec();
            }
            _ => {}
        }
    }

    /// The integers of the node that is next, whether it is `!7` or `!{i8 0, i8 2}`.
    fn node_numbers(&self) -> Option<Vec<u128>> {
        let mut parser = self.clone();
        let node = parser.advance();
        if self.spelling(node) != "!" {
            let name = self.module.metadata_definition(self.spelling(node))?;
            let rest = Span::new(name.span.range().end..self.module.text.len());
            parser = Parser::new(self.module, rest, name.line);
            parser.open_node().ok()?;
        } else if !parser.eat(Kind::LeftBrace) {
            return None;
        }
        let fields = parser.list(Kind::RightBrace, Self::typed_constant).ok()?;
        let numbers = fields.into_iter().map(|field| match field.kind {
            ConstantKind::Int(number) => Some(number),
            _ => None,
        });
        numbers.collect()
    }
}
