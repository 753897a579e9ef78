//! What an instruction does, in a form that can be evaluated.

use crate::{Conversion, Name, ValueType};

/// An instruction's stated meaning, with its fragments spelled out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Semantics {
    /// The operands that it reads, in a machine node's order.
    pub inputs: Vec<InstructionInput>,
    /// The value of each result that the meaning sets, in order.
    pub results: Vec<Term>,
    /// What else it does, in order.
    pub effects: Vec<Term>,
}

/// An operand that an instruction reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstructionInput {
    /// Its name in the assembly string. The parts of an address have the same one.
    pub name: Name,
    /// What it holds.
    pub kind: InputKind,
}

/// What an [`InstructionInput`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputKind {
    /// A register.
    Register,
    /// A number, a symbol or a block, which the instruction has room for whatever it is.
    Immediate(ValueType),
    /// The same in a field, which keeps only its low bits.
    Field {
        /// The type that the field is extended to.
        ty: ValueType,
        /// How many bits it has.
        width: u32,
        /// Whether its top bit is a sign.
        is_signed: bool,
    },
}

/// A part of a meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// A position in [`Semantics::inputs`].
    Input(u32),
    /// A number of whatever type its place needs.
    Number(i64),
    /// A physical register, as dumps print it, without its `$`. A node `set` writes one.
    Register(Name),
    /// A type used as an operand.
    Type(ValueType),
    /// A term whose type is stated.
    Typed(ValueType, Box<Term>),
    /// A node, without its chain and its glue. A condition code is one without operands.
    Node {
        /// As a dump prints it.
        opcode: Name,
        /// The values that it uses.
        operands: Vec<Term>,
        /// For a load or a store, how the value in memory differs, and its type.
        conversion: Option<(Conversion, ValueType)>,
    },
}

impl Term {
    /// The width that it has wherever it stands. `of_leaf` gives that of an input or a register.
    pub fn own_width(&self, of_leaf: &dyn Fn(&Term) -> Option<u32>) -> Option<u32> {
        match self {
            Self::Typed(ty, _) => ty.size_in_bits()?.try_into().ok(),
            Self::Node { .. } if self.has_own_type() => None,
            Self::Node {
                opcode, operands, ..
            } => {
                let alike = match opcode.as_str() {
                    "shl" | "srl" | "sra" | "rotl" | "rotr" => operands.get(..1)?,
                    "select" => operands.get(1..)?,
                    "select_cc" => operands.get(2..)?,
                    _ => operands,
                };
                alike.iter().find_map(|it| it.own_width(of_leaf))
            }
            leaf => of_leaf(leaf),
        }
    }

    /// Whether it is a node whose result can have another type than its operands.
    pub fn has_own_type(&self) -> bool {
        let Self::Node { opcode, .. } = self else {
            return false;
        };
        let converts = opcode.starts_with("fp_") || opcode.ends_with("_to_fp");
        let resizes = converts || opcode.ends_with("_extend") || opcode == "truncate";
        let compares = matches!(
            opcode.as_str(),
            "setcc" | "test_flags" | "carry_bit" | "numbered_condition"
        );
        resizes
            || compares
            || matches!(opcode.as_str(), "load" | "build_pair")
            || opcode.contains("::")
    }

    /// Whether any node in it is one of a target's own.
    pub fn has_target_node(&self) -> bool {
        match self {
            Self::Typed(_, inner) => inner.has_target_node(),
            Self::Node {
                opcode, operands, ..
            } => opcode.contains("::") || operands.iter().any(Self::has_target_node),
            _ => false,
        }
    }
}

impl InstructionInput {
    /// An input.
    pub fn new(name: Name, kind: InputKind) -> Self {
        Self { name, kind }
    }
}
