//! The instructions that pick a vector's elements.

use dagdbg_ir::Operand;

use super::Builder;
use crate::dag::{Node, Payload, Value, result};
use crate::fault::Result;
use crate::opcode::{Extension, Opcode};
use crate::types::{element_of, vector_of};

impl Builder<'_, '_> {
    fn index(&mut self, index: &Operand) -> Result<Value> {
        let index = self.value_of(index)?;
        let word = self.dag.context.target.pointer_type;
        Ok(self.dag.resize(Extension::Zero, index, word))
    }

    pub(super) fn extract_element(&mut self, vector: &Operand, index: &Operand) -> Result<Value> {
        let operands = [self.value_of(vector)?, self.index(index)?];
        let element = element_of(self.dag.ty(operands[0]));
        Ok(self.dag.op(Opcode::ExtractVectorElt, element, &operands))
    }

    pub(super) fn insert_element(
        &mut self,
        vector: &Operand,
        element: &Operand,
        index: &Operand,
    ) -> Result<Value> {
        let operands = [
            self.value_of(vector)?,
            self.value_of(element)?,
            self.index(index)?,
        ];
        Ok(self
            .dag
            .unfolded(Opcode::InsertVectorElt, self.dag.ty(operands[0]), &operands))
    }

    pub(super) fn shuffle(
        &mut self,
        left: &Operand,
        right: &Operand,
        mask: &[Option<u32>],
    ) -> Result<Value> {
        let operands = [self.value_of(left)?, self.value_of(right)?];
        let ty = vector_of(element_of(self.dag.ty(operands[0])), mask.len() as u32);
        let shuffle = Node::new(Opcode::VectorShuffle, &[ty], &operands);
        let shuffle = shuffle.with_payload(Payload::Mask(mask.into()));
        Ok(result(self.dag.insert(shuffle), 0))
    }
}
