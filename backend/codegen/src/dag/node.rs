//! An `SDNode`.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dagdbg_ir::FloatPredicate;
use dagdbg_trace::{BlockNumber, IrLine, Name, NodeId, ValueType};
use num_bigint::BigUint;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::{Access, Value};
use crate::int::Int;
use crate::machine::{FrameIndex, Reg};
use crate::opcode::{Condition, Opcode};
use crate::symbol::Symbol;
use crate::types::bits_of;

pub(crate) struct Node {
    pub(crate) opcode: Opcode,
    /// Values first, then a chain, then glue.
    pub(crate) types: SmallVec<[ValueType; 3]>,
    pub(crate) operands: SmallVec<[Value; 4]>,
    pub(crate) payload: Payload,
    pub(crate) flags: Flags,
    pub(crate) line: Option<IrLine>,
    pub(crate) is_alive: bool,
    /// How many of the target's rules it took to make it, each working on what the last had made.
    pub(crate) rule_depth: u16,
    /// The hash under which equal nodes find it, if they can.
    pub(super) shared_as: Option<u64>,
    pub(super) uses: SmallVec<[Use; 2]>,
    /// For each operand, where it stands in the use list of the node that it points at.
    pub(super) use_positions: SmallVec<[u32; 4]>,
}

/// An `SDUse`: one operand slot.
#[derive(Clone, Copy)]
pub(super) struct Use {
    pub(super) user: NodeId,
    pub(super) operand: u32,
}

/// What a node holds besides operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Payload {
    None,
    /// An integer, or the bits of a float.
    Constant(Int),
    /// An integer that is too wide for an [`Int`].
    WideConstant(Arc<BigUint>),
    Register(Reg),
    Frame(FrameIndex),
    Type(ValueType),
    Condition(Condition),
    FloatCondition(FloatPredicate),
    /// For each element of a shuffle, where it is in the two operands, unless it is undefined.
    Mask(Arc<[Option<u32>]>),
    Block {
        number: BlockNumber,
        name: Name,
    },
    Symbol(Symbol),
    Memory(Access),
    /// How many bytes of a stack object come to life or die.
    Lifetime(u64),
}

bitflags::bitflags! {
    /// Promises that make the result poison when they are broken, and the fast-math licences.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const NNAN = 1 << 3;
        const NINF = 1 << 4;
        const NSZ = 1 << 5;
        const ARCP = 1 << 6;
        const CONTRACT = 1 << 7;
        const AFN = 1 << 8;
        const REASSOC = 1 << 9;
    }
}

impl Node {
    pub(crate) fn new(opcode: Opcode, types: &[ValueType], operands: &[Value]) -> Self {
        Self {
            opcode,
            types: SmallVec::from_slice(types),
            operands: SmallVec::from_slice(operands),
            payload: Payload::None,
            flags: Flags::empty(),
            line: None,
            is_alive: true,
            rule_depth: 0,
            shared_as: None,
            uses: SmallVec::new(),
            use_positions: SmallVec::new(),
        }
    }

    pub(crate) fn with_payload(mut self, payload: Payload) -> Self {
        self.payload = payload;
        self
    }

    /// All that two nodes must agree in to be the same node.
    pub(super) fn key(&self) -> (Opcode, &[ValueType], &[Value], &Payload) {
        (self.opcode, &self.types, &self.operands, &self.payload)
    }

    /// Nodes that differ only in their later types are rare, so those are left out.
    pub(super) fn key_hash(&self) -> u64 {
        let mut hasher = FxHasher::default();
        (self.opcode, bits_of(self.types[0]), &self.payload).hash(&mut hasher);
        for operand in &self.operands {
            hasher.write_u64(u64::from(operand.result) << 32 | u64::from(operand.node.0));
        }
        hasher.finish()
    }

    pub(crate) fn makes_glue(&self) -> bool {
        self.types.last() == Some(&ValueType::Glue)
    }

    /// The access of a load or a store.
    pub(crate) fn access(&self) -> Option<&Access> {
        match &self.payload {
            Payload::Memory(access) => Some(access),
            _ => None,
        }
    }
}
