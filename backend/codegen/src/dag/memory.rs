//! Loads and stores.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use dagdbg_trace::{Conversion, Name, NodeId, ValueType};

use super::{Dag, Flags, Node, Payload, Value, result};
use crate::opcode::{Extension, Opcode};

/// How a load or a store touches memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    /// The type in memory.
    pub(crate) ty: ValueType,
    /// Present exactly when the value in the register is wider.
    pub(crate) conversion: Option<Conversion>,
    pub(crate) is_volatile: bool,
    pub(crate) is_store: bool,
    pub(crate) place: Place,
}

/// What is known about an address. It is a note, not an operand: all places compare equal, so two
/// loads of one address are one node whatever the IR called it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    /// `%ir.p` or `%stack.0`; empty if unknown, or if nothing is being recorded.
    pub(crate) base: Name,
    pub(crate) base_align: u64,
    pub(crate) offset: u64,
    pub(crate) is_dereferenceable: bool,
}

impl PartialEq for Place {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Place {
    pub(crate) fn aligned(base_align: u64) -> Self {
        Self {
            base_align,
            ..Self::default()
        }
    }

    pub(crate) fn align(&self) -> u64 {
        1 << (self.base_align | self.offset).trailing_zeros().min(32)
    }

    pub(crate) fn plus(&self, offset: u64) -> Self {
        Self {
            offset: self.offset + offset,
            ..self.clone()
        }
    }
}

impl Access {
    pub(crate) fn new(ty: ValueType, place: Place) -> Self {
        Self {
            ty,
            conversion: None,
            is_volatile: false,
            is_store: false,
            place,
        }
    }

    /// `bits` bits of the same memory, from `offset` bytes on.
    pub(crate) fn part(&self, offset: u64, bits: u32) -> Self {
        self.part_as(offset, ValueType::Integer(bits))
    }

    /// A value of type `ty` in the same memory, from `offset` bytes on.
    pub(crate) fn part_as(&self, offset: u64, ty: ValueType) -> Self {
        Self {
            ty,
            place: self.place.plus(offset),
            ..*self
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.ty.store_size().unwrap_or_default()
    }

    pub(crate) fn extension(&self) -> Option<Extension> {
        match self.conversion? {
            Conversion::AnyExtend => Some(Extension::Any),
            Conversion::SignExtend => Some(Extension::Sign),
            Conversion::ZeroExtend => Some(Extension::Zero),
            Conversion::Truncate => None,
        }
    }
}

/// As LLVM prints a `MachineMemOperand`: `(load (s32) from %ir.p + 4, align 2)`.
impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Place {
            base,
            base_align,
            offset,
            is_dereferenceable,
        } = &self.place;
        let volatile = if self.is_volatile { "volatile " } else { "" };
        let (action, preposition) = match (self.is_store, is_dereferenceable) {
            (true, _) => ("store", "into"),
            (false, true) => ("dereferenceable load", "from"),
            (false, false) => ("load", "from"),
        };
        let (bytes, align) = (self.bytes(), self.place.align());
        write!(f, "({volatile}{action} (s{})", 8 * bytes)?;
        match (base.as_str(), offset) {
            ("", 0) => {}
            ("", _) => write!(f, " {preposition} unknown-address + {offset}")?,
            (_, 0) => write!(f, " {preposition} {base}")?,
            (_, _) => write!(f, " {preposition} {base} + {offset}")?,
        }
        if align != bytes {
            write!(f, ", align {align}")?;
        }
        if align != *base_align {
            write!(f, ", basealign {base_align}")?;
        }
        f.write_str(")")
    }
}

/// A load's operands and access.
pub(crate) struct LoadParts {
    pub(crate) chain: Value,
    pub(crate) address: Value,
    pub(crate) access: Access,
}

/// A store's operands and access.
pub(crate) struct StoreParts {
    pub(crate) chain: Value,
    pub(crate) value: Value,
    pub(crate) address: Value,
    pub(crate) access: Access,
}

impl Dag<'_> {
    /// Loads `access.ty` and extends it to `ty`. Returns the value and the chain.
    pub(crate) fn load_as(
        &mut self,
        (extension, ty): (Extension, ValueType),
        chain: Value,
        address: Value,
        mut access: Access,
    ) -> [Value; 2] {
        access.is_store = false;
        access.conversion = (ty != access.ty).then(|| extension.conversion());
        // The offset of an indexed access, which no target here has.
        let offset = self.undef(self.ty(address));
        let node = Node::new(
            Opcode::Load,
            &[ty, ValueType::Chain],
            &[chain, address, offset],
        );
        let node = self.insert(node.with_payload(Payload::Memory(access)));
        [result(node, 0), result(node, 1)]
    }

    /// Returns the value and the chain.
    pub(crate) fn load(&mut self, chain: Value, address: Value, access: Access) -> [Value; 2] {
        self.load_as((Extension::Any, access.ty), chain, address, access)
    }

    /// Stores as much of `value` as `access.ty` holds. Returns the chain.
    pub(crate) fn store(
        &mut self,
        chain: Value,
        value: Value,
        address: Value,
        mut access: Access,
    ) -> Value {
        access.is_store = true;
        access.conversion = (self.ty(value) != access.ty).then_some(Conversion::Truncate);
        let operands = [chain, value, address, self.undef(self.ty(address))];
        let node = Node::new(Opcode::Store, &[ValueType::Chain], &operands);
        result(self.insert(node.with_payload(Payload::Memory(access))), 0)
    }

    /// The address of a part of the object at `address`, which cannot wrap.
    pub(crate) fn address_within(&mut self, address: Value, offset: u64) -> Value {
        let ty = self.ty(address);
        let offset = self.constant(ty, offset.into());
        self.op_with_flags(Opcode::Add, ty, &[address, offset], Flags::NUW)
    }

    /// The address and the access of some bits of what is at `address`. They start at a byte.
    pub(crate) fn bits_in_memory(
        &mut self,
        address: Value,
        whole: &Access,
        bits: Range<u32>,
    ) -> (Value, Access) {
        let offset = match self.context.target.is_big_endian() {
            true => whole.bytes() - u64::from(bits.end.div_ceil(8)),
            false => u64::from(bits.start / 8),
        };
        let address = match offset {
            0 => address,
            _ => self.address_within(address, offset),
        };
        (address, whole.part(offset, bits.end - bits.start))
    }

    pub(crate) fn as_load(&self, node: NodeId) -> Option<LoadParts> {
        let [chain, address] = self.matches(result(node, 0), Opcode::Load)?;
        Some(LoadParts {
            chain,
            address,
            access: self[node].access()?.clone(),
        })
    }

    pub(crate) fn as_store(&self, node: NodeId) -> Option<StoreParts> {
        let [chain, value, address] = self.matches(result(node, 0), Opcode::Store)?;
        Some(StoreParts {
            chain,
            value,
            address,
            access: self[node].access()?.clone(),
        })
    }
}
