//! Branches, returns and PHIs.

use rustc_hash::FxHashSet;

use super::{BodyParser, Parsed};
use crate::error::Result;
use crate::text::Kind;
use crate::verify::PhiSite;
use crate::{BlockId, ConstantKind, InstructionKind, Mention, Operand, Type};

impl BodyParser<'_> {
    pub(super) fn ret(&mut self) -> Result<Parsed> {
        let start = self.here();
        let ty = self.input.ty()?;
        let expected = &self.function.ty.return_type;
        if ty != *expected {
            let message = format!("`@{}` returns `{expected}`, not `{ty}`", self.function.name);
            return Err(self.input.error(self.input.since(start), message));
        }
        let mut value = None;
        if ty != Type::Void {
            self.input
                .check(start, self.input.module.check_value_type(&ty))?;
            value = Some(self.operand(&ty)?);
        }
        Ok((InstructionKind::Ret { value }, Type::Void))
    }

    pub(super) fn br(&mut self) -> Result<Parsed> {
        if self.input.word() == "label" {
            let kind = InstructionKind::Br {
                target: self.target()?,
            };
            return Ok((kind, Type::Void));
        }
        let condition = self.operand_of_type(&Type::Int(1))?;
        self.comma()?;
        let if_true = self.target()?;
        self.comma()?;
        let if_false = self.target()?;
        let kind = InstructionKind::CondBr {
            condition,
            if_true,
            if_false,
        };
        Ok((kind, Type::Void))
    }

    pub(super) fn switch(&mut self) -> Result<Parsed> {
        let (value, ty) = self.operand_that_is("an integer", Type::is_int)?;
        self.comma()?;
        let default = self.target()?;
        self.input.expect(Kind::LeftBracket)?;
        let mut cases = Vec::new();
        let mut seen = FxHashSet::default();
        while !self.input.eat(Kind::RightBracket) {
            let start = self.here();
            let case = self.input.element(&ty)?;
            let span = self.input.since(start);
            if !matches!(case.kind, ConstantKind::Int(_) | ConstantKind::WideInt(_)) {
                return Err(self.input.error(span, "a case must be a plain number"));
            }
            if !seen.insert(case.kind.clone()) {
                let message = "this `switch` already has a case for this value";
                return Err(self.input.error(span, message));
            }
            self.note_mention(start, || Mention::Operand(Operand::Constant(case.clone())));
            self.comma()?;
            cases.push((case, self.target()?));
        }
        let kind = InstructionKind::Switch {
            value,
            default,
            cases,
        };
        Ok((kind, Type::Void))
    }

    pub(super) fn indirect_br(&mut self) -> Result<Parsed> {
        let (address, _) = self.operand_that_is("a pointer", Type::is_pointer)?;
        self.comma()?;
        let targets = self.target_list()?;
        Ok((InstructionKind::IndirectBr { address, targets }, Type::Void))
    }

    pub(super) fn phi(&mut self) -> Result<Parsed> {
        let span = self.input.previous.span;
        if self.current_block() == BlockId::ENTRY {
            let message = "the entry block has no predecessors, so it cannot hold a `phi`";
            return Err(self.input.error(span, message));
        }
        if !self.follows_only_phis() {
            let message = "a `phi` must come before its block's other instructions";
            return Err(self.input.error(span, message));
        }
        self.phis.push(PhiSite {
            block: self.current_block(),
            position: self.current_position(),
            span,
        });
        self.flags = self.input.flags("phi")?;
        let ty = self.input.value_type()?;
        let mut incoming = Vec::new();
        let mut has_more = self.input.at(Kind::LeftBracket);
        while has_more {
            incoming.push(self.phi_entry(&ty)?);
            has_more = self.input.eat_operand_comma();
        }
        Ok((InstructionKind::Phi { incoming }, ty))
    }

    pub(super) fn follows_only_phis(&self) -> bool {
        let last = self.instructions.last();
        last.is_none_or(|last| matches!(last.kind, InstructionKind::Phi { .. }))
    }

    fn phi_entry(&mut self, ty: &Type) -> Result<(Operand, BlockId)> {
        self.input.expect(Kind::LeftBracket)?;
        let value = self.operand(ty)?;
        self.comma()?;
        let from = self.label()?;
        self.input.expect(Kind::RightBracket)?;
        if let (Operand::Local(_), Some(site)) = (&value, self.uses.last_mut()) {
            site.edge_from = Some(from);
        }
        Ok((value, from))
    }

    fn label(&mut self) -> Result<BlockId> {
        let token = self.input.expect(Kind::Local)?;
        let name = self.input.name_of(token)?;
        self.note_mention(token.span, || Mention::Label(name.clone()));
        self.locals.label(name, token.span)
    }

    /// `label %name`
    pub(super) fn target(&mut self) -> Result<BlockId> {
        self.input.expect_word("label")?;
        let span = self.here();
        // The entry's label is the first to be met, so its index is already its block's.
        match self.label()? {
            BlockId::ENTRY => Err(self
                .input
                .error(span, "nothing may branch to the entry block")),
            label => Ok(label),
        }
    }

    /// `[label %a, label %b]`
    pub(super) fn target_list(&mut self) -> Result<Vec<BlockId>> {
        self.input.expect(Kind::LeftBracket)?;
        self.list(Kind::RightBracket, Self::target)
    }
}
