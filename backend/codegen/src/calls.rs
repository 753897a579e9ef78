//! Calls, arguments and returns, as the target's calling convention has them.

mod assigner;
pub(crate) mod block_copy;
mod convention;
mod incoming;
mod outgoing;
mod parts;
mod runtime;
mod sequence;
mod signature;

use dagdbg_trace::ValueType;

pub(crate) use convention::{fit_result_registers, is_passed_indirectly, result_registers};
pub(crate) use incoming::{Incoming, lower_arguments, lower_return, store_results};
pub(crate) use outgoing::{Call, LoweredCall, Tail, lower_call};
pub(crate) use parts::{join, split};
pub(crate) use runtime::{call_runtime, libgcc_name, lower_libcall, runtime_call};
pub(crate) use sequence::{CallSequence, RegisterCopies, copy_from_registers};
pub(crate) use signature::signature;

use crate::dag::{Access, Place};
use crate::description::Description;
use crate::opcode::Extension;

/// How one scalar argument or result is declared.
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) ty: ValueType,
    /// What `signext` or `zeroext` promises about the rest of its register.
    pub(crate) extension: Extension,
    /// What it points at, if the callee gets its own copy of that.
    pub(crate) by_value: Option<Object>,
    /// It is marked `inreg`.
    pub(crate) is_in_register: bool,
    /// It is marked `sret`.
    pub(crate) is_struct_result: bool,
    /// It is one of the `...`.
    pub(crate) is_variadic: bool,
    /// It is a member of an aggregate, and not the first.
    pub(crate) is_later_member: bool,
    /// How many parts the members after it have.
    pub(crate) later_parts: u32,
    /// Where it lies in the whole result, if that is returned in memory.
    pub(crate) offset: u64,
    /// The alignment of that whole result.
    pub(crate) whole_align: u64,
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
            is_in_register: false,
            is_struct_result: false,
            is_variadic: false,
            is_later_member: false,
            later_parts: 0,
            offset: 0,
            whole_align: u64::MAX,
        }
    }

    /// Tells each member of an aggregate how many parts follow it.
    pub(crate) fn count_later_parts(target: &Description, members: &mut [Self]) {
        let mut parts = 0;
        for member in members.iter_mut().rev() {
            member.later_parts = parts;
            parts = match member.is_later_member {
                true => parts + target.passed_parts(member.ty).1,
                false => 0,
            };
        }
    }

    /// How it is read or written in a result that is returned in memory.
    fn access(&self, stack_align: u64) -> Access {
        let whole = Place::aligned(self.whole_align.min(stack_align));
        Access::new(self.ty, whole.plus(self.offset))
    }
}
