//! The attributes that change how values are passed, or what they may be.

use std::sync::Arc;

use crate::{Promises, Type};

/// The attributes of a parameter, an argument or a result. Others are read and dropped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// The value is zero-extended to fill its register.
    pub zeroext: bool,
    /// The value is sign-extended to fill its register.
    pub signext: bool,
    /// The value prefers a register.
    pub inreg: bool,
    /// An attribute that gives the value a register or a place of its own, such as `nest`.
    pub special_place: Option<&'static str>,
    /// The function returns this argument.
    pub returned: bool,
    /// The pointer says where to write the function's result.
    pub sret: bool,
    /// The callee gets its own copy of what the pointer points at, which has this type.
    pub byval: Option<Type>,
    /// The type behind an indirect operand of inline assembly.
    pub elementtype: Option<Type>,
    /// The alignment in bytes of what the pointer points at.
    pub align: Option<u64>,
    /// What is written through this pointer is not reached through any other.
    pub noalias: bool,
    /// What the value may be, if anything is said of that.
    pub promises: Option<Arc<Promises>>,
}

/// The convention of a function or a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum CallingConvention {
    /// `ccc`, or none written.
    #[default]
    C,
    /// `fastcc`
    Fast,
    /// `coldcc`
    Cold,
    /// Any other, as LLVM prints it: `msp430_intrcc`, `tailcc`, `cc94`.
    Other(smol_str::SmolStr),
}
