//! Condition codes.

use crate::int::Int;
use crate::opcode::Extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

use Condition::*;

impl Condition {
    pub(crate) const ALL: [Self; 10] = [Eq, Ne, Lt, Le, Gt, Ge, Ult, Ule, Ugt, Uge];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|condition| condition.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Eq => "seteq",
            Ne => "setne",
            Lt => "setlt",
            Le => "setle",
            Gt => "setgt",
            Ge => "setge",
            Ult => "setult",
            Ule => "setule",
            Ugt => "setugt",
            Uge => "setuge",
        }
    }

    /// The condition that holds when this one does not.
    pub(crate) fn inverse(self) -> Self {
        match self {
            Eq => Ne,
            Ne => Eq,
            Lt => Ge,
            Le => Gt,
            Gt => Le,
            Ge => Lt,
            Ult => Uge,
            Ule => Ugt,
            Ugt => Ule,
            Uge => Ult,
        }
    }

    /// The condition that means the same with the operands exchanged.
    pub(crate) fn swapped(self) -> Self {
        match self {
            Eq | Ne => self,
            Lt => Gt,
            Le => Ge,
            Gt => Lt,
            Ge => Le,
            Ult => Ugt,
            Ule => Uge,
            Ugt => Ult,
            Uge => Ule,
        }
    }

    pub(crate) fn unsigned(self) -> Self {
        match self {
            Lt => Ult,
            Le => Ule,
            Gt => Ugt,
            Ge => Uge,
            _ => self,
        }
    }

    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Eq | Ne)
    }

    /// Whether it is `>` or `<=`, which processors often leave to swapped operands.
    pub(crate) fn is_reversed(self) -> bool {
        matches!(self, Gt | Le | Ugt | Ule)
    }

    /// How the operands must be widened for the answer to stay the same.
    pub(crate) fn extension(self) -> Extension {
        if self == self.unsigned() {
            Extension::Zero
        } else {
            Extension::Sign
        }
    }

    pub(crate) fn holds(self, left: Int, right: Int) -> bool {
        let order = match self.extension() {
            Extension::Sign => left.signed().cmp(&right.signed()),
            _ => left.unsigned().cmp(&right.unsigned()),
        };
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Lt | Ult => order.is_lt(),
            Le | Ule => order.is_le(),
            Gt | Ugt => order.is_gt(),
            Ge | Uge => order.is_ge(),
        }
    }
}
