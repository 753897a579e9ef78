//! What is known about the bits of registers that cross from one block to another.

use dagdbg_ir::BlockId;

use super::FunctionInfo;
use crate::dag::{Dag, KnownBits, Payload, Value};
use crate::machine::{Reg, VirtReg};
use crate::opcode::{Extension, Opcode};

#[derive(Clone, Copy)]
pub(super) struct LiveOut {
    known: KnownBits,
    sign_bits: u32,
}

impl LiveOut {
    fn meet(self, other: Self) -> Self {
        Self {
            known: self.known.meet(other.known),
            sign_bits: self.sign_bits.min(other.sign_bits),
        }
    }
}

impl FunctionInfo<'_> {
    /// Learns from a DAG whose values will not change any more.
    pub(crate) fn note_live_outs(&mut self, dag: &Dag<'_>) {
        for copy in dag
            .live_nodes()
            .filter(|node| dag[*node].opcode == Opcode::CopyToReg)
        {
            let [_, register, value] = dag.operands(copy);
            if let Payload::Register(Reg::Virtual(register)) = dag[register.node].payload
                && dag.ty(value).is_integer()
            {
                let live_out = LiveOut {
                    known: dag.known_bits(value),
                    sign_bits: dag.sign_bits(value),
                };
                self.live_outs.insert(register, live_out);
            }
        }
    }

    /// A PHI has what all its inputs have. If a predecessor is not built yet, that is nothing.
    pub(super) fn meet_phi_inputs(&mut self, block: BlockId) {
        let predecessors = self.body.block(block).predecessors.iter();
        let predecessors: Vec<_> = predecessors
            .filter(|from| self.body.block(**from).reachable)
            .collect();
        for (phi, _) in self.phis.of(self.body, block) {
            for (part, register) in self.registers.get(&phi).into_iter().flatten().enumerate() {
                let input = |from: &&BlockId| {
                    self.live_outs
                        .get(&self.phis.input(**from, phi)?[part])
                        .copied()
                };
                let inputs: Option<Vec<_>> = predecessors.iter().map(input).collect();
                if let Some(met) = inputs.into_iter().flatten().reduce(LiveOut::meet) {
                    self.live_outs.insert(*register, met);
                }
            }
        }
    }

    /// Tells this DAG what an earlier one found out about `register`, which `value` copies.
    pub(super) fn assert_live_out(
        &self,
        dag: &mut Dag<'_>,
        register: VirtReg,
        value: Value,
    ) -> Value {
        let Some(LiveOut { known, sign_bits }) = self.live_outs.get(&register) else {
            return value;
        };
        let bits = dag.bits(value);
        match known.used_bits() {
            0 => dag.constant(dag.ty(value), 0),
            used if used < bits => dag.assert_extended(Extension::Zero, value, used),
            _ => dag.assert_extended(Extension::Sign, value, bits - sign_bits + 1),
        }
    }
}
