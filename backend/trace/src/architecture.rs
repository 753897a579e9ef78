//! What is true of a machine, as far as running its nodes needs it.

use crate::{Name, RegisterFile, Term};

/// Facts that a target's description states, or that a real llc's run borrows by its triple.
/// Whatever is absent is unknown, and is not guessed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Architecture {
    /// Where a value's bytes go in memory.
    pub byte_order: Option<ByteOrder>,
    /// As dumps print it, without its `$`.
    pub stack_pointer: Option<Name>,
    /// A register that stands for zero as the base of an address.
    pub absolute_base: Option<Name>,
    /// Whether its lowering relies on a shift using only the low bits of its count.
    pub masks_shift_counts: bool,
    /// Whether it relies on a shift by its width or more, up to 255, leaving none of the bits.
    pub saturates_shift_counts: bool,
    /// How it finds a thread's variables.
    pub threads: Option<Threads>,
    /// Whether an `alloca` only moves the stack pointer, and a jump table holds whole addresses.
    pub has_plain_lowering: bool,
    /// What its own nodes do.
    pub nodes: Vec<NodeMeaning>,
    /// The target flags that ask for a part of an address. Any other asks for all of it.
    pub relocations: Vec<Relocation>,
    /// Which of its registers overlap.
    pub registers: Option<RegisterFile>,
}

/// Which end of a value is at its lowest address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// The least significant byte.
    Little,
    /// The most significant byte.
    Big,
}

/// How thread-local variables are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// There is one thread, whose variables are like any other.
    Single,
    /// They are at a distance from a pointer that each thread has.
    ByPointer,
}

/// What one of a target's own nodes does.
///
/// Besides generic nodes, its term may use `call`, `tail_call` and `return`; `set_flags`, which
/// compares two values for the node glued to it; `test_flags`, which asks a condition of those;
/// and `numbered_condition`, which picks among the later operands by the number in its first.
/// `architectures/Classes.td` describes a few more, which only the nodes of a real llc need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeMeaning {
    /// As a dump prints it.
    pub opcode: Name,
    /// How many operands it has besides chain and glue, unless that varies.
    pub operands: Option<u32>,
    /// Its value or its effect, with those operands as inputs.
    pub meaning: Term,
}

/// What a symbol with some target flags stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// The flags.
    pub target_flags: u8,
    /// The part of its address.
    pub part: AddressPart,
}

/// A part of an address. An addition puts the first two together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressPart {
    /// So many low bits, as a signed number.
    Low(u8),
    /// The bits above so many, rounded to make up for the sign of the low part.
    High(u8),
    /// From this bit on, so many bits.
    Bits(u8, u8),
}

impl AddressPart {
    /// What it is for this address.
    pub fn of(self, address: i64) -> i64 {
        match self {
            Self::Low(bits @ 1..64) => address << (64 - bits) >> (64 - bits),
            Self::High(bits @ 1..64) => address.wrapping_add(1 << (bits - 1)) >> bits,
            Self::Bits(first @ 0..64, count @ 1..64) => address >> first & i64::MAX >> (63 - count),
            _ => address,
        }
    }
}
