//! Landing pads, and the funclets that Windows uses in their place.

use super::{BodyParser, Parsed};
use crate::error::Result;
use crate::text::Kind;
use crate::{BlockId, InstructionKind, Operand, Type};

impl BodyParser<'_> {
    pub(super) fn landing_pad(&mut self) -> Result<Parsed> {
        if !self.follows_only_phis() {
            let message = "only a `phi` may come before a `landingpad` in its block";
            return Err(self.input.error(self.input.previous.span, message));
        }
        let ty = self.input.value_type()?;
        let cleanup = self.input.eat_word("cleanup");
        let mut clauses = Vec::new();
        while self.input.eat_word("catch") || self.input.eat_word("filter") {
            clauses.push(self.input.typed_constant()?);
        }
        Ok((InstructionKind::LandingPad { cleanup, clauses }, ty))
    }

    pub(super) fn resume(&mut self) -> Result<Parsed> {
        let (value, _) = self.typed_operand()?;
        Ok((InstructionKind::Resume { value }, Type::Void))
    }

    pub(super) fn catch_switch(&mut self) -> Result<Parsed> {
        let parent = self.pad_after("within")?;
        let mut successors = self.target_list()?;
        successors.extend(self.unwind_target()?);
        Ok((terminator("catchswitch", parent, successors), Type::Token))
    }

    pub(super) fn funclet_pad(&mut self, opcode: &'static str) -> Result<Parsed> {
        let mut operands = vec![self.pad_after("within")?];
        self.input.expect(Kind::LeftBracket)?;
        let arguments = self.list(Kind::RightBracket, Self::typed_operand)?;
        operands.extend(arguments.into_iter().map(|(operand, _)| operand));
        let kind = InstructionKind::Other {
            opcode,
            operands,
            successors: Vec::new(),
            is_terminator: false,
        };
        Ok((kind, Type::Token))
    }

    pub(super) fn catch_ret(&mut self) -> Result<Parsed> {
        let pad = self.pad_after("from")?;
        self.input.expect_word("to")?;
        Ok((
            terminator("catchret", pad, vec![self.target()?]),
            Type::Void,
        ))
    }

    pub(super) fn cleanup_ret(&mut self) -> Result<Parsed> {
        let pad = self.pad_after("from")?;
        let successors = self.unwind_target()?.into_iter().collect();
        Ok((terminator("cleanupret", pad, successors), Type::Void))
    }

    fn pad_after(&mut self, word: &str) -> Result<Operand> {
        self.input.expect_word(word)?;
        self.operand(&Type::Token)
    }

    /// `unwind label %name`, or `unwind to caller`.
    fn unwind_target(&mut self) -> Result<Option<BlockId>> {
        self.input.expect_word("unwind")?;
        if self.input.eat_word("to") {
            self.input.expect_word("caller")?;
            return Ok(None);
        }
        self.target().map(Some)
    }
}

fn terminator(opcode: &'static str, pad: Operand, successors: Vec<BlockId>) -> InstructionKind {
    InstructionKind::Other {
        opcode,
        operands: vec![pad],
        successors,
        is_terminator: true,
    }
}
