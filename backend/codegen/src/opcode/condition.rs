//! Condition codes.

use dagdbg_ir::FloatPredicate;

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

/// With the names that dumps give them.
pub(crate) const FLOAT_CONDITIONS: [(FloatPredicate, &str); 14] = [
    (FloatPredicate::Oeq, "setoeq"),
    (FloatPredicate::Ogt, "setogt"),
    (FloatPredicate::Oge, "setoge"),
    (FloatPredicate::Olt, "setolt"),
    (FloatPredicate::Ole, "setole"),
    (FloatPredicate::One, "setone"),
    (FloatPredicate::Ord, "seto"),
    (FloatPredicate::Uno, "setuo"),
    (FloatPredicate::Ueq, "setueq"),
    (FloatPredicate::Ugt, "setugt"),
    (FloatPredicate::Uge, "setuge"),
    (FloatPredicate::Ult, "setult"),
    (FloatPredicate::Ule, "setule"),
    (FloatPredicate::Une, "setune"),
];

/// A `CondCode` of a description. Some, such as `SETULT`, serve both integers and floats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct CondCode {
    pub(crate) integer: Option<Condition>,
    pub(crate) float: Option<FloatPredicate>,
    /// As dumps print it.
    pub(crate) name: &'static str,
}

impl CondCode {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let integer = Condition::named(&name);
        let float = FLOAT_CONDITIONS
            .into_iter()
            .find(|(_, known)| *known == name);
        Some(Self {
            integer,
            float: float.map(|(predicate, _)| predicate),
            name: integer
                .map(Condition::name)
                .or(float.map(|(_, name)| name))?,
        })
    }
}
