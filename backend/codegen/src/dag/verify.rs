//! The rules that a DAG keeps between stages.

use dagdbg_trace::{NodeId, ValueType};
use smallvec::SmallVec;

use super::{Dag, Node, Phase, result};
use crate::fault::{Fault, Result};
use crate::opcode::Opcode::*;
use crate::types::{bits_of, element_of, length_of};

impl Dag<'_> {
    pub(crate) fn verify(&self) -> Result<()> {
        for node in self.live_nodes() {
            if let Some(broken) = self.broken_rule(node) {
                return Err(Fault::bug(format!("{broken}: {}", self.show(node))).at_node(node));
            }
        }
        if self.topological_order().len() == self.live_nodes().count() {
            Ok(())
        } else {
            Err(Fault::bug("the DAG has a cycle"))
        }
    }

    fn broken_rule(&self, id: NodeId) -> Option<&'static str> {
        let node = &self[id];
        let exists = |operand: &super::Value| {
            self[operand.node].is_alive
                && (operand.result as usize) < self[operand.node].types.len()
        };
        if !node.operands.iter().all(exists) {
            return Some("an operand does not exist");
        }
        if node
            .operands
            .iter()
            .rev()
            .skip(1)
            .any(|operand| self.ty(*operand) == ValueType::Glue)
        {
            return Some("glue must be the last operand");
        }
        if node.makes_glue()
            && self
                .users_of(result(id, node.types.len() as u32 - 1))
                .count()
                > 1
        {
            return Some("glue has more than one user");
        }
        let has_legal_types = || {
            node.types
                .iter()
                .all(|ty| self.context.target.is_legal(*ty))
        };
        if self.phase >= Phase::LegalTypes && !node.opcode.is_operand_only() && !has_legal_types() {
            return Some("an illegal type is left");
        }
        let fits = node.operands.is_empty() || self.has_fitting_operands(node);
        (!fits).then_some("the operands do not fit the opcode")
    }

    pub(crate) fn has_fitting_operands(&self, node: &Node) -> bool {
        let ty = node.types[0];
        let mut types = SmallVec::<[_; 8]>::new();
        for &operand in &node.operands {
            types.push(self.ty(operand));
        }
        let types = &types[..];
        let fits_in = |wide| {
            node.access()
                .is_some_and(|access| bits_of(access.ty) <= bits_of(wide))
        };
        match (node.opcode, types) {
            (Add | Sub | Mul | MulHs | MulHu | And | Or | Xor, _) => types == [ty, ty],
            (SDiv | UDiv | SRem | URem | SMin | SMax | UMin | UMax, _) => types == [ty, ty],
            (Shl | Srl | Sra, _) => types == [ty, self.count_type(ty)],
            (Bitcast, &[from]) => from.size_in_bits() == ty.size_in_bits(),
            (FAdd | FSub | FMul | FDiv, _) => types == [ty, ty],
            (BuildVector, _) => types == vec![element_of(ty); length_of(ty) as usize],
            (ExtractVectorElt, &[vector, _]) => element_of(vector) == ty,
            (SignExtend | ZeroExtend | AnyExtend, &[from]) => bits_of(from) < bits_of(ty),
            (Truncate, &[from]) => bits_of(from) > bits_of(ty),
            (BuildPair, &[low, high]) => low == high && 2 * bits_of(low) == bits_of(ty),
            (SetCC, &[left, right, _]) => left == right,
            (Select | VSelect, &[_, if_true, if_false]) => if_true == ty && if_false == ty,
            (Load, &[chain, ..]) => chain == ValueType::Chain && fits_in(ty),
            (Store, &[chain, value, ..]) => chain == ValueType::Chain && fits_in(value),
            (CopyToReg, &[_, register, value, ..]) => register == value,
            (TokenFactor, _) => types.iter().all(|ty| *ty == ValueType::Chain),
            _ => true,
        }
    }
}
