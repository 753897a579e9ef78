//! A node as a trace holds it, spelled as in LLVM's dumps.

use std::sync::Arc;

use dagdbg_trace as trace;
use dagdbg_trace::{Detail, Graph, Name, NodeId, OpcodeKind, ResultType};
use smallvec::SmallVec;

use super::{Dag, Flags, Node, Opcode, Payload, float, result};
use crate::journal::origin;
use crate::symbol::{Symbol, SymbolName, escape_controls};
use crate::text::{Text, text};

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
        described.flags = flag_names(node.flags);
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
        let flags = match target_flags {
            0 => String::new(),
            _ => format!(" [TF={target_flags}]"),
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
                verbatim(format_args!("<@{function}, %{label}> {offset}{flags}"))
            }
            SymbolName::JumpTable(number) => verbatim(format_args!("<{number}>{flags}")),
            SymbolName::Pooled { bits, value } => {
                verbatim(format_args!("<i{bits} {value}> {offset}{flags}"))
            }
        }
    }

    fn detail(&self, id: NodeId) -> Detail {
        let node = &self[id];
        match node.payload {
            Payload::None | Payload::Condition(_) | Payload::FloatCondition(_) => Detail::None,
            Payload::Constant(bits) if node.types[0].is_float() => {
                verbatim(format_args!("<{}>", float::spell(node.types[0], bits)))
            }
            Payload::Constant(int) => Detail::Constant(int.signed()),
            Payload::WideConstant(_) => {
                let number = self.as_number(result(id, 0), true).unwrap_or_default();
                i128::try_from(&number)
                    .map_or_else(|_| verbatim(format_args!("<{number}>")), Detail::Constant)
            }
            Payload::Mask(ref mask) => {
                let source = |lane: &Option<u32>| lane.map_or("u".to_owned(), |it| it.to_string());
                let sources: Vec<_> = mask.iter().map(source).collect();
                verbatim(format_args!("<{}>", sources.join(",")))
            }
            Payload::Register(register) => Detail::Register(register.describe(self.context.target)),
            Payload::Frame(object) => Detail::FrameIndex(object.number()),
            Payload::Type(ty) => Detail::Type(ty),
            Payload::Block { number, ref name } => Detail::Block {
                number,
                name: name.clone(),
            },
            Payload::Symbol(ref symbol) => self.symbol_detail(symbol),
            Payload::Memory(ref access) if matches!(node.opcode, Opcode::Machine(_)) => {
                let access = text!("Mem:{access}");
                Detail::Memory {
                    access,
                    conversion: None,
                }
            }
            Payload::Memory(ref access) => Detail::Memory {
                access: text!("{access}"),
                conversion: access.conversion.map(|conversion| (conversion, access.ty)),
            },
            Payload::Lifetime(bytes) => verbatim(format_args!("<0 to {bytes}>")),
        }
    }
}

fn verbatim(text: std::fmt::Arguments<'_>) -> Detail {
    Detail::Verbatim(text.into_name())
}

fn flag_names(flags: Flags) -> Name {
    if flags.is_empty() {
        return Name::default();
    }
    let names = flags.iter_names().flat_map(|(name, _)| [" ", name]);
    let letters = names.skip(1).flat_map(str::chars);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}
