//! MSP430's custom lowering and addressing modes.

use dagdbg_trace::{NodeId, ValueType};

use super::{Msp430, condition_number};
use crate::context::Context;
use crate::dag::{Dag, Lowered, Payload, Value, result};
use crate::int::Int;
use crate::journal::Why;
use crate::opcode::{Condition, Extension, Opcode};
use crate::symbol::{Symbol, SymbolName};

impl Msp430 {
    pub(super) fn lower_global(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered> {
        let global = result(node, 0);
        let symbol = dag.as_global(global)?;
        let excess = if is_inside_object(dag.context, symbol) {
            0
        } else {
            symbol.offset
        };
        let excess = Int::from_signed(dag.bits(global), excess.into());
        let inside = dag.offset_global(global, -excess)?;
        let mut wrapped = self.wrap(dag, inside);
        wrapped.value = dag.with_constant(Opcode::Add, wrapped.value, excess.signed());
        Some(wrapped)
    }

    pub(super) fn wrap(&self, dag: &mut Dag<'_>, address: Value) -> Lowered {
        let symbol = dag.target_twin(address, 0);
        Lowered {
            value: dag.unfolded(self.nodes.wrapper, dag.ty(symbol), &[symbol]),
            why: Why::new(
                "lower-global",
                "the wrapper lets patterns use a symbol as an immediate",
            ),
        }
    }

    pub(super) fn lower_shift(&self, dag: &mut Dag<'_>, node: NodeId) -> Lowered {
        let opcode = dag[node].opcode;
        if let Some((value, count)) = dag.matches_shift(result(node, 0), opcode) {
            return Lowered {
                value: self.shift_bit_by_bit(dag, opcode, value, count),
                why: Why::new(
                    "lower-shift",
                    "the count is a constant, and each node shifts by one bit",
                ),
            };
        }
        let renamed = match opcode {
            Opcode::Shl => self.nodes.shl,
            Opcode::Sra => self.nodes.sra,
            _ => self.nodes.srl,
        };
        let [value, count] = dag.operands(node);
        Lowered {
            value: dag.unfolded(renamed, dag.ty(value), &[value, count]),
            why: Why::new(
                "lower-shift",
                "the count is not a constant, so this needs a loop later",
            ),
        }
    }

    fn shift_bit_by_bit(
        &self,
        dag: &mut Dag<'_>,
        opcode: Opcode,
        mut value: Value,
        count: u32,
    ) -> Value {
        if count >= 8 {
            value = shift_by_a_byte(dag, opcode, value);
        }
        for done in 0..count % 8 {
            let step = match opcode {
                Opcode::Shl => self.nodes.rla,
                // Once the top bit is zero, copying it is a logical shift.
                Opcode::Srl if done == 0 => self.nodes.rrc,
                _ => self.nodes.rra,
            };
            value = dag.unfolded(step, dag.ty(value), &[value]);
        }
        value
    }

    pub(super) fn lower_branch(&self, dag: &mut Dag<'_>, node: NodeId) -> Lowered {
        let [chain, code, left, right, target] = dag.operands(node);
        let [condition, flags] = self.compare(dag, code, left, right);
        Lowered {
            value: dag.unfolded(
                self.nodes.branch,
                ValueType::Chain,
                &[chain, target, condition, flags],
            ),
            why: Why::new(
                "lower-branch",
                "a comparison sets the flags, and is glued to the jump that reads them",
            ),
        }
    }

    pub(super) fn lower_select(&self, dag: &mut Dag<'_>, node: NodeId) -> Lowered {
        let [left, right, if_true, if_false, code] = dag.operands(node);
        let [condition, flags] = self.compare(dag, code, left, right);
        Lowered {
            value: dag.unfolded(
                self.nodes.select,
                dag.ty(if_true),
                &[if_true, if_false, condition, flags],
            ),
            why: Why::new(
                "lower-select",
                "a comparison sets the flags, and is glued to the select that reads them",
            ),
        }
    }

    /// Returns the number of the condition to test, and the glue of the comparison.
    fn compare(&self, dag: &mut Dag<'_>, code: Value, left: Value, right: Value) -> [Value; 2] {
        let (condition, left, right) = without_reversal(dag, dag.condition(code), left, right);
        let number = dag.target_constant(ValueType::Integer(8), condition_number(condition).into());
        [
            number,
            dag.unfolded(self.nodes.compare, ValueType::Glue, &[left, right]),
        ]
    }

    pub(super) fn split_address(&self, dag: &mut Dag<'_>, address: Value) -> [Value; 2] {
        let ty = dag.ty(address);
        let displacement =
            |dag: &mut Dag<'_>, value: Value| match dag.matches(value, self.nodes.wrapper) {
                Some([symbol]) => Some(symbol),
                None => dag.as_constant(value).map(|_| dag.target_twin(value, 0)),
            };
        if let Some(absolute) = displacement(dag, address) {
            return [dag.register(self.status.into(), ty), absolute];
        }
        if let Some(parts) = self.member_of_element(dag, address) {
            return parts;
        }
        let is_object = |dag: &Dag<'_>, value| dag.opcode(value) == Opcode::FrameIndex;
        let sums = dag
            .matches(address, Opcode::Add)
            .map(|[a, b]| [(a, b), (b, a)]);
        let sum = sums.into_iter().flatten().find_map(|(base, offset)| {
            // An object's offset is added to the displacement later, which must be a number for that.
            let fits = !is_object(dag, base) || dag.as_constant(offset).is_some();
            Some((base, fits.then(|| displacement(dag, offset))??))
        });
        let (base, offset) = sum.unwrap_or_else(|| (address, dag.target_constant(ty, 0)));
        match is_object(dag, base) {
            true => [dag.target_twin(base, 0), offset],
            false => [base, offset],
        }
    }

    /// `(index + symbol) + number`, where the sum in brackets has other users and so was left alone.
    fn member_of_element(&self, dag: &mut Dag<'_>, address: Value) -> Option<[Value; 2]> {
        let (element, extra) = dag.matches_constant(address, Opcode::Add)?;
        let [left, right] = dag.matches(element, Opcode::Add)?;
        let split = |(index, other)| Some((index, dag.matches::<1>(other, self.nodes.wrapper)?));
        let (index, [start]) = [(left, right), (right, left)].into_iter().find_map(split)?;
        let Payload::Symbol(mut symbol) = dag[start.node].payload.clone() else {
            return None;
        };
        symbol.offset += extra.signed() as i64;
        let fits =
            is_inside_object(dag.context, &symbol) && dag.opcode(index) != Opcode::FrameIndex;
        fits.then(|| {
            [
                index,
                dag.leaf(dag.opcode(start), dag.ty(start), Payload::Symbol(symbol)),
            ]
        })
    }
}

/// The linker refuses a sum that wraps, which one that leaves its object might.
fn is_inside_object(Context { module, target, .. }: Context<'_>, symbol: &Symbol) -> bool {
    let SymbolName::Global(id) = symbol.name else {
        return false;
    };
    let size = target
        .layout
        .alloc_size(module, &module.global(id).value_type);
    u64::try_from(symbol.offset).is_ok_and(|offset| offset <= size)
}

fn shift_by_a_byte(dag: &mut Dag<'_>, opcode: Opcode, value: Value) -> Value {
    if opcode == Opcode::Shl {
        let low = dag.extend_in_register(Extension::Zero, value, 8);
        return dag.unary(Opcode::Bswap, low);
    }
    let swapped = dag.unary(Opcode::Bswap, value);
    let extension = if opcode == Opcode::Sra {
        Extension::Sign
    } else {
        Extension::Zero
    };
    dag.extend_in_register(extension, swapped, 8)
}

/// No jump tests `>` or `<=`. Only the right operand can be an immediate, so `x > 4` becomes
/// `x >= 5` rather than `4 < x`.
fn without_reversal(
    dag: &mut Dag<'_>,
    condition: Condition,
    left: Value,
    right: Value,
) -> (Condition, Value, Value) {
    if !condition.is_reversed() {
        return (condition, left, right);
    }
    let next = dag
        .as_constant(right)
        .map(|limit| (limit, limit + limit.with(1)));
    match next {
        Some((limit, next)) if condition.holds(limit, limit) != condition.holds(next, limit) => {
            (condition.swapped().inverse(), left, dag.int(next))
        }
        _ => (condition.swapped(), right, left),
    }
}
