//! The instructions that end a block.

use dagdbg_ir::InstructionKind;
use dagdbg_trace::{BlockNumber, ValueType};

use super::{Builder, unsupported_instruction};
use crate::dag::{Payload, Value};
use crate::fault::Result;
use crate::opcode::Opcode;

impl Builder<'_, '_> {
    pub(super) fn terminator(&mut self, kind: &InstructionKind) -> Result<()> {
        match kind {
            InstructionKind::Ret { value } => self.ret(value.as_ref())?,
            InstructionKind::Br { target } => self.jump(self.info.block(*target)),
            InstructionKind::CondBr {
                condition,
                if_true,
                if_false,
            } => {
                let condition = self.value_of(condition)?;
                self.branch(
                    condition,
                    self.info.block(*if_true),
                    self.info.block(*if_false),
                );
            }
            InstructionKind::Switch {
                value,
                default,
                cases,
            } => self.switch(value, *default, cases)?,
            InstructionKind::IndirectBr { address, targets } => {
                let address = self.value_of(address)?;
                let targets = targets.iter().map(|target| self.info.block(*target));
                self.jump_to_one_of(targets.collect(), Opcode::BrInd, &[address]);
            }
            InstructionKind::Invoke { normal, unwind, .. } => {
                let targets = [*normal, *unwind].map(|target| self.info.block(target));
                self.jump(targets[0]);
                self.function.set_successors(self.block, &targets);
            }
            InstructionKind::Resume { value } => self.resume(value)?,
            InstructionKind::Unreachable => {}
            other => return Err(unsupported_instruction(other)),
        }
        Ok(())
    }

    fn is_next(&self, block: BlockNumber) -> bool {
        self.function[self.block].next == Some(block)
    }

    pub(super) fn jump(&mut self, target: BlockNumber) {
        self.function.set_successors(self.block, &[target]);
        let chain = self.control_root();
        if !self.is_next(target) {
            self.end_with_jump(chain, target);
        }
    }

    /// Ends the block with a node that computes where to go.
    pub(super) fn jump_to_one_of(
        &mut self,
        mut targets: Vec<BlockNumber>,
        opcode: Opcode,
        operands: &[Value],
    ) {
        targets.sort_unstable();
        self.function.set_successors(self.block, &targets);
        let operands = [&[self.control_root()], operands].concat();
        let jump = self.dag.unfolded(opcode, ValueType::Chain, &operands);
        self.dag.set_root(jump);
    }

    /// Both edges get a node, even one to the next block, so that the two can be exchanged later.
    pub(super) fn branch(
        &mut self,
        mut condition: Value,
        mut if_true: BlockNumber,
        mut if_false: BlockNumber,
    ) {
        if if_true == if_false {
            return self.jump(if_true);
        }
        self.function
            .set_successors(self.block, &[if_true, if_false]);
        if self.is_next(if_true) {
            (if_true, if_false) = (if_false, if_true);
            condition = self.dag.not(condition);
        }
        let (target, chain) = (self.block_node(if_true), self.control_root());
        let branch = self.dag.unfolded(
            Opcode::BrCond,
            ValueType::Chain,
            &[chain, condition, target],
        );
        self.main_node = Some(branch.node);
        self.end_with_jump(branch, if_false);
    }

    fn end_with_jump(&mut self, chain: Value, target: BlockNumber) {
        let target = self.block_node(target);
        let jump = self
            .dag
            .unfolded(Opcode::Br, ValueType::Chain, &[chain, target]);
        self.dag.set_root(jump);
    }

    fn block_node(&mut self, number: BlockNumber) -> Value {
        let name = self.function[number].name.clone();
        self.dag.leaf(
            Opcode::BasicBlock,
            ValueType::Chain,
            Payload::Block { number, name },
        )
    }
}
