//! Constants other than expressions.

use std::sync::Arc;

use super::Parser;
use crate::error::{Result, excerpt};
use crate::text::{Kind, Span, float_bits, integer_value, unescape};
use crate::verify::expect_type;
use crate::{Constant, ConstantKind, Error, FunctionId, GlobalId, GlobalKind, Name, Type};

impl Parser<'_> {
    /// A type and a constant of that type.
    pub(super) fn typed_constant(&mut self) -> Result<Constant> {
        let ty = self.value_type()?;
        self.constant(&ty)
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Result<Constant> {
        let kind = match self.token.kind {
            Kind::Integer | Kind::Float => self.numeric_constant(ty)?,
            Kind::Bytes => self.bytes_constant(ty)?,
            Kind::Global => self.global_constant(ty)?,
            Kind::LeftBracket | Kind::LeftBrace | Kind::LeftAngle => {
                self.nested(|parser| parser.aggregate_constant(ty))?
            }
            Kind::Word => self.nested(|parser| parser.keyword_constant(ty))?,
            Kind::Local => return Err(self.unexpected("a constant")),
            _ => return Err(self.missing("a value")),
        };
        Ok(Constant {
            ty: ty.clone(),
            kind,
        })
    }

    /// Whether the next word starts a constant, and so is not an attribute.
    pub(super) fn at_constant_keyword(&self) -> bool {
        self.at_expression()
            || matches!(
                self.word(),
                "true"
                    | "false"
                    | "null"
                    | "none"
                    | "undef"
                    | "poison"
                    | "zeroinitializer"
                    | "splat"
                    | "blockaddress"
                    | "dso_local_equivalent"
                    | "no_cfi"
            )
    }

    fn numeric_constant(&mut self, ty: &Type) -> Result<ConstantKind> {
        let token = self.advance();
        let literal = self.spelling(token);
        match (token.kind, ty) {
            (Kind::Integer, Type::Int(bits)) => {
                if *bits > u128::BITS {
                    self.unfold(token.span, *bits as usize / 8)?;
                }
                Ok(integer_value(literal, *bits))
            }
            (Kind::Float, Type::Float(kind)) => {
                let bits = float_bits(literal, *kind).ok_or_else(|| {
                    let literal = excerpt(literal);
                    let message = format!(
                        "`{literal}` is not an exact `{ty}`; write its bits in hexadecimal"
                    );
                    self.error(token.span, message)
                })?;
                Ok(ConstantKind::Float(bits))
            }
            _ => Err(self.not_of_type(ty)),
        }
    }

    fn bytes_constant(&mut self, ty: &Type) -> Result<ConstantKind> {
        let token = self.advance();
        let bytes = unescape(&self.spelling(token)[1..]);
        let found = Type::Array {
            length: bytes.len() as u64,
            element: Arc::new(Type::Int(8)),
        };
        self.check(token.span, expect_type(ty, &found))?;
        Ok(ConstantKind::Bytes(bytes.into()))
    }

    fn global_constant(&mut self, ty: &Type) -> Result<ConstantKind> {
        let id = self.global_id()?;
        let global = self.module.global(id);
        if global.pointer_type != *ty {
            let message = format!(
                "`@{}` has type `{}`, not `{ty}`",
                global.name, global.pointer_type
            );
            return Err(self.error(self.previous.span, message));
        }
        Ok(ConstantKind::Global(id))
    }

    /// A global's address, with the type that it has.
    pub(super) fn global(&mut self) -> Result<Constant> {
        let id = self.global_id()?;
        Ok(Constant {
            ty: self.module.global(id).pointer_type.clone(),
            kind: ConstantKind::Global(id),
        })
    }

    fn global_id(&mut self) -> Result<GlobalId> {
        let token = self.expect(Kind::Global)?;
        let name = self.name_of(token)?;
        let id = self.module.global_ids.get(&name).copied();
        id.ok_or_else(|| self.error(token.span, format!("`@{name}` is not defined or declared")))
    }

    fn keyword_constant(&mut self, ty: &Type) -> Result<ConstantKind> {
        let start = self.token.span;
        if self.at_opaque_expression() {
            return self.skip_expression().map(ConstantKind::Opaque);
        }
        if self.at_expression() {
            let constant = self.expression()?;
            self.check(start, expect_type(ty, &constant.ty))?;
            return Ok(constant.kind);
        }
        if !self.at_constant_keyword() {
            return Err(self.missing("a value"));
        }
        let token = self.advance();
        Ok(match (self.spelling(token), ty) {
            ("true", Type::Int(1)) => ConstantKind::Int(1),
            ("false", Type::Int(1)) | ("zeroinitializer", Type::Int(_)) => ConstantKind::Int(0),
            ("null" | "zeroinitializer", Type::Pointer { .. }) | ("none", Type::Token) => {
                ConstantKind::Null
            }
            ("zeroinitializer", Type::Float(_)) => ConstantKind::Float(0),
            ("zeroinitializer", _) => ConstantKind::Zero,
            ("undef", _) => ConstantKind::Undef,
            ("poison", _) => ConstantKind::Poison,
            ("splat", Type::Vector { element, .. }) => ConstantKind::Splat(Arc::new(
                self.parenthesized(|parser| parser.element(element))?,
            )),
            ("blockaddress", Type::Pointer { .. }) => {
                let (function, label, _) = self.block_address()?;
                ConstantKind::BlockAddress {
                    function: self.module.function(function).global,
                    block: Arc::new(label),
                }
            }
            // Both only restrict how the address may be reached.
            ("dso_local_equivalent" | "no_cfi", _) => self.global_constant(ty)?,
            _ => return Err(self.not_of_type(ty)),
        })
    }

    /// The `(@function, %label)` after `blockaddress`, and where the label is written.
    pub(super) fn block_address(&mut self) -> Result<(FunctionId, Name, Span)> {
        self.parenthesized(|parser| {
            let global = parser.module.global(parser.global_id()?);
            let GlobalKind::Function(function) = global.kind else {
                let message = format!("`@{}` is not a function", global.name);
                return Err(parser.error(parser.previous.span, message));
            };
            parser.expect(Kind::Comma)?;
            let label = parser.expect(Kind::Local)?;
            Ok((function, parser.name_of(label)?, label.span))
        })
    }

    fn aggregate_constant(&mut self, ty: &Type) -> Result<ConstantKind> {
        let open = self.advance();
        let packed = open.kind == Kind::LeftAngle && self.at(Kind::LeftBrace);
        let fields = self
            .module
            .struct_type(ty)
            .filter(|body| body.packed == packed);
        let (length, close) = match (open.kind, ty, fields) {
            (Kind::LeftBracket, Type::Array { length, .. }, _) => (*length, Kind::RightBracket),
            (
                Kind::LeftAngle,
                Type::Vector {
                    length, scalable, ..
                },
                _,
            ) if !scalable => (u64::from(*length), Kind::RightAngle),
            (Kind::LeftBrace, _, Some(body)) => (body.fields.len() as u64, Kind::RightBrace),
            (_, _, Some(body)) if packed => {
                self.advance();
                (body.fields.len() as u64, Kind::RightBrace)
            }
            _ => {
                let message = format!("a constant of type `{ty}` cannot start with this bracket");
                return Err(self.error(open.span, message));
            }
        };
        let elements = self.elements(ty, close)?;
        if packed {
            self.expect(Kind::RightAngle)?;
        }
        if elements.len() as u64 != length {
            let message = format!(
                "`{ty}` has length {length}, but this constant has length {}",
                elements.len()
            );
            return Err(self.error(self.since(open.span), message));
        }
        Ok(ConstantKind::Aggregate(elements.into()))
    }

    /// Reads elements beyond the type's length too, so that the caller can report their number.
    fn elements(&mut self, ty: &Type, close: Kind) -> Result<Vec<Constant>> {
        let mut elements = Vec::new();
        while self.list_continues(close, elements.is_empty())? {
            let expected = match ty {
                Type::Vector { element, .. } => Some(&**element),
                _ => self.module.member_type(ty, elements.len() as u64),
            };
            elements.push(match expected {
                Some(expected) => self.element(expected)?,
                None => self.typed_constant()?,
            });
        }
        Ok(elements)
    }

    /// A typed constant whose type is already decided.
    pub(super) fn element(&mut self, expected: &Type) -> Result<Constant> {
        self.repeated_type(expected)?;
        self.constant(expected)
    }

    /// A type that must be `expected`.
    pub(super) fn repeated_type(&mut self, expected: &Type) -> Result<()> {
        let start = self.token.span;
        let found = self.ty()?;
        self.check(start, expect_type(expected, &found))
    }

    fn not_of_type(&self, ty: &Type) -> Error {
        let literal = excerpt(self.spelling(self.previous));
        self.error(
            self.previous.span,
            format!("`{literal}` is not a value of type `{ty}`"),
        )
    }
}
