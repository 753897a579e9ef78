//! A node as a trace holds it, spelled as in LLVM's dumps.

use std::sync::Arc;

use dagdbg_trace as trace;
use dagdbg_trace::{Detail, Flag, Graph, Label, Name, NodeId, OpcodeKind, ResultType, ValueType};
use smallvec::SmallVec;

use super::{Access, Dag, Flags, Node, Payload, float, result};
use crate::journal::origin;
use crate::opcode::Opcode;
use crate::symbol::{Symbol, SymbolName, escape_controls};
use crate::text::text;

impl Dag<'_> {
    pub(crate) fn opcode_name(&self, id: NodeId) -> Name {
        let target = self.context.target;
        match &self[id] {
            Node {
                payload: Payload::Condition(condition),
                ..
            } => Name::new_static(condition.name()),
            Node {
                payload: Payload::FloatCondition(predicate),
                ..
            } => Name::new_static(float::condition_name(*predicate)),
            Node {
                opcode: Opcode::Target(node),
                ..
            } => target.nodes.name(*node).clone(),
            Node {
                opcode: Opcode::Machine(opcode),
                ..
            } => target.instructions[*opcode].name.clone(),
            node => Name::new_static(node.opcode.generic_name()),
        }
    }

    /// A node's line in a dump, for messages.
    pub(crate) fn show(&self, id: NodeId) -> String {
        let operands = self[id]
            .operands
            .iter()
            .map(|operand| Arc::new(self.describe(operand.node)));
        Graph::new(operands.collect(), None)
            .line(&self.describe(id))
            .to_string()
    }

    pub(super) fn describe(&self, id: NodeId) -> trace::Node {
        self.describe_again(id, None)
    }

    /// What a node holds changes only with its opcode, so that is taken from `earlier` if it can be.
    pub(super) fn describe_again(&self, id: NodeId, earlier: Option<&trace::Node>) -> trace::Node {
        let node = &self[id];
        let mut described = trace::Node::new(id, self.opcode_name(id));
        described.kind = match node.opcode {
            Opcode::Target(_) => OpcodeKind::Target,
            Opcode::Machine(_) => OpcodeKind::Machine,
            _ => OpcodeKind::Generic,
        };
        for &ty in &node.types {
            described.types.push(ResultType::Known(ty));
        }
        described.operands = SmallVec::from_slice(&node.operands);
        described.flags = describe_flags(node.flags);
        described.detail = match earlier {
            Some(earlier) if earlier.kind == described.kind => earlier.detail.clone(),
            _ => self.detail(id),
        };
        described.origin = origin(node.line);
        described
    }

    fn symbol_detail(&self, symbol: &Symbol) -> Detail {
        let Symbol {
            offset,
            target_flags,
            ..
        } = *symbol;
        let labelled = |label| Detail::Label {
            label,
            offset,
            target_flags,
        };
        let module = self.context.module;
        match symbol.name.clone() {
            SymbolName::Global(id) => Detail::Global {
                global: text!("{}", module.global(id)),
                offset,
                target_flags,
            },
            SymbolName::External(name) => Detail::External {
                symbol: escape_controls(&name),
                target_flags,
            },
            SymbolName::Block { function, label } => {
                let function = &module.global(function).name;
                labelled(Label::Block(text!("@{function}, %{label}")))
            }
            SymbolName::JumpTable(number) => labelled(Label::JumpTable(number)),
            SymbolName::Pooled { bits, value } => labelled(Label::Pooled { bits, value }),
        }
    }

    fn detail(&self, id: NodeId) -> Detail {
        let node = &self[id];
        match node.payload {
            Payload::None | Payload::Condition(_) | Payload::FloatCondition(_) => Detail::None,
            Payload::Constant(int) => match node.types[0] {
                ValueType::Float(ty) => Detail::Float {
                    ty,
                    bits: int.unsigned(),
                },
                _ => Detail::Constant(int.signed()),
            },
            Payload::WideConstant(_) => {
                let number = self.as_number(result(id, 0), true).unwrap_or_default();
                i128::try_from(&number).map_or_else(
                    |_| Detail::WideConstant(text!("{number}")),
                    Detail::Constant,
                )
            }
            Payload::Mask(ref mask) => Detail::Shuffle(mask.iter().copied().collect()),
            Payload::Register(register) => Detail::Register(register.describe(self.context.target)),
            Payload::Frame(object) => Detail::FrameIndex(object.number()),
            Payload::Type(ty) => Detail::Type(ty),
            Payload::Block { number, ref name } => Detail::Block {
                number,
                name: name.clone(),
            },
            Payload::Symbol(ref symbol) => self.symbol_detail(symbol),
            Payload::Memory(ref access) if matches!(node.opcode, Opcode::Machine(_)) => {
                Detail::Memory {
                    access: access.describe(text!("Mem:{access}")).into(),
                    conversion: None,
                }
            }
            Payload::Memory(ref access) => Detail::Memory {
                access: access.describe(text!("{access}")).into(),
                conversion: access.conversion.map(|conversion| (conversion, access.ty)),
            },
            Payload::Lifetime(bytes) => Detail::Lifetime(bytes),
        }
    }
}

impl Access {
    fn describe(&self, text: Name) -> trace::Access {
        let (place, align) = (&self.place, self.place.align());
        trace::Access {
            text,
            is_volatile: self.is_volatile,
            has_range: false,
            align: (align != self.bytes()).then_some(align),
            place: (!place.base.is_empty()).then(|| (place.base.clone(), place.offset)),
        }
    }
}

const FLAGS: [(Flags, Flag); 10] = [
    (Flags::NUW, Flag::NoUnsignedWrap),
    (Flags::NSW, Flag::NoSignedWrap),
    (Flags::EXACT, Flag::Exact),
    (Flags::NNAN, Flag::NoNans),
    (Flags::NINF, Flag::NoInfinities),
    (Flags::NSZ, Flag::NoSignedZeros),
    (Flags::ARCP, Flag::AllowReciprocal),
    (Flags::CONTRACT, Flag::AllowContraction),
    (Flags::AFN, Flag::ApproximateFunctions),
    (Flags::REASSOC, Flag::AllowReassociation),
];

fn describe_flags(flags: Flags) -> trace::Flags {
    let set = FLAGS.iter().filter(|(own, _)| flags.contains(*own));
    set.map(|(_, flag)| *flag).collect()
}
