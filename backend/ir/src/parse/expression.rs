//! Constant expressions.

use std::sync::Arc;

use super::Parser;
use crate::error::Result;
use crate::text::Kind;
use crate::verify::{self, AddressWalk};
use crate::{
    BinaryOp, CastOp, Constant, ConstantExpr, ConstantKind, FloatPredicate, IntPredicate, Type,
};

type Typed = (ConstantExpr, Type);

/// No backend here implements these, so their operands are only skipped.
const OPAQUE: [&str; 7] = [
    "fneg",
    "extractelement",
    "insertelement",
    "shufflevector",
    "extractvalue",
    "insertvalue",
    "ptrauth",
];

impl Parser<'_> {
    pub(super) fn at_expression(&self) -> bool {
        let word = self.word();
        CastOp::from_keyword(word).is_some()
            || BinaryOp::from_keyword(word).is_some()
            || matches!(word, "getelementptr" | "icmp" | "fcmp" | "select")
            || self.at_opaque_expression()
    }

    pub(super) fn at_opaque_expression(&self) -> bool {
        OPAQUE.contains(&self.word())
    }

    /// Returns its opcode.
    pub(super) fn skip_expression(&mut self) -> Result<&'static str> {
        let find = |word: &str| OPAQUE.into_iter().find(|known| *known == word);
        let opcode = self.expect_keyword(find, "an expression")?;
        self.skip_parentheses().map(|()| opcode)
    }

    /// An expression that is not opaque, whose type follows from its operands.
    pub(super) fn expression(&mut self) -> Result<Constant> {
        let token = self.advance();
        let opcode = self.spelling(token);
        let (expression, ty) = if let Some(op) = CastOp::from_keyword(opcode) {
            self.parenthesized(|parser| parser.cast_expression(op))?
        } else if let Some(op) = BinaryOp::from_keyword(opcode) {
            self.binary_expression(op)?
        } else {
            match opcode {
                "getelementptr" => self.address_expression()?,
                "icmp" => self.icmp_expression()?,
                "fcmp" => self.fcmp_expression()?,
                _ => self.parenthesized(Self::select_expression)?,
            }
        };
        Ok(Constant {
            ty,
            kind: ConstantKind::Expr(Arc::new(expression)),
        })
    }

    fn cast_expression(&mut self, op: CastOp) -> Result<Typed> {
        let value = self.typed_constant()?;
        let ty = self.cast_destination(op, &value.ty)?;
        Ok((ConstantExpr::Cast { op, value }, ty))
    }

    /// The `to type` that ends a cast.
    pub(super) fn cast_destination(&mut self, op: CastOp, from: &Type) -> Result<Type> {
        self.expect_word("to")?;
        let start = self.token.span;
        let to = self.value_type()?;
        self.check(start, verify::cast(op, from, &to))?;
        Ok(to)
    }

    fn binary_expression(&mut self, op: BinaryOp) -> Result<Typed> {
        self.flags(op.keyword())?;
        let (left, right, ty) = self.constant_pair(|ty| verify::binary(op, ty))?;
        Ok((ConstantExpr::Binary { op, left, right }, ty))
    }

    fn icmp_expression(&mut self) -> Result<Typed> {
        let predicate = self.int_predicate()?;
        let (left, right, ty) = self.constant_pair(verify::icmp)?;
        let expression = ConstantExpr::ICmp {
            predicate,
            left,
            right,
        };
        Ok((expression, ty))
    }

    fn fcmp_expression(&mut self) -> Result<Typed> {
        let predicate = self.float_predicate()?;
        let (left, right, ty) = self.constant_pair(verify::fcmp)?;
        let expression = ConstantExpr::FCmp {
            predicate,
            left,
            right,
        };
        Ok((expression, ty))
    }

    /// Two constants of one type in parentheses, and the result type that `rule` gives for them.
    fn constant_pair(
        &mut self,
        rule: impl FnOnce(&Type) -> Result<Type, String>,
    ) -> Result<(Constant, Constant, Type)> {
        self.parenthesized(|parser| {
            let start = parser.token.span;
            let left = parser.typed_constant()?;
            let ty = parser.check(start, rule(&left.ty))?;
            parser.expect(Kind::Comma)?;
            let right = parser.element(&left.ty)?;
            Ok((left, right, ty))
        })
    }

    fn select_expression(&mut self) -> Result<Typed> {
        let start = self.token.span;
        let condition = self.typed_constant()?;
        self.expect(Kind::Comma)?;
        let if_true = self.typed_constant()?;
        let ty = self.check(start, verify::select(&condition.ty, &if_true.ty))?;
        self.expect(Kind::Comma)?;
        let if_false = self.element(&ty)?;
        let expression = ConstantExpr::Select {
            condition,
            if_true,
            if_false,
        };
        Ok((expression, ty))
    }

    fn address_expression(&mut self) -> Result<Typed> {
        let inbounds = self.eat_word("inbounds");
        self.flags("getelementptr")?;
        if self.eat_word("inrange") {
            self.skip_parentheses()?;
        }
        self.expect(Kind::LeftParen)?;
        let source_type = self.sized_type()?;
        self.expect(Kind::Comma)?;
        let start = self.token.span;
        let base = self.typed_constant()?;
        let mut walk = self.check(start, AddressWalk::new(self.module, &source_type, &base.ty))?;
        let mut indices = Vec::new();
        while self.list_continues(Kind::RightParen, false)? {
            self.eat_word("inrange");
            let start = self.token.span;
            let index = self.typed_constant()?;
            self.check(start, walk.step(&index.ty, Some(&index)))?;
            indices.push(index);
        }
        let ty = walk.result();
        let expression = ConstantExpr::GetElementPtr {
            source_type,
            base,
            indices,
            inbounds,
        };
        Ok((expression, ty))
    }

    pub(super) fn int_predicate(&mut self) -> Result<IntPredicate> {
        self.expect_keyword(
            IntPredicate::from_keyword,
            "a condition such as `eq` or `slt`",
        )
    }

    pub(super) fn float_predicate(&mut self) -> Result<FloatPredicate> {
        self.expect_keyword(
            FloatPredicate::from_keyword,
            "a condition such as `oeq` or `ult`",
        )
    }
}
