//! What `call`, `invoke` and `callbr` have in common.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::{
    Attributes, CallingConvention, Constant, ConstantKind, FunctionType, GlobalId, Operand,
};

/// A call site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The marker before `call`.
    pub tail: TailKind,
    /// The convention written at the call.
    pub convention: CallingConvention,
    /// The type that the callee is called as. With opaque pointers it need not be the callee's.
    pub ty: Arc<FunctionType>,
    /// What is called.
    pub callee: Callee,
    /// The fixed arguments, then the variable ones.
    pub arguments: Vec<Argument>,
    /// The result's attributes, as written at the call.
    pub return_attributes: Attributes,
    /// Whether the call itself is marked `returns_twice`. The callee may be, too.
    pub returns_twice: bool,
    /// The tag of its first operand bundle, such as `deopt`. The operands are not kept.
    pub bundle: Option<SmolStr>,
}

impl Call {
    /// The global that is called, unless the callee is computed or is inline assembly.
    pub fn direct_callee(&self) -> Option<GlobalId> {
        match &self.callee {
            Callee::Operand(Operand::Constant(Constant {
                kind: ConstantKind::Global(id),
                ..
            })) => Some(*id),
            _ => None,
        }
    }
}

/// Whether a call may, must or must not be a tail call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TailKind {
    /// No marker.
    #[default]
    None,
    /// `tail`
    Tail,
    /// `musttail`
    MustTail,
    /// `notail`
    NoTail,
}

/// What a call runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A pointer to a function.
    Operand(Operand),
    /// Inline assembly.
    InlineAsm(InlineAsm),
}

/// A piece of inline assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    /// The template, with the IR's escapes resolved.
    pub text: String,
    /// The constraints, separated by commas.
    pub constraints: String,
    /// Whether it is marked `sideeffect`.
    pub side_effects: bool,
    /// Whether it is marked `alignstack`.
    pub align_stack: bool,
}

/// An argument of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// What is passed.
    pub value: Operand,
    /// Its attributes, as written at the call.
    pub attributes: Attributes,
}
