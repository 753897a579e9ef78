//! The operands of an instruction that stand for an address.

use std::fmt;

use crate::Name;

/// An object's address, which is known only once the frame is laid out or the program is linked.
/// It displays as in a dump.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// What is there.
    pub object: Object,
    /// Bytes added to the address.
    pub offset: i64,
    /// The name of the relocation that the target asks for, which may be empty.
    pub target_flags: Name,
}

/// What an [`Address`] points at.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// A stack object of the function's own, with the name of its `alloca`, which may be empty.
    Local(u32, Name),
    /// One at a fixed place, counted from the one with the lowest index.
    Fixed(u32),
    /// A variable or a function of the IR.
    Global(Name),
    /// A function that the IR does not declare.
    External(Name),
    /// One of the function's jump tables.
    JumpTable(u32),
    /// An entry of the constant pool.
    Pooled(Name),
    /// A block whose address is taken, with its function: `@f, %ir-block.next`.
    Block(Name),
}

impl Address {
    /// Reads an operand of a dump, if it would print as it was read.
    pub fn parse(text: &str) -> Option<Self> {
        let flagged = text
            .strip_prefix("target-flags(")
            .and_then(|it| it.split_once(") "));
        let (target_flags, rest) = flagged.unwrap_or(("", text));
        let added = |sign: &str| {
            let (object, digits) = rest.rsplit_once(&format!(" {sign} "))?;
            Some((object, format!("{sign}{digits}").parse().ok()?))
        };
        let (object, offset) = added("+").or_else(|| added("-")).unwrap_or((rest, 0));
        let address = Self {
            object: Object::parse(object)?,
            offset,
            target_flags: target_flags.into(),
        };
        (address.to_string() == text).then_some(address)
    }
}

impl Object {
    fn parse(text: &str) -> Option<Self> {
        let (kind, rest) = match text.split_at_checked(1)? {
            ("@", name) => return Some(Self::Global(name.into())),
            ("&", name) => return Some(Self::External(name.into())),
            _ => text.split_once(['.', '('])?,
        };
        Some(match kind {
            "%stack" => {
                let (number, name) = rest.split_once('.').unwrap_or((rest, ""));
                Self::Local(number.parse().ok()?, name.into())
            }
            "%fixed-stack" => Self::Fixed(rest.parse().ok()?),
            "%jump-table" => Self::JumpTable(rest.parse().ok()?),
            "%const" => Self::Pooled(rest.into()),
            "blockaddress" => Self::Block(rest.strip_suffix(')')?.into()),
            _ => return None,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.target_flags.is_empty() {
            write!(f, "target-flags({}) ", self.target_flags)?;
        }
        match self.offset {
            0 => self.object.fmt(f),
            offset @ 1.. => write!(f, "{} + {offset}", self.object),
            offset => write!(f, "{} - {}", self.object, offset.unsigned_abs()),
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(number, name) if name.is_empty() => write!(f, "%stack.{number}"),
            Self::Local(number, name) => write!(f, "%stack.{number}.{name}"),
            Self::Fixed(number) => write!(f, "%fixed-stack.{number}"),
            Self::Global(name) => write!(f, "@{name}"),
            Self::External(name) => write!(f, "&{name}"),
            Self::JumpTable(number) => write!(f, "%jump-table.{number}"),
            Self::Pooled(name) => write!(f, "%const.{name}"),
            Self::Block(name) => write!(f, "blockaddress({name})"),
        }
    }
}
