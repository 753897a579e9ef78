//! Making nodes. What can be folded is folded here, as in LLVM's `getNode`.

use dagdbg_trace::{NodeId, ValueType};

use super::{Dag, ENTRY, Flags, Node, Payload, Phase, Value, result};
use crate::machine::Reg;
use crate::opcode::{Condition, Extension, Opcode};
use crate::types::{bits_of, with_element};

/// Changing one operand hashes them all again, so a wider `TokenFactor` is built as a tree.
const MAX_TOKEN_FACTOR_OPERANDS: usize = 64;

impl Dag<'_> {
    /// A node with any results, which is not folded.
    pub(crate) fn node(
        &mut self,
        opcode: Opcode,
        types: &[ValueType],
        operands: &[Value],
    ) -> NodeId {
        self.insert(Node::new(opcode, types, operands))
    }

    /// The same, with the opcode and the flags of `model`.
    pub(crate) fn node_like(
        &mut self,
        model: NodeId,
        types: &[ValueType],
        operands: &[Value],
    ) -> NodeId {
        let mut node = Node::new(self[model].opcode, types, operands);
        node.flags = self[model].flags;
        self.insert(node)
    }

    /// A node with one result, which is not folded.
    pub(crate) fn unfolded(&mut self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Value {
        result(self.node(opcode, &[ty], operands), 0)
    }

    pub(crate) fn op(&mut self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Value {
        self.op_with_flags(opcode, ty, operands, Flags::empty())
    }

    pub(crate) fn op_with_flags(
        &mut self,
        opcode: Opcode,
        ty: ValueType,
        operands: &[Value],
        flags: Flags,
    ) -> Value {
        let operands = match *operands {
            [left, right] if opcode.is_commutative() && self.are_backwards(left, right) => {
                &[right, left]
            }
            _ => operands,
        };
        if let Some(folded) = self.fold(opcode, ty, operands) {
            return folded;
        }
        let mut node = Node::new(opcode, &[ty], operands);
        node.flags = flags;
        result(self.insert(node), 0)
    }

    /// Constants go on the right of a commutative operation, and so do symbols that can take an
    /// offset.
    pub(crate) fn are_backwards(&self, left: Value, right: Value) -> bool {
        let rank = |value| {
            (
                self.as_constant(value).is_some(),
                self.local_symbol(value).is_some(),
            )
        };
        rank(left) > rank(right)
    }

    pub(crate) fn unary(&mut self, opcode: Opcode, value: Value) -> Value {
        self.op(opcode, self.ty(value), &[value])
    }

    pub(crate) fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.op(opcode, self.ty(left), &[left, right])
    }

    /// A binary operation whose right operand is a constant of the left one's type.
    pub(crate) fn with_constant(&mut self, opcode: Opcode, left: Value, right: i128) -> Value {
        let right = self.constant(self.ty(left), right);
        self.binary(opcode, left, right)
    }

    pub(crate) fn shift(&mut self, opcode: Opcode, value: Value, count: u32) -> Value {
        let count = self.constant(self.count_type(self.ty(value)), count.into());
        self.binary(opcode, value, count)
    }

    /// A shift by a count of any type.
    pub(crate) fn shift_by(&mut self, opcode: Opcode, value: Value, count: Value) -> Value {
        let count = self.resize(Extension::Zero, count, self.count_type(self.ty(value)));
        self.binary(opcode, value, count)
    }

    /// The type of the count when a value of type `shifted` is shifted.
    pub(crate) fn count_type(&self, shifted: ValueType) -> ValueType {
        let target = self.context.target;
        let needed = bits_of(shifted).next_power_of_two().ilog2();
        if shifted.is_fixed_vector() {
            shifted
        } else if needed <= bits_of(target.shift_amount_type) {
            target.shift_amount_type
        } else {
            target.pointer_type
        }
    }

    pub(crate) fn not(&mut self, value: Value) -> Value {
        self.with_constant(Opcode::Xor, value, -1)
    }

    pub(crate) fn negate(&mut self, value: Value) -> Value {
        let zero = self.constant(self.ty(value), 0);
        self.binary(Opcode::Sub, zero, value)
    }

    /// All ones if `value` is negative, else zero.
    pub(crate) fn sign_mask(&mut self, value: Value) -> Value {
        self.shift(Opcode::Sra, value, self.bits(value) - 1)
    }

    /// `-value` where `sign` is all ones, and `value` where it is zero.
    pub(crate) fn with_sign(&mut self, value: Value, sign: Value) -> Value {
        let flipped = self.binary(Opcode::Xor, value, sign);
        self.binary(Opcode::Sub, flipped, sign)
    }

    /// Extends or truncates, whichever reaches `ty`.
    pub(crate) fn resize(&mut self, extension: Extension, value: Value, ty: ValueType) -> Value {
        match bits_of(ty) > self.bits(value) {
            true => self.op(extension.opcode(), ty, &[value]),
            false => self.truncate(value, ty),
        }
    }

    pub(crate) fn truncate(&mut self, value: Value, ty: ValueType) -> Value {
        self.op(Opcode::Truncate, ty, &[value])
    }

    pub(crate) fn bitcast(&mut self, value: Value, ty: ValueType) -> Value {
        self.op(Opcode::Bitcast, ty, &[value])
    }

    /// An integer with the bits of a scalar, or a vector of those for a vector.
    pub(crate) fn as_integer(&mut self, value: Value) -> Value {
        let integer = ValueType::Integer(self.bits(value));
        self.bitcast(value, with_element(self.ty(value), integer))
    }

    /// Refills all but the low `bits` bits, in the same type.
    pub(crate) fn extend_in_register(
        &mut self,
        extension: Extension,
        value: Value,
        bits: u32,
    ) -> Value {
        match extension {
            Extension::Any => value,
            Extension::Zero => {
                let mask = self.mask(self.ty(value), 0..bits);
                self.binary(Opcode::And, value, mask)
            }
            Extension::Sign => self.with_narrow_type(Opcode::SignExtendInReg, value, bits),
        }
    }

    /// States that all but the low `bits` bits are filled already.
    pub(crate) fn assert_extended(
        &mut self,
        extension: Extension,
        value: Value,
        bits: u32,
    ) -> Value {
        match extension {
            Extension::Any => value,
            Extension::Zero => self.with_narrow_type(Opcode::AssertZext, value, bits),
            Extension::Sign => self.with_narrow_type(Opcode::AssertSext, value, bits),
        }
    }

    fn with_narrow_type(&mut self, opcode: Opcode, value: Value, bits: u32) -> Value {
        if bits == self.bits(value) {
            return value;
        }
        let narrow = Payload::Type(ValueType::Integer(bits));
        let narrow = self.leaf(Opcode::ValueType, ValueType::Chain, narrow);
        self.binary(opcode, value, narrow)
    }

    pub(crate) fn condition_code(&mut self, condition: Condition) -> Value {
        self.leaf(
            Opcode::CondCode,
            ValueType::Chain,
            Payload::Condition(condition),
        )
    }

    /// The type of a comparison: `i1` at first, and the target's boolean type later.
    pub(crate) fn flag_type(&self) -> ValueType {
        match self.phase {
            Phase::Initial => ValueType::Integer(1),
            _ => self.context.target.boolean_type,
        }
    }

    pub(crate) fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        let ty = self.flag_type();
        self.compare_as(with_element(self.ty(left), ty), condition, left, right)
    }

    pub(crate) fn compare_as(
        &mut self,
        ty: ValueType,
        condition: Condition,
        left: Value,
        right: Value,
    ) -> Value {
        let code = self.condition_code(condition);
        self.op(Opcode::SetCC, ty, &[left, right, code])
    }

    /// A comparison by a condition that is a node already, of integers or of floats.
    pub(crate) fn compare_by(&mut self, code: Value, left: Value, right: Value) -> Value {
        self.op(Opcode::SetCC, self.flag_type(), &[left, right, code])
    }

    pub(crate) fn compare_with(&mut self, condition: Condition, left: Value, right: i128) -> Value {
        let right = self.constant(self.ty(left), right);
        self.compare(condition, left, right)
    }

    pub(crate) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let opcode = match self.ty(condition).is_fixed_vector() {
            true => Opcode::VSelect,
            false => Opcode::Select,
        };
        self.op(opcode, self.ty(if_true), &[condition, if_true, if_false])
    }

    pub(crate) fn build_pair(&mut self, [low, high]: [Value; 2]) -> Value {
        self.unfolded(
            Opcode::BuildPair,
            ValueType::Integer(2 * self.bits(low)),
            &[low, high],
        )
    }

    /// The low and the high half.
    pub(crate) fn halves(&mut self, value: Value) -> [Value; 2] {
        if let Some(halves) = self.matches(value, Opcode::BuildPair) {
            return halves;
        }
        let half = ValueType::Integer(self.bits(value) / 2);
        let [high, low] = [1, 0].map(|index| {
            let index = self.constant(self.context.target.pointer_type, index);
            self.op(Opcode::ExtractElement, half, &[value, index])
        });
        [low, high]
    }

    /// A chain that follows all of `chains`.
    pub(crate) fn token_factor(&mut self, chains: &[Value]) -> Value {
        match *chains {
            [] => ENTRY,
            [only] | [ENTRY, only] | [only, ENTRY] => only,
            [first, second] if first == second => first,
            _ if chains.len() <= MAX_TOKEN_FACTOR_OPERANDS => {
                self.unfolded(Opcode::TokenFactor, ValueType::Chain, chains)
            }
            _ => {
                let groups = chains.chunks(MAX_TOKEN_FACTOR_OPERANDS);
                let groups: Vec<_> = groups.map(|group| self.token_factor(group)).collect();
                self.token_factor(&groups)
            }
        }
    }

    /// The results are the value and a chain.
    pub(crate) fn copy_from_register(
        &mut self,
        chain: Value,
        register: Reg,
        ty: ValueType,
    ) -> Value {
        let register = self.register(register, ty);
        let types = [ty, ValueType::Chain];
        let copy = self.node(Opcode::CopyFromReg, &types, &[chain, register]);
        result(copy, 0)
    }

    pub(crate) fn copy_to_register(&mut self, chain: Value, register: Reg, value: Value) -> Value {
        let register = self.register(register, self.ty(value));
        self.unfolded(
            Opcode::CopyToReg,
            ValueType::Chain,
            &[chain, register, value],
        )
    }
}
