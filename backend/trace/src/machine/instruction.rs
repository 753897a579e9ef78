//! A machine instruction, and how LLVM's dumps spell it.

use std::fmt;

use super::{Address, BlockNumber};
use crate::{Name, Origin};

/// An instruction's lasting name. It is never reused within a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstructionId(pub u32);

/// A `MachineInstr`. It displays as a line of LLVM's dump.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Its name in the function.
    pub id: InstructionId,
    /// `ADDI`, `COPY`.
    pub opcode: Name,
    /// What a dump has before the opcode, such as `frame-setup`.
    pub flags: Name,
    /// The results, then the inputs, then the implicit registers.
    pub operands: Vec<MachineOperand>,
    /// How many operands stand before the `=`.
    pub results: usize,
    /// Whatever a dump has after the operands, separator included.
    pub suffix: Name,
    /// Whether it is known to stand for other instructions.
    pub is_pseudo: bool,
    /// The IR instruction that it came from.
    pub origin: Option<Origin>,
}

/// One operand of an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MachineOperand {
    /// A register that is read or written.
    Register(RegisterOperand),
    /// A number.
    Immediate(i64),
    /// A branch target, or where a PHI's input comes from.
    Block(BlockNumber),
    /// The address of a stack object, a global or the like.
    Address(Address),
    /// The registers that a call leaves alone, as far as a dump lists them.
    RegisterMask(Name),
    /// Anything else, exactly as printed.
    Verbatim(Name),
}

/// A register, with the words that a dump puts around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegisterOperand {
    /// The register.
    pub register: Register,
    /// Whether the instruction writes it.
    pub is_definition: bool,
    /// `implicit-def dead ` and the like, with the last space.
    pub prefix: Name,
    /// `:gpr` and the like.
    pub suffix: Name,
}

/// A register.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Register {
    /// `%3`.
    Virtual(u32),
    /// `$x10`, without the dollar sign.
    Physical(Name),
}

impl Instruction {
    /// The [`Self::flags`] of one that runs before the branch above it takes effect.
    pub const IN_DELAY_SLOT: &str = "in-delay-slot";

    /// An instruction without operands.
    pub fn new(id: InstructionId, opcode: Name) -> Self {
        Self {
            id,
            opcode,
            flags: Name::default(),
            operands: Vec::new(),
            results: 0,
            suffix: Name::default(),
            is_pseudo: false,
            origin: None,
        }
    }
}

impl MachineOperand {
    /// Reads an operand that is neither a register, a number nor a block.
    pub fn parse_other(text: &str) -> Self {
        match text
            .strip_prefix("<regmask")
            .and_then(|it| it.strip_suffix('>'))
        {
            Some(kept) => Self::RegisterMask(kept.into()),
            None => Address::parse(text).map_or_else(|| Self::Verbatim(text.into()), Self::Address),
        }
    }
}

impl RegisterOperand {
    /// The type that GlobalISel gives it until selection, such as `s8`, with its register bank or
    /// class once it has one.
    pub fn generic(&self) -> Option<(&str, Option<&str>)> {
        let (bank, ty) = self
            .suffix
            .strip_prefix(':')?
            .strip_suffix(')')?
            .split_once('(')?;
        let bank = Some(bank).filter(|it| *it != "_");
        (!ty.starts_with("tied-def")).then_some((ty, bank))
    }

    /// A register that is printed bare.
    pub fn new(register: Register, is_definition: bool) -> Self {
        Self {
            register,
            is_definition,
            prefix: Name::default(),
            suffix: Name::default(),
        }
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (results, inputs) = self
            .operands
            .split_at(self.results.min(self.operands.len()));
        for (index, result) in results.iter().enumerate() {
            let separator = if index + 1 == results.len() {
                " = "
            } else {
                ", "
            };
            write!(f, "{result}{separator}")?;
        }
        if !self.flags.is_empty() {
            write!(f, "{} ", self.flags)?;
        }
        f.write_str(&self.opcode)?;
        for (index, input) in inputs.iter().enumerate() {
            let separator = if index == 0 { " " } else { ", " };
            write!(f, "{separator}{input}")?;
        }
        f.write_str(&self.suffix)
    }
}

impl fmt::Display for MachineOperand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(RegisterOperand {
                register,
                prefix,
                suffix,
                ..
            }) => {
                write!(f, "{prefix}{register}{suffix}")
            }
            Self::Immediate(value) => write!(f, "{value}"),
            Self::Block(number) => write!(f, "{number}"),
            Self::Address(address) => address.fmt(f),
            Self::RegisterMask(kept) => write!(f, "<regmask{kept}>"),
            Self::Verbatim(text) => f.write_str(text),
        }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Virtual(number) => write!(f, "%{number}"),
            Self::Physical(name) => write!(f, "${name}"),
        }
    }
}

impl Register {
    /// Reads `%3` or `$x10`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.strip_prefix('$') {
            Some(name) => Some(Self::Physical(name.into())),
            None => Some(Self::Virtual(text.strip_prefix('%')?.parse().ok()?)),
        }
    }
}
