//! The nodes around a call, which chains and glue hold together.

use dagdbg_trace::{NodeId, ValueType};

use crate::dag::{Dag, Value, result};
use crate::description::PhysReg;
use crate::opcode::Opcode;

pub(super) const CHAIN_AND_GLUE: [ValueType; 2] = [ValueType::Chain, ValueType::Glue];

/// A `callseq_start` that still needs its `callseq_end`.
#[derive(Clone, Copy)]
pub(crate) struct CallSequence {
    /// The bytes of stack arguments, and how many of those the callee removes.
    sizes: [Value; 2],
}

impl CallSequence {
    /// Also returns the chain.
    pub(crate) fn start(dag: &mut Dag<'_>, chain: Value, stack_bytes: u64) -> (Self, Value) {
        let pointer = dag.context.target.pointer_type;
        let sizes = [stack_bytes, 0].map(|bytes| dag.target_constant(pointer, bytes.into()));
        let start = dag.node(
            Opcode::CallSeqStart,
            &CHAIN_AND_GLUE,
            &[chain, sizes[0], sizes[1]],
        );
        (Self { sizes }, result(start, 0))
    }

    pub(crate) fn end(self, dag: &mut Dag<'_>, chain: Value, glue: Option<Value>) -> NodeId {
        let operands: Vec<_> = [chain].into_iter().chain(self.sizes).chain(glue).collect();
        dag.node(Opcode::CallSeqEnd, &CHAIN_AND_GLUE, &operands)
    }
}

/// Copies into physical registers, glued to each other and to the node that needs them, so that
/// nothing can come between and use those registers.
pub(crate) struct RegisterCopies {
    pub(crate) chain: Value,
    pub(crate) glue: Option<Value>,
    registers: Vec<Value>,
}

impl RegisterCopies {
    pub(crate) fn after(chain: Value) -> Self {
        Self {
            chain,
            glue: None,
            registers: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, dag: &mut Dag<'_>, register: PhysReg, value: Value) {
        let register = dag.register(register.into(), dag.ty(value));
        let operands = [self.chain, register, value].into_iter().chain(self.glue);
        let copy = dag.node(
            Opcode::CopyToReg,
            &CHAIN_AND_GLUE,
            &Vec::from_iter(operands),
        );
        (self.chain, self.glue) = (result(copy, 0), Some(result(copy, 1)));
        self.registers.push(register);
    }

    /// The operands of the call or return. It names the registers, to keep them live.
    pub(super) fn into_operands(
        self,
        destination: Option<Value>,
        mask: Option<Value>,
    ) -> Vec<Value> {
        let operands = [self.chain]
            .into_iter()
            .chain(destination)
            .chain(self.registers);
        operands.chain(mask).chain(self.glue).collect()
    }
}

/// Copies out of physical registers, right after the node whose chain and glue are `last`.
pub(crate) fn copy_from_registers(
    dag: &mut Dag<'_>,
    last: &mut [Value; 2],
    registers: &[(PhysReg, ValueType)],
) -> Vec<Value> {
    let copy = |&(register, ty): &(PhysReg, ValueType)| {
        let operands = [last[0], dag.register(register.into(), ty), last[1]];
        let types = [ty, ValueType::Chain, ValueType::Glue];
        let copy = dag.node(Opcode::CopyFromReg, &types, &operands);
        *last = [result(copy, 1), result(copy, 2)];
        result(copy, 0)
    };
    registers.iter().map(copy).collect()
}
