//! Reads a detail as a dump prints it. Logs and saved runs both come in through here.

use super::{Access, Conversion, Detail, Label};
use crate::{Register, ValueType};

impl Detail {
    /// Reads what follows a node's opcode and flags. Whatever would not print as it was read stays
    /// text.
    pub fn parse(opcode: &str, text: &str) -> Self {
        let parsed = typed(opcode, text).filter(|parsed| parsed.to_string() == text);
        parsed.unwrap_or_else(|| Self::Verbatim(text.into()))
    }
}

fn typed(opcode: &str, text: &str) -> Option<Detail> {
    if text.is_empty() {
        return Some(Detail::None);
    }
    let (text, target_flags) = match text.rsplit_once(" [TF=") {
        Some((text, flags)) => (text, flags.strip_suffix(']')?.parse().ok()?),
        None => (text, 0),
    };
    let bracketed = || text.strip_prefix('<')?.strip_suffix('>');
    let with_offset = || {
        let (name, offset) = text.strip_prefix('<')?.rsplit_once("> ")?;
        Some((name, offset.trim_start_matches("+ ").parse().ok()?))
    };
    let labelled = |label, offset| Detail::Label {
        label,
        offset,
        target_flags,
    };
    let opcode = opcode.trim_start_matches("Opaque");
    Some(match opcode.trim_start_matches("Target") {
        "Constant" => constant(bracketed()?)?,
        "ConstantFP" => Detail::RoundedFloat(bracketed()?.into()),
        "FrameIndex" => Detail::FrameIndex(bracketed()?.parse().ok()?),
        "Register" => Detail::Register(Register::parse(text.trim_start())?),
        "ValueType" => Detail::Type(ValueType::parse(text.strip_prefix(':')?)?),
        "ExternalSymbol" => Detail::External {
            symbol: text.trim_matches('\'').into(),
            target_flags,
        },
        "GlobalAddress" | "GlobalTLSAddress" => {
            let (global, offset) = with_offset()?;
            Detail::Global {
                global: global.into(),
                offset,
                target_flags,
            }
        }
        "JumpTable" => labelled(Label::JumpTable(bracketed()?.parse().ok()?), 0),
        "BlockAddress" => {
            with_offset().map(|(it, offset)| labelled(Label::Block(it.into()), offset))?
        }
        "ConstantPool" => {
            let (constant, offset) = with_offset()?;
            let (bits, value) = constant.strip_prefix('i')?.split_once(' ')?;
            let (bits, value) = (bits.parse().ok()?, value.parse().ok()?);
            labelled(Label::Pooled { bits, value }, offset)
        }
        "vector_shuffle" => {
            Detail::Shuffle(bracketed()?.split(',').map(|it| it.parse().ok()).collect())
        }
        "lifetime.start" | "lifetime.end" => {
            Detail::Lifetime(bracketed()?.strip_prefix("0 to ")?.parse().ok()?)
        }
        "load" | "store" => memory(bracketed()?)?,
        _ => return None,
    })
}

fn constant(digits: &str) -> Option<Detail> {
    let is_number = digits
        .trim_start_matches('-')
        .bytes()
        .all(|it| it.is_ascii_digit());
    let wide = || is_number.then(|| Detail::WideConstant(digits.into()));
    digits.parse().ok().map(Detail::Constant).or_else(wide)
}

/// `(load (s8) from %ir.p), sext from i8`. Anything else after the access, such as an indexed
/// load's `<post-inc>`, is not understood.
fn memory(text: &str) -> Option<Detail> {
    let (access, rest) = text.split_at(text.rfind(')')? + 1);
    let conversion = match rest {
        "" => None,
        _ => Some(conversion(rest.strip_prefix(", ")?)?),
    };
    let access = Access::parse(access).into();
    Some(Detail::Memory { access, conversion })
}

fn conversion(text: &str) -> Option<(Conversion, ValueType)> {
    use Conversion::*;
    let (words, ty) = text.rsplit_once(' ')?;
    let mut all = [AnyExtend, SignExtend, ZeroExtend, Truncate].into_iter();
    Some((
        all.find(|it| it.to_string() == words)?,
        ValueType::parse(ty)?,
    ))
}

impl Access {
    /// Reads a memory operand such as `(volatile load (s32) from %ir.p + 4, align 2)`.
    pub fn parse(text: &str) -> Self {
        let field = |start| text.split_once(start)?.1.split([',', ')']).next();
        let place = field(" from ").or_else(|| field(" into "));
        let place = place
            .filter(|it| !it.starts_with("unknown-address"))
            .unwrap_or_default();
        let (base, offset) = place.split_once(" + ").unwrap_or((place, "0"));
        Self {
            text: text.into(),
            is_volatile: text.contains("(volatile "),
            has_range: text.contains("!range"),
            align: field(", align ").and_then(|digits| digits.parse().ok()),
            place: (offset.parse().ok())
                .filter(|_| !base.is_empty())
                .map(|it| (base.into(), it)),
        }
    }
}
