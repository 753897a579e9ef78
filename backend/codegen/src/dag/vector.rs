//! Making vectors, and finding their elements. A scalar counts as a vector of one.

use dagdbg_trace::ValueType;

use super::{Dag, Value};
use crate::opcode::Opcode::*;
use crate::types::{element_of, length_of, vector_of};

impl Dag<'_> {
    pub(crate) fn lane(&mut self, vector: Value, index: u32) -> Value {
        let ty = self.ty(vector);
        if !ty.is_fixed_vector() {
            return vector;
        }
        let index = self.lane_index(index);
        self.op(ExtractVectorElt, element_of(ty), &[vector, index])
    }

    pub(crate) fn lanes(&mut self, vector: Value) -> Vec<Value> {
        let indices = 0..length_of(self.ty(vector));
        indices.map(|index| self.lane(vector, index)).collect()
    }

    pub(crate) fn lane_index(&mut self, index: u32) -> Value {
        self.constant(self.context.target.pointer_type, index.into())
    }

    /// The value of type `ty` that has these elements.
    pub(crate) fn of_lanes(&mut self, ty: ValueType, lanes: &[Value]) -> Value {
        match ty.is_fixed_vector() {
            true => self.unfolded(BuildVector, ty, lanes),
            false => lanes[0],
        }
    }

    pub(crate) fn splat(&mut self, ty: ValueType, element: Value) -> Value {
        self.of_lanes(ty, &vec![element; length_of(ty) as usize])
    }

    /// `count` elements from `start` on. Any past the end are undefined.
    pub(crate) fn slice(&mut self, vector: Value, start: u32, count: u32) -> Value {
        let (element, length) = (element_of(self.ty(vector)), length_of(self.ty(vector)));
        let ty = vector_of(element, count);
        if let Some(halves) = self.matches::<2>(vector, ConcatVectors)
            && (self.ty(halves[0]) == ty && start.is_multiple_of(count))
        {
            return halves[(start / count) as usize];
        }
        if let Some([whole, offset]) = self.matches(vector, ExtractSubvector)
            && (self.ty(whole) == ty && start == 0 && self.is_zero(offset))
        {
            return whole;
        }
        let lane = |index| match index < length {
            true => self.lane(vector, index),
            false => self.undef(element),
        };
        let lanes: Vec<_> = (start..start + count).map(lane).collect();
        self.of_lanes(ty, &lanes)
    }

    /// The element at a constant index, if the vector was put together from parts.
    pub(super) fn fold_lane(&mut self, vector: Value, index: Value) -> Option<Value> {
        let (element, length) = (element_of(self.ty(vector)), length_of(self.ty(vector)));
        let position = self.as_constant(index)?.as_shift_of(length);
        let Some(position) = position.filter(|_| !self.is_undef(vector)) else {
            return Some(self.undef(element));
        };
        let operands = &self[vector.node].operands;
        let (source, position) = match self.opcode(vector) {
            BuildVector => return Some(operands[position as usize]),
            ConcatVectors => (
                operands[(position / (length / 2)) as usize],
                position % (length / 2),
            ),
            ExtractSubvector => {
                let start = self.as_constant(operands[1])?.unsigned() as u32;
                (operands[0], start + position)
            }
            _ => return None,
        };
        Some(self.lane(source, position))
    }
}
