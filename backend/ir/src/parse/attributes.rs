//! Attributes and calling conventions.
//!
//! Each LLVM release adds attributes, so any word that cannot be something else is taken for one.

use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use super::Parser;
use crate::error::Result;
use crate::text::Kind;
use crate::{Attributes, CallingConvention, Promises, Type, limits};

const SPECIAL_PLACES: [&str; 7] = [
    "nest",
    "inalloca",
    "preallocated",
    "alignstack",
    "swiftself",
    "swiftasync",
    "swifterror",
];

impl Parser<'_> {
    pub(super) fn calling_convention(&mut self) -> Result<CallingConvention> {
        let word = self.word();
        if let Some(digits) = word.strip_prefix("cc")
            && let Ok(number) = digits.parse()
        {
            self.advance();
            return Ok(numbered_convention(number));
        }
        if !is_convention(word) {
            return Ok(CallingConvention::C);
        }
        self.advance();
        Ok(match word {
            "cc" => numbered_convention(self.number()?),
            "ccc" => CallingConvention::C,
            "fastcc" => CallingConvention::Fast,
            "coldcc" => CallingConvention::Cold,
            _ if self.at(Kind::LeftParen) => {
                let parameter: u32 = self.parenthesized(Self::number)?;
                CallingConvention::Other(format_smolstr!("{word}({parameter})"))
            }
            _ => CallingConvention::Other(word.into()),
        })
    }

    /// The attributes before a return type.
    pub(super) fn return_attributes(&mut self) -> Result<Attributes> {
        // A word just before the function's name is a mistyped type, and is reported as one.
        self.attributes(None, |parser| {
            parser.at_type_keyword()
                || parser.word() == "addrspace"
                || parser.peek().kind == Kind::Global
        })
    }

    /// The attributes after the type of a parameter.
    pub(super) fn parameter_attributes(&mut self, ty: &Type) -> Result<Attributes> {
        self.attributes(ty.pointee(), Self::at_type_keyword)
    }

    /// The attributes between the type and the value of an argument.
    pub(super) fn argument_attributes(&mut self, ty: &Type) -> Result<Attributes> {
        // Likewise, an argument's last word is a mistyped value.
        self.attributes(ty.pointee(), |parser| {
            parser.at_constant_keyword()
                || matches!(parser.peek().kind, Kind::Comma | Kind::RightParen)
        })
    }

    fn attributes(
        &mut self,
        pointee: Option<&Type>,
        at_end: fn(&Self) -> bool,
    ) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        let mut promises = Promises::default();
        loop {
            match self.token.kind {
                Kind::String => drop(self.function_attribute()?),
                Kind::Word if !at_end(self) => {
                    self.attribute(pointee, &mut attributes, &mut promises)?
                }
                _ => break,
            }
        }
        // With `byval`, the alignment is that of the callee's copy.
        promises.align = attributes.align.filter(|_| attributes.byval.is_none());
        attributes.promises = promises.shared();
        Ok(attributes)
    }

    fn attribute(
        &mut self,
        pointee: Option<&Type>,
        attributes: &mut Attributes,
        promises: &mut Promises,
    ) -> Result<()> {
        let token = self.advance();
        match self.spelling(token) {
            "zeroext" => attributes.zeroext = true,
            "signext" => attributes.signext = true,
            "inreg" => attributes.inreg = true,
            "returned" => attributes.returned = true,
            "noalias" => attributes.noalias = true,
            "sret" => attributes.sret = true,
            "byval" => attributes.byval = Some(self.byval_type(pointee)?),
            "elementtype" => attributes.elementtype = Some(self.parenthesized(Self::pointee_type)?),
            "align" if self.at(Kind::LeftParen) => {
                attributes.align = Some(self.parenthesized(Self::alignment)?)
            }
            "align" => attributes.align = Some(self.alignment()?),
            word => {
                self.promising_attribute(word, promises)?;
                let special = SPECIAL_PLACES.into_iter().find(|known| *known == word);
                attributes.special_place = attributes.special_place.or(special);
            }
        }
        if attributes.zeroext && attributes.signext {
            return Err(self.error(token.span, "a value cannot be both `zeroext` and `signext`"));
        }
        if self.at(Kind::LeftParen) {
            self.skip_group()?;
        }
        Ok(())
    }

    /// Up to LLVM 11 the type may be left to the pointer.
    fn byval_type(&mut self, pointee: Option<&Type>) -> Result<Type> {
        match pointee {
            Some(pointee) if !self.at(Kind::LeftParen) => {
                self.check(self.previous.span, self.module.check_sized(pointee))?;
                Ok(pointee.clone())
            }
            _ => self.parenthesized(Self::sized_type),
        }
    }

    /// The number after `align`.
    pub(super) fn alignment(&mut self) -> Result<u64> {
        let bytes: u64 = self.number()?;
        if !bytes.is_power_of_two() || bytes > limits::ALIGN {
            let message = format!(
                "an alignment must be a power of two, at most {}",
                limits::ALIGN
            );
            return Err(self.error(self.previous.span, message));
        }
        Ok(bytes)
    }

    /// One of `nounwind`, `memory(none)`, `alignstack=8`, `"key"` and `"key"="value"`.
    pub(super) fn function_attribute(&mut self) -> Result<(SmolStr, SmolStr)> {
        let key = match self.token.kind {
            Kind::String => self.string()?.into(),
            Kind::Word => {
                let token = self.advance();
                self.spelling(token).into()
            }
            _ => return Err(self.unexpected("an attribute")),
        };
        let value = if self.at(Kind::LeftParen) {
            let start = self.token.span;
            self.skip_group()?;
            let group = &self.module.text[self.since(start).range()];
            group[1..group.len() - 1].into()
        } else if !self.eat(Kind::Equals) {
            SmolStr::default()
        } else if self.at(Kind::Integer) {
            self.number::<u64>()?.to_smolstr()
        } else {
            self.string()?.into()
        };
        Ok((key, value))
    }
}

fn is_convention(word: &str) -> bool {
    const FAMILIES: [&str; 6] = ["amdgpu_", "ptx_", "spir_", "aarch64_", "riscv_", "x86_"];
    let is_type = matches!(word, "x86_fp80" | "x86_mmx" | "x86_amx");
    word.ends_with("cc") || (!is_type && FAMILIES.iter().any(|family| word.starts_with(family)))
}

fn numbered_convention(number: u32) -> CallingConvention {
    match number {
        0 => CallingConvention::C,
        8 => CallingConvention::Fast,
        9 => CallingConvention::Cold,
        69 => CallingConvention::Other("msp430_intrcc".into()),
        _ => CallingConvention::Other(format_smolstr!("cc{number}")),
    }
}
