//! Skipping metadata, most of which code generation here has no use for.

use super::Parser;
use crate::error::Result;
use crate::text::Kind;

impl Parser<'_> {
    /// Skips `!7`, `!"text"`, `!{...}` or `!DILocation(...)`.
    pub(super) fn skip_metadata(&mut self) -> Result<()> {
        self.eat_word("distinct");
        let token = self.expect(Kind::Metadata)?;
        match self.spelling(token) {
            "!" if self.at(Kind::LeftBrace) => self.skip_group(),
            "!" => self.expect(Kind::String).map(drop),
            name if name.ends_with(char::is_alphabetic) && self.at(Kind::LeftParen) => {
                self.skip_group()
            }
            _ => Ok(()),
        }
    }

    /// Skips an attachment such as `!dbg !7`.
    pub(super) fn skip_attachment(&mut self) -> Result<()> {
        self.expect(Kind::Metadata)?;
        self.skip_metadata()
    }

    /// Skips an argument after its `metadata` type: a node, or a value wrapped as one.
    pub(super) fn skip_metadata_argument(&mut self) -> Result<()> {
        if self.at(Kind::Metadata) {
            return self.skip_metadata();
        }
        let ty = self.ty()?;
        if !self.eat(Kind::Local) {
            self.constant(&ty)?;
        }
        Ok(())
    }

    pub(super) fn skip_parentheses(&mut self) -> Result<()> {
        if !self.at(Kind::LeftParen) {
            return Err(self.missing("`(`"));
        }
        self.skip_group()
    }

    /// Skips a `uselistorder` directive, which ends in a list of numbers in braces.
    pub(super) fn skip_use_list_order(&mut self) -> Result<()> {
        while !(self.previous.kind == Kind::Comma
            && self.at(Kind::LeftBrace)
            && self.peek().kind == Kind::Integer)
        {
            if self.advance().kind == Kind::End {
                return Err(self.missing("a list of indices"));
            }
        }
        self.skip_group()
    }
}
