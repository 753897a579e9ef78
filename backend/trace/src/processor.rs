//! What a simulator must know of a processor, and of how its functions call each other.

use std::sync::Arc;

use crate::{AddressPart, Architecture, FloatType, InstructionInfo, Location, Name};

/// A processor, as its description has it.
#[derive(Clone, Debug)]
pub struct Processor {
    /// What each instruction does.
    pub instructions: Arc<[InstructionInfo]>,
    /// What its own nodes do.
    pub architecture: Arc<Architecture>,
    /// Its registers, parts included.
    pub registers: Vec<RegisterInfo>,
    /// The width of each register class and of each part of a register, by its name in a dump.
    pub widths: Vec<(Name, u32)>,
    /// The part of an address that each relocation stands for, by its name in a dump.
    pub relocations: Vec<(Name, AddressPart)>,
    /// The stack pointer.
    pub stack_pointer: RegisterId,
    /// What it must be a multiple of at a call.
    pub stack_align: u64,
    /// Where a call leaves the address to return to. Without one, it pushes that.
    pub link_register: Option<RegisterId>,
    /// The register that comparisons write, if they write one.
    pub flags: Option<RegisterId>,

    /// The registers that a function must leave as it found them.
    pub saved_registers: Vec<RegisterId>,
    /// The definition that lists those.
    pub saved_registers_source: Source,
    /// The definition that says where arguments go.
    pub arguments_source: Source,
}

/// A definition's name and place.
pub type Source = (Name, Location);

/// A position in [`Processor::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegisterId(pub usize);

/// One register.
#[derive(Clone, Debug)]
pub struct RegisterInfo {
    /// As dumps print it, without its `$`.
    pub name: Name,
    /// As assembly has it.
    pub assembly_name: Name,
    /// How many bits it has.
    pub width: u32,
    /// The widest register of which it is the low part, or else itself.
    pub whole: RegisterId,
    /// Whether it always reads as zero.
    pub is_constant: bool,
    /// Whether the allocator leaves it alone.
    pub is_reserved: bool,
}

/// Says where the arguments and the results of a call go.
pub trait Conventions: Sync {
    /// `None` if they have no place.
    fn assign(&self, prototype: &Prototype) -> Option<Signature>;
}

/// What a call passes and gets back. An aggregate is listed member by member.
#[derive(Clone, Debug, Default)]
pub struct Prototype {
    /// The callee, if it is a helper of the runtime, which may have a convention of its own.
    pub helper: Option<Name>,
    /// The arguments.
    pub arguments: Vec<Member>,
    /// The results.
    pub results: Vec<Member>,
    /// Whether the callee is variadic.
    pub is_variadic: bool,
}

/// A scalar or a vector that is passed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Member {
    /// The width of the scalar, or of each element.
    pub width: u32,
    /// What those bits are, if not an integer.
    pub float: Option<FloatType>,
    /// Whether it is marked `inreg`.
    pub is_in_register: bool,
    /// Whether it is marked `sret`.
    pub is_struct_result: bool,
    /// Whether it is marked `signext` or `zeroext`, and if so, whether it is the first.
    pub is_signed: Option<bool>,
    /// How many elements it has, if it is a vector.
    pub lanes: Option<u32>,
    /// The size and the alignment of what it points at, if the callee gets a copy of that.
    pub copied: Option<(u64, u64)>,
    /// Whether it is one of the `...`.
    pub is_variadic: bool,
    /// Whether it is of the same aggregate as the member before it.
    pub is_later_member: bool,
}

/// Where each member of a [`Prototype`] goes.
#[derive(Clone, Debug)]
pub struct Signature {
    /// One for each argument.
    pub arguments: Vec<Passing>,
    /// Where the results go.
    pub results: Returning,
    /// How much of the stack the arguments take.
    pub stack_bytes: u64,
}

/// How one argument travels.
#[derive(Clone, Debug)]
pub enum Passing {
    /// In these places: element by element, and the low part of each first.
    Parts(Vec<Slot>, PassedAs),
    /// As the address of a copy, in which each element has been widened to so many bits.
    Indirect(Slot, u32),
    /// What it points at is copied to this offset on the stack. These registers carry its first
    /// words in place of the stack.
    Copied(u64, Vec<RegisterId>),
}

/// How a value fills its places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassedAs {
    /// Each element is an integer, in the low bits.
    Integers,
    /// An integer is in the upper bits.
    UpperBits,
    /// A vector is one integer, as it would lie in memory.
    Packed,
    /// Each element is a float in one place, with ones above it.
    Floats,
}

/// How results travel.
#[derive(Clone, Debug)]
pub enum Returning {
    /// The parts of each, as in [`Passing::Parts`].
    Parts(Vec<(Vec<Slot>, PassedAs)>),
    /// In memory, whose address the caller passes here.
    Memory(Slot),
}

/// A place for so many bits.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// How many.
    pub width: u32,
    /// Where.
    pub home: Home,
}

/// Where a [`Slot`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// In a register.
    Register(RegisterId),
    /// So many bytes above the first argument on the stack.
    Stack(u64),
}
