//! The parts of a description that have been read so far, for the others to refer to.

use dagdbg_tablegen::{RecordId, Records};

use super::features::FeatureTable;
use super::fields::{Def, Loaded};
use super::nodes::Nodes;
use super::relocations::Relocations;
use super::{InstructionSet, Registers};
use crate::opcode::MachineOpcode;

pub(super) struct Lookup<'r> {
    pub(super) records: &'r Records,
    pub(super) target: Def<'r>,
    pub(super) features: &'r FeatureTable,
    pub(super) registers: &'r Registers,
    pub(super) nodes: &'r Nodes,
    pub(super) instructions: &'r InstructionSet,
    pub(super) relocations: &'r Relocations,
}

impl<'r> Lookup<'r> {
    pub(super) fn all(&self, class: &'r str) -> impl Iterator<Item = Def<'r>> + use<'r> {
        Def::all(self.records, class)
    }

    pub(super) fn def(&self, id: RecordId) -> Def<'r> {
        Def {
            records: self.records,
            id,
        }
    }

    /// The opcode of `instruction`, which `user` refers to.
    pub(super) fn instruction_in(
        &self,
        user: Def<'_>,
        instruction: Def<'_>,
    ) -> Loaded<MachineOpcode> {
        let wrong = || user.error(format!("`{}` is not an instruction", instruction.name()));
        self.instructions.opcode(instruction).ok_or_else(wrong)
    }
}
