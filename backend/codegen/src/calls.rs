//! Calls, arguments and returns, as the target's calling convention has them.

mod convention;
mod incoming;
mod outgoing;
mod parts;

use dagdbg_trace::ValueType;

pub(crate) use incoming::{lower_arguments, lower_return};
pub(crate) use outgoing::{Call, LoweredCall, external, lower_call, lower_libcall};
pub(crate) use parts::{join, split};

use crate::dag::Extension;

/// How one scalar argument or result is declared.
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) ty: ValueType,
    /// What `signext` or `zeroext` promises about the rest of its register.
    pub(crate) extension: Extension,
    /// What it points at, if the callee gets its own copy of that.
    pub(crate) by_value: Option<Object>,
    /// It is one of the `...`.
    pub(crate) is_variadic: bool,
    /// It is a member of an aggregate, and not the first.
    pub(crate) is_later_member: bool,
    /// How many parts the members after it have.
    pub(crate) later_parts: u32,
}

/// A piece of memory.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub(crate) size: u64,
    pub(crate) align: u64,
}

impl Parameter {
    pub(crate) fn plain(ty: ValueType) -> Self {
        Self {
            ty,
            extension: Extension::Any,
            by_value: None,
            is_variadic: false,
            is_later_member: false,
            later_parts: 0,
        }
    }
}
