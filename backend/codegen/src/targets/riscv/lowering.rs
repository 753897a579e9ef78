//! RISC-V's custom lowering.

use dagdbg_trace::{NodeId, ValueType};

use super::{BRANCHES, RiscV, flags};
use crate::dag::{Dag, ENTRY, Lowered, Payload, result};
use crate::journal::Why;
use crate::opcode::{Condition, Extension, Opcode};

impl RiscV {
    pub(super) fn lower_global(&self, dag: &mut Dag<'_>, node: NodeId) -> Lowered {
        let global = result(node, 0);
        let ty = dag.ty(global);
        let [high, low] = [flags::HI, flags::LO].map(|flags| dag.target_twin(global, flags));
        let high = dag.unfolded(self.hi_node, ty, &[high]);
        Lowered {
            value: dag.unfolded(self.add_lo_node, ty, &[high, low]),
            why: Why::new(
                "lower-global",
                "an address is made of its upper 20 and lower 12 bits",
            ),
        }
    }

    pub(super) fn lower_thread_local(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered> {
        let (variable, ty) = (result(node, 0), dag[node].types[0]);
        let module = dag.context.module;
        if !matches!(&dag[node].payload, Payload::Symbol(symbol) if symbol.is_local(module)) {
            let symbol = dag.target_twin(variable, 0);
            let offset = dag.unfolded(self.tls_offset_node?, ty, &[symbol]);
            let thread = dag.unfolded(Opcode::ThreadPointer, ty, &[ENTRY]);
            let reason = "the variable may be a library's, so a table has its distance from tp";
            return Some(Lowered {
                value: dag.binary(Opcode::Add, offset, thread),
                why: Why::new("lower-initial-exec", reason),
            });
        }
        let all_flags = [flags::TPREL_HI, flags::TPREL_ADD, flags::TPREL_LO];
        let [high, marker, low] = all_flags.map(|flags| dag.target_twin(variable, flags));
        let high = dag.unfolded(self.hi_node, ty, &[high]);
        let near = dag.unfolded(self.add_tprel_node?, ty, &[high, marker]);
        Some(Lowered {
            value: dag.unfolded(self.add_lo_node, ty, &[near, low]),
            why: Why::new(
                "lower-local-exec",
                "the linker knows the variable's distance from tp",
            ),
        })
    }

    /// With a constant on the right, the generic node is better: the combiner understands it.
    pub(super) fn lower_word_operation(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered> {
        let (_, opcode) = self
            .word_nodes
            .iter()
            .find(|(it, _)| *it == dag[node].opcode)?;
        let (narrow, wide) = (dag[node].types[0], ValueType::Integer(self.xlen));
        let operands = dag.operands::<2>(node);
        if narrow != ValueType::Integer(32) || dag.as_constant(operands[1]).is_some() {
            return None;
        }
        let operands = operands.map(|operand| dag.resize(Extension::Any, operand, wide));
        let word = dag.unfolded(*opcode, wide, &operands);
        dag.link(node, word.node);
        let word = dag.assert_extended(Extension::Sign, word, 32);
        Some(Lowered {
            value: dag.unfolded(Opcode::Truncate, narrow, &[word]),
            why: Why::new(
                "lower-word",
                "a W instruction reads only the low 32 bits, so they need no extension",
            ),
        })
    }

    pub(super) fn lower_select(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered> {
        let [flag, if_true, if_false] = dag.operands(node);
        let (mut condition, mut left, mut right) = match dag.matches(flag, Opcode::SetCC) {
            Some([left, right, code]) => (dag.condition(code), left, right),
            None => (Condition::Ne, flag, dag.constant(dag.ty(flag), 0)),
        };
        if condition.is_reversed() {
            (condition, left, right) = (condition.swapped(), right, left);
        }
        let number = BRANCHES.iter().position(|(known, _)| *known == condition)?;
        let code = dag.target_constant(dag.ty(left), number as i128);
        Some(Lowered {
            value: dag.unfolded(
                self.select_node,
                dag.ty(if_true),
                &[left, right, code, if_true, if_false],
            ),
            why: Why::new(
                "lower-select",
                "a select becomes a branch, which compares by itself",
            ),
        })
    }
}
