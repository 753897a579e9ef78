//! The constants in an initializer that the linker has to finish.

use std::fmt;

use dagdbg_ir::{BinaryOp, CastOp, Constant, ConstantExpr, ConstantKind, DataLayout, Module, Type};

use super::data::is_blank;
use super::symbols;
use crate::fault::{Fault, Result};
use crate::int::Int;
use crate::layout::constant_offset;

/// A symbol, less another, plus an offset.
#[derive(Default)]
pub(super) struct Sum {
    plus: Option<String>,
    minus: Option<String>,
    offset: i64,
}

impl Sum {
    pub(super) fn of(module: &Module, layout: &DataLayout, value: &Constant) -> Result<Self> {
        let sum = Self::find(module, layout, value);
        sum.ok_or_else(|| Fault::unsupported("this constant in an initializer"))
    }

    fn find(module: &Module, layout: &DataLayout, value: &Constant) -> Option<Self> {
        let sum = |part| Self::find(module, layout, part);
        let expression = match &value.kind {
            ConstantKind::Expr(expression) => &**expression,
            ConstantKind::Global(id) => {
                return Some(Self::symbol(symbols::name(module.global(*id))));
            }
            ConstantKind::BlockAddress { function, block } => {
                return Some(Self::symbol(symbols::taken_label(*function, block)));
            }
            _ if is_blank(value) => return Some(Self::default()),
            _ => return Some(Self::number(value.as_signed()? as i64)),
        };
        match expression {
            ConstantExpr::Cast { op, value: from } => match (op, from.as_unsigned()) {
                (CastOp::IntToPtr, Some(address)) => Some(Self::number(
                    Int::new(layout.pointer_bits(), address).signed() as i64,
                )),
                (CastOp::PtrToInt, _) => Some(sum(from)?.zero_extended(layout.pointer_bits())),
                _ => sum(from).filter(|_| keeps_address(*op, &value.ty)),
            },
            ConstantExpr::Binary { op, left, right } => match op {
                BinaryOp::Add => sum(left)?.add(sum(right)?),
                BinaryOp::Sub => sum(left)?.add(sum(right)?.negated()),
                _ => None,
            },
            ConstantExpr::GetElementPtr {
                source_type,
                base,
                indices,
                ..
            } => {
                let offset = constant_offset(module, layout, source_type, indices.iter().map(Some));
                sum(base)?.add(Self::number(offset?))
            }
            _ => None,
        }
    }

    fn symbol(name: String) -> Self {
        Self {
            plus: Some(name),
            ..Self::default()
        }
    }

    fn number(offset: i64) -> Self {
        Self {
            offset,
            ..Self::default()
        }
    }

    fn add(self, other: Self) -> Option<Self> {
        let one =
            |a: Option<String>, b: Option<String>| (a.is_none() || b.is_none()).then(|| a.or(b));
        let offset = self.offset.wrapping_add(other.offset);
        match (one(self.plus, other.plus)?, one(self.minus, other.minus)?) {
            (plus, minus) if plus == minus => Some(Self::number(offset)),
            (plus, minus) => Some(Self {
                plus,
                minus,
                offset,
            }),
        }
    }

    /// An address that is a plain number has no sign.
    fn zero_extended(self, bits: u32) -> Self {
        match (&self.plus, &self.minus) {
            (None, None) => {
                Self::number(Int::from_signed(bits, self.offset.into()).unsigned() as i64)
            }
            _ => self,
        }
    }

    fn negated(self) -> Self {
        Self {
            plus: self.minus,
            minus: self.plus,
            offset: self.offset.wrapping_neg(),
        }
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.plus, self.offset) {
            (Some(name), 0) => f.write_str(name)?,
            (Some(name), offset) => write!(f, "{name}{offset:+}")?,
            (None, offset) => write!(f, "{offset}")?,
        }
        self.minus.iter().try_for_each(|name| write!(f, "-{name}"))
    }
}

fn keeps_address(cast: CastOp, to: &Type) -> bool {
    use CastOp::*;
    matches!(cast, Bitcast | IntToPtr | AddrSpaceCast | Trunc) && (to.is_int() || to.is_pointer())
}
