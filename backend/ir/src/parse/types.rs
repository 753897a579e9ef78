//! Types.

use std::sync::Arc;

use super::Parser;
use crate::error::Result;
use crate::text::Kind;
use crate::verify::Extent;
use crate::{FloatKind, FunctionType, StructType, Type, limits, quote_name};

impl Parser<'_> {
    /// Any type, `void` and function types included.
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.nested(|parser| {
            let mut ty = parser.base_type()?;
            loop {
                ty = if parser.at(Kind::LeftParen) {
                    parser.deepen()?;
                    parser.function_type(ty)?
                } else if parser.at(Kind::Star) || parser.word() == "addrspace" {
                    parser.deepen()?;
                    parser.typed_pointer(&ty)?
                } else {
                    return Ok(ty);
                };
            }
        })
    }

    /// A type that a value can have.
    pub(super) fn value_type(&mut self) -> Result<Type> {
        let start = self.token.span;
        let ty = self.ty()?;
        self.check(start, self.module.check_value_type(&ty))?;
        Ok(ty)
    }

    /// A type that can be in memory.
    pub(super) fn sized_type(&mut self) -> Result<Type> {
        let start = self.token.span;
        let ty = self.ty()?;
        self.check(start, self.module.check_sized(&ty))?;
        Ok(ty)
    }

    /// A type that can have an address, though its size need not be known.
    pub(super) fn pointee_type(&mut self) -> Result<Type> {
        self.type_unless(has_no_address, "nothing in memory can have type")
    }

    /// The type of a field or an element. It may be opaque, as long as nothing needs its size.
    fn member_type(&mut self) -> Result<Type> {
        let is_refused = |ty: &Type| has_no_address(ty) || matches!(ty, Type::Function(_));
        self.type_unless(is_refused, "a field or an element cannot have type")
    }

    pub(super) fn parameter_type(&mut self) -> Result<Type> {
        let is_refused = |ty: &Type| matches!(ty, Type::Void | Type::Label | Type::Function(_));
        self.type_unless(is_refused, "a parameter cannot have type")
    }

    /// The message about a refused type is `complaint`, and then the type.
    fn type_unless(&mut self, is_refused: fn(&Type) -> bool, complaint: &str) -> Result<Type> {
        let start = self.token.span;
        let ty = self.ty()?;
        if is_refused(&ty) {
            return Err(self.error(self.since(start), format!("{complaint} `{ty}`")));
        }
        Ok(ty)
    }

    pub(super) fn at_type_keyword(&self) -> bool {
        let word = self.word();
        simple_type(word).is_some() || int_width(word).is_some() || matches!(word, "ptr" | "target")
    }

    fn base_type(&mut self) -> Result<Type> {
        let start = self.token.span;
        let ty = match self.token.kind {
            Kind::Word => return self.keyword_type(),
            Kind::Local => return self.named_type(),
            Kind::LeftBracket => self.array_type()?,
            Kind::LeftAngle if self.peek().kind != Kind::LeftBrace => return self.vector_type(),
            Kind::LeftAngle | Kind::LeftBrace => Type::Struct(Arc::new(self.struct_body()?)),
            _ => return Err(self.missing("a type")),
        };
        self.check(start, Extent::of(self.module, &ty).check())?;
        Ok(ty)
    }

    fn keyword_type(&mut self) -> Result<Type> {
        if let Some(digits) = int_width(self.word()) {
            let span = self.advance().span;
            return match digits.parse() {
                Ok(bits @ 1..=limits::INT_BITS) => Ok(Type::Int(bits)),
                _ => Err(self.error(
                    span,
                    format!("an integer type has from 1 to {} bits", limits::INT_BITS),
                )),
            };
        }
        if self.eat_word("ptr") {
            let address_space = self.address_space()?;
            return Ok(Type::Pointer {
                pointee: None,
                address_space,
            });
        }
        if self.eat_word("target") {
            return self.target_type();
        }
        self.eat_keyword(simple_type)
            .ok_or_else(|| self.unexpected("a type"))
    }

    fn target_type(&mut self) -> Result<Type> {
        self.expect(Kind::LeftParen)?;
        let name = self.string()?;
        let mut text = format!("target(\"{}\"", quote_name(&name).trim_matches('"'));
        while self.list_continues(Kind::RightParen, false)? {
            let parameter = match self.token.kind {
                Kind::Integer => self.number::<u32>()?.to_string(),
                _ => self.ty()?.to_string(),
            };
            text = text + ", " + &parameter;
        }
        Ok(Type::Target((text + ")").into()))
    }

    fn named_type(&mut self) -> Result<Type> {
        let token = self.advance();
        let name = self.name_of(token)?;
        let ty = self.module.named_types.get(&name).cloned();
        ty.ok_or_else(|| {
            self.error(
                token.span,
                format!("expected a type, but no type is named `%{name}`"),
            )
        })
    }

    fn array_type(&mut self) -> Result<Type> {
        self.advance();
        let length = self.number()?;
        self.expect_word("x")?;
        let element = Arc::new(self.member_type()?);
        self.expect(Kind::RightBracket)?;
        Ok(Type::Array { length, element })
    }

    fn vector_type(&mut self) -> Result<Type> {
        self.advance();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let length = self.number()?;
        if !(1..=limits::VECTOR_LENGTH).contains(&length) {
            let message = format!("a vector has from 1 to {} elements", limits::VECTOR_LENGTH);
            return Err(self.error(self.previous.span, message));
        }
        self.expect_word("x")?;
        let start = self.token.span;
        let element = self.ty()?;
        if !(element.is_int() || element.is_float() || element.is_pointer()) {
            let message = format!("a vector cannot hold `{element}`");
            return Err(self.error(self.since(start), message));
        }
        self.expect(Kind::RightAngle)?;
        Ok(element.with_shape(Some((length, scalable))))
    }

    pub(super) fn struct_body(&mut self) -> Result<StructType> {
        let packed = self.eat(Kind::LeftAngle);
        self.expect(Kind::LeftBrace)?;
        let fields = self.list(Kind::RightBrace, Self::member_type)?;
        if packed {
            self.expect(Kind::RightAngle)?;
        }
        Ok(StructType { fields, packed })
    }

    /// Where `ptr` is also used, `i8*` is read as `ptr`, as LLVM 15 and later do.
    fn typed_pointer(&mut self, pointee: &Type) -> Result<Type> {
        let address_space = self.address_space()?;
        let star = self.expect(Kind::Star)?;
        if has_no_address(pointee) {
            let message = format!("there is no pointer to `{pointee}`; write `ptr` or `i8*`");
            return Err(self.error(star.span, message));
        }
        Ok(self.module.pointer_to(pointee, address_space))
    }

    fn function_type(&mut self, return_type: Type) -> Result<Type> {
        self.check(self.previous.span, check_return_type(&return_type))?;
        let (parameters, varargs) = self.parameter_list(Self::parameter_type)?;
        Ok(Type::Function(Arc::new(FunctionType {
            return_type,
            parameters,
            varargs,
        })))
    }

    /// Parameters in parentheses, and whether they end in `...`.
    pub(super) fn parameter_list<T>(
        &mut self,
        mut parameter: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        self.expect(Kind::LeftParen)?;
        let mut parameters = Vec::new();
        while self.list_continues(Kind::RightParen, parameters.is_empty())? {
            if self.eat(Kind::Ellipsis) {
                self.expect(Kind::RightParen)?;
                return Ok((parameters, true));
            }
            parameters.push(parameter(self)?);
        }
        Ok((parameters, false))
    }

    /// An optional `addrspace(N)`.
    pub(super) fn address_space(&mut self) -> Result<u32> {
        if self.eat_word("addrspace") {
            self.parenthesized(Self::number)
        } else {
            Ok(0)
        }
    }
}

fn has_no_address(ty: &Type) -> bool {
    matches!(ty, Type::Void | Type::Label | Type::Metadata | Type::Token)
}

pub(super) fn check_return_type(ty: &Type) -> Result<(), String> {
    match ty {
        Type::Label | Type::Metadata | Type::Function(_) => {
            Err(format!("a function cannot return `{ty}`"))
        }
        _ => Ok(()),
    }
}

fn simple_type(word: &str) -> Option<Type> {
    Some(match word {
        "void" => Type::Void,
        "label" => Type::Label,
        "metadata" => Type::Metadata,
        "token" => Type::Token,
        "x86_mmx" | "x86_amx" => Type::Target(word.into()),
        _ => Type::Float(FloatKind::from_keyword(word)?),
    })
}

/// The digits of `i32`.
fn int_width(word: &str) -> Option<&str> {
    let digits = word.strip_prefix('i')?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(digits)
}
