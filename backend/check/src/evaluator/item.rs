//! What goes into a node, and what comes out.

use std::rc::Rc;

use dagdbg_trace::{
    Conversion, Detail, EdgeKind, Name, Node, OpcodeKind, Register, ResultType, Value, ValueType,
};
use smallvec::SmallVec;

use crate::chain::{Chain, Epoch, Registers};
use crate::column::Column;
use crate::condition::Condition;
use crate::dialect::width_of_result;
use crate::live_graph::LiveGraph;
use crate::memory::{Access, Direction};
use crate::operation::{Exact, Promises};

pub(super) type Numbers = SmallVec<[Column; 2]>;
pub(super) type Accesses = SmallVec<[(Access, Direction); 1]>;
/// Those of a node that are neither chain nor glue.
pub(super) type Operands = SmallVec<[(Value, Item); 4]>;

/// What one result of a node is.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Item {
    Number(Column),
    Chain(Chain),
    Glue(Glue),
    Block(Name),
    Type(ValueType),
    Condition(Condition),
    Register(Register, u32),
    RegisterMask,
    /// An operand that says nothing about values.
    Nothing,
    Unknown,
}

/// What is passed to the next node without being a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Glue {
    #[default]
    Empty,
    /// On their way to a call or a return.
    Registers(Rc<Registers>),
    Carry(Exact, Column),
    /// What instructions have left in registers that no operand names, such as HI and LO. The latest is last.
    Written(Rc<Registers>),
    /// The operands of a comparison that has set the flags.
    Flags(Column, Column),
    /// The flags themselves, as a meaning has laid them out.
    Number(Column),
    /// What a libcall gives, and how many of its bits have been copied out.
    Result(Column, u32),
    /// A call of this function has returned, and started this epoch.
    Returned(Column, Epoch),
}

/// A node, or a part of an instruction's meaning, with its operands worked out.
#[derive(Clone)]
pub(super) struct Application<'a> {
    pub(super) opcode: &'a str,
    pub(super) promises: Promises,
    /// Of the results that are values.
    pub(super) widths: SmallVec<[u32; 2]>,
    /// Without the chain and the glue.
    pub(super) operands: SmallVec<[Item; 4]>,
    pub(super) conversion: Option<(Conversion, ValueType)>,
    /// Of its first result and of each operand, where they are stated.
    pub(super) ty: Option<ValueType>,
    pub(super) operand_types: SmallVec<[Option<ValueType>; 4]>,
    /// Those of the symbol among its operands.
    pub(super) target_flags: u8,
}

/// What goes into a node besides values. The node changes it into what comes out.
pub(super) struct Flow<'a> {
    pub(super) node: &'a Node,
    pub(super) chain: Chain,
    pub(super) glue: Glue,
    pub(super) accesses: Accesses,
}

impl Item {
    pub(super) fn as_chain(&self) -> Option<Chain> {
        match self {
            Self::Chain(chain) => Some(*chain),
            _ => None,
        }
    }
}

impl<'a> Application<'a> {
    pub(super) fn of(node: &'a Node, operands: &Operands, graph: &LiveGraph<'_>) -> Option<Self> {
        let known = |ty: &ResultType| match ty {
            ResultType::Known(ty) => Some(*ty),
            ResultType::Unknown(_) => None,
        };
        let type_of =
            |value: &Value| known(graph.node(value.node)?.types.get(value.result as usize)?);
        let target_flags = |(value, _): &(Value, Item)| match graph.node(value.node)?.detail {
            Detail::Global { target_flags, .. }
            | Detail::External { target_flags, .. }
            | Detail::Label { target_flags, .. } => Some(target_flags),
            _ => None,
        };
        let of_target = operands
            .iter()
            .take_while(|_| node.kind == OpcodeKind::Target);
        let is_value = |ty: &&ResultType| ty.edge_kind() == EdgeKind::Data;
        let widths = node.types.iter().filter(is_value).map(width_of_result);
        Some(Self {
            opcode: &node.opcode,
            promises: Promises::of(&node.flags),
            widths: widths.collect::<Option<_>>()?,
            operands: operands.iter().map(|(_, item)| item.clone()).collect(),
            conversion: match node.detail {
                Detail::Memory { conversion, .. } => conversion,
                _ => None,
            },
            ty: node.types.first().and_then(known),
            operand_types: operands.iter().map(|(value, _)| type_of(value)).collect(),
            target_flags: of_target.filter_map(target_flags).next().unwrap_or(0),
        })
    }

    pub(super) fn operand_type(&self, position: usize) -> Option<ValueType> {
        *self.operand_types.get(position)?
    }

    /// Of its first result.
    pub(super) fn width(&self) -> Option<u32> {
        self.widths.first().copied()
    }

    pub(super) fn number(&self, position: usize) -> Option<Column> {
        match self.operands.get(position)? {
            Item::Number(column) => Some(*column),
            _ => None,
        }
    }

    pub(super) fn numbers(&self, count: usize) -> Option<SmallVec<[Column; 3]>> {
        (0..count).map(|position| self.number(position)).collect()
    }
}

impl Flow<'_> {
    pub(super) fn written(&self, register: &Name) -> Option<Column> {
        let Glue::Written(registers) = &self.glue else {
            return None;
        };
        registers
            .iter()
            .rfind(|(name, _)| name == register)
            .map(|(_, value)| *value)
    }

    /// A comparison that is waiting for its user is not forgotten for that.
    pub(super) fn write(&mut self, register: &Name, value: Column) {
        if self.glue == Glue::Empty {
            self.glue = Glue::Written(Rc::default());
        }
        if let Glue::Written(registers) = &mut self.glue {
            Rc::make_mut(registers).push((register.clone(), value));
        }
    }

    pub(super) fn results(&self, numbers: Numbers) -> Option<SmallVec<[Item; 2]>> {
        let mut numbers = numbers.into_iter();
        let result = |ty: &ResultType| match ty.edge_kind() {
            EdgeKind::Data => numbers.next().map(Item::Number),
            EdgeKind::Chain => Some(Item::Chain(self.chain)),
            EdgeKind::Glue => Some(Item::Glue(self.glue.clone())),
        };
        self.node.types.iter().map(result).collect()
    }

    /// The chain goes on, so that the values which do not depend on the node can still be shown.
    pub(super) fn unknown_results(&self) -> SmallVec<[Item; 2]> {
        let result = |ty: &ResultType| match ty.edge_kind() {
            EdgeKind::Chain if !self.node.is_leaf() => Item::Chain(self.chain),
            _ => Item::Unknown,
        };
        self.node.types.iter().map(result).collect()
    }
}
