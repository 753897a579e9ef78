//! RISC-V's custom lowering.

use dagdbg_trace::NodeId;

use super::{BRANCHES, RiscV, flags};
use crate::dag::{Condition, Dag, Opcode, result};
use crate::journal::Why;
use crate::target::Lowered;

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
