//! The words that a dump has around an instruction's operands.
//!
//! They are kept as printed, since LLVM adds new ones with each version, and are read only here.

use super::{Address, Instruction, RegisterOperand};
use crate::SourcePlace;

/// What a `MachineMemOperand` says: `(store (s32) into %stack.0 + 4, align 8)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryOperand {
    /// Whether the memory is read.
    pub loads: bool,
    /// Whether it is written.
    pub stores: bool,
    /// How much of it, if that is a plain number.
    pub bytes: Option<u64>,
    /// Where it is, unless only a value of the IR says so.
    pub address: Option<Address>,
}

impl Instruction {
    /// Whether it is only there for a debugger.
    pub fn is_debug(&self) -> bool {
        self.opcode.starts_with("DBG_")
    }

    /// Whether it opens a bundle, whose other instructions follow it.
    pub fn opens_bundle(&self) -> bool {
        self.suffix.ends_with(" {")
    }

    /// Whether it is the last of a bundle.
    pub fn closes_bundle(&self) -> bool {
        self.suffix.ends_with(" }")
    }

    /// Its register operands, each with its position among all operands.
    pub fn registers(&self) -> impl Iterator<Item = (usize, &RegisterOperand)> {
        let operands = self.operands.iter().enumerate();
        operands.filter_map(|(position, operand)| match operand {
            super::MachineOperand::Register(register) => Some((position, register)),
            _ => None,
        })
    }

    /// What it does to memory, as far as the compiler knows.
    pub fn memory_operands(&self) -> impl Iterator<Item = MemoryOperand> {
        let list = self.suffix.split_once(" :: (").map(|(_, list)| list);
        let list = list.map(|it| it.split_once("; ").map_or(it, |(list, _)| list));
        let texts = list.into_iter().flat_map(|it| it.split("), ("));
        texts.map(MemoryOperand::parse)
    }

    /// Its own place in the source, and then each call that it was inlined into.
    pub fn source_places(&self) -> Vec<SourcePlace> {
        let located = self.suffix.split_once("debug-location ");
        let comment = located.and_then(|(_, rest)| rest.split_once("; "));
        let chain = comment.map_or("", |(_, it)| it.trim_end_matches([' ', ']', '{', '}']));
        chain.split(" @[ ").map_while(SourcePlace::parse).collect()
    }
}

impl MemoryOperand {
    fn parse(text: &str) -> Self {
        let mut places = [" into ", " from ", " on "].into_iter();
        let (access, place) = places
            .find_map(|word| text.split_once(word))
            .unwrap_or((text, ""));
        let last = access.rsplit(' ').next().unwrap_or_default();
        let bits = last.strip_prefix("(s").map(|it| it.trim_end_matches(')'));
        Self {
            loads: access.split(' ').any(|word| word == "load"),
            stores: access.split(' ').any(|word| word == "store"),
            bytes: match bits {
                Some(bits) => bits.parse::<u64>().ok().map(|it| it.div_ceil(8)),
                None => last.parse().ok(),
            },
            address: place.split([',', ')']).next().and_then(Address::parse),
        }
    }
}

impl RegisterOperand {
    /// Whether a word such as `dead` or `undef` stands before it.
    pub fn is(&self, word: &str) -> bool {
        self.prefix.split(' ').any(|it| it == word)
    }

    /// Whether the assembly does not name it.
    pub fn is_implicit(&self) -> bool {
        self.prefix.starts_with("implicit")
    }

    /// The part of a virtual register that is meant, with its dot: `.sub_32bit`.
    pub fn sub_register(&self) -> &str {
        let end = self.suffix.find([':', '(']).unwrap_or(self.suffix.len());
        &self.suffix[..end]
    }

    /// The class of a virtual register, or its bank in GlobalISel.
    pub fn class(&self) -> Option<&str> {
        let (_, rest) = self.suffix.split_once(':')?;
        rest.split('(').next().filter(|it| *it != "_")
    }
}

/// The registers that a call keeps, from the text of its mask. There is no answer if the list is
/// empty or cut short, since that leaves the others unknown.
pub fn kept_registers(mask: &str) -> Option<impl Iterator<Item = &str>> {
    let is_whole = mask.contains('$') && !mask.ends_with("...");
    is_whole.then(|| mask.split(' ').filter_map(|it| it.strip_prefix('$')))
}
