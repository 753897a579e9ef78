//! Constants and constant expressions.

use std::sync::Arc;

use crate::{BinaryOp, CastOp, FloatPredicate, GlobalId, IntPredicate, Name, Type};

/// A constant with its type. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub kind: ConstantKind,
}

/// The value of a [`Constant`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// An integer in two's complement. Bits beyond the type's width are zero, and so are a wider
    /// type's bits beyond these 128.
    Int(u128),
    /// An integer with a set bit beyond the low 128, such as `i256 -1`: as many words as the
    /// type needs, least significant first. Bits beyond the type's width are zero.
    WideInt(Arc<[u64]>),
    /// The bits of a floating-point number, in its own type's format.
    Float(u128),
    /// The null pointer, or the token `none`.
    Null,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// `zeroinitializer` of a vector or an aggregate. A scalar's is an `Int`, `Float` or `Null`.
    Zero,
    /// The elements of an array, a struct or a vector.
    Aggregate(Arc<[Constant]>),
    /// An array of `i8` written as `c"text"`.
    Bytes(Arc<[u8]>),
    /// A vector whose elements are all the same.
    Splat(Arc<Constant>),
    /// The address of a variable, a function or an alias.
    Global(GlobalId),
    /// The address of a block; see [`Body::find_block`](crate::Body::find_block).
    BlockAddress {
        /// The function that holds the block.
        function: GlobalId,
        /// The block's label.
        block: Arc<Name>,
    },
    /// A computation on other constants.
    Expr(Arc<ConstantExpr>),
    /// An expression of which only the opcode is kept, such as `shufflevector`.
    Opaque(&'static str),
    /// A metadata argument of a call. Its content is not kept.
    Metadata,
}

/// A computation on constants. Its type is that of the [`Constant`] that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields are named as in the IR")]
pub enum ConstantExpr {
    /// `getelementptr (source_type, base, indices...)`
    GetElementPtr {
        source_type: Type,
        base: Constant,
        indices: Vec<Constant>,
        inbounds: bool,
    },
    /// `op (value to type)`
    Cast { op: CastOp, value: Constant },
    /// `op (left, right)`
    Binary {
        op: BinaryOp,
        left: Constant,
        right: Constant,
    },
    /// `icmp predicate (left, right)`
    ICmp {
        predicate: IntPredicate,
        left: Constant,
        right: Constant,
    },
    /// `fcmp predicate (left, right)`
    FCmp {
        predicate: FloatPredicate,
        left: Constant,
        right: Constant,
    },
    /// `select (condition, if_true, if_false)`
    Select {
        condition: Constant,
        if_true: Constant,
        if_false: Constant,
    },
}

impl Constant {
    /// The value of a [`ConstantKind::Int`], zero-extended.
    pub fn as_unsigned(&self) -> Option<u128> {
        match self.kind {
            ConstantKind::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The value of a [`ConstantKind::Int`], sign-extended from its type, if that fits.
    pub fn as_signed(&self) -> Option<i128> {
        let value = self.as_unsigned()?;
        match u128::BITS.checked_sub(self.ty.int_bits()?) {
            Some(unused) => Some((value << unused).cast_signed() >> unused),
            None => i128::try_from(value).ok(),
        }
    }
}
