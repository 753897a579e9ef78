//! Atomic accesses. No target here has instructions for them, so they are calls to libatomic, as
//! LLVM's AtomicExpand pass makes them.

use dagdbg_ir as ir;
use dagdbg_ir::{AtomicOp, Body, Instruction, InstructionKind, Operand, Ordering};
use dagdbg_trace::ValueType;
use smallvec::smallvec;

use super::types::value_type;
use super::{Builder, Values, unsupported_instruction};
use crate::calls::block_copy::Region;
use crate::context::Context;
use crate::dag::{Dag, Value};
use crate::fault::{Fault, Result};
use crate::opcode::{Condition, MathFunction, Opcode};

/// The memory that an atomic instruction works on.
#[derive(Clone, Copy)]
pub(super) struct Cell<'i> {
    pointer: &'i Operand,
    pub(super) ty: ValueType,
    ordering: Ordering,
    /// libatomic has functions for exactly this size. The others take everything by its address.
    is_sized: bool,
}

impl<'i> Cell<'i> {
    pub(super) fn new(
        context: Context<'_>,
        pointer: &'i Operand,
        access: &ir::Access,
        ty: &ir::Type,
    ) -> Result<Self> {
        let ty = value_type(context, ty)?;
        let size = ty.store_size().unwrap_or_default();
        let largest = (2 * context.target.pointer_bytes()).max(8);
        Ok(Self {
            pointer,
            ty,
            ordering: access.ordering.unwrap_or(Ordering::SeqCst),
            is_sized: size.is_power_of_two()
                && size <= access.align.unwrap_or(size).min(largest)
                && ty.size_in_bits() == Some(8 * size),
        })
    }

    pub(super) fn size(self) -> u64 {
        self.ty.store_size().unwrap_or_default()
    }

    fn integer(self) -> ValueType {
        ValueType::Integer(8 * self.size() as u32)
    }

    /// The function that does all of an `atomicrmw`, but for its size.
    fn function_for(self, op: AtomicOp) -> Option<&'static str> {
        Some(match op {
            AtomicOp::Xchg => "exchange",
            _ if !self.is_sized || self.ty.is_fixed_vector() => return None,
            AtomicOp::Add => "fetch_add",
            AtomicOp::Sub => "fetch_sub",
            AtomicOp::And => "fetch_and",
            AtomicOp::Nand => "fetch_nand",
            AtomicOp::Or => "fetch_or",
            AtomicOp::Xor => "fetch_xor",
            _ => return None,
        })
    }
}

/// Whether it is an `atomicrmw` that has to be tried until nothing comes between.
pub(super) fn needs_loop(context: Context<'_>, body: &Body, kind: &InstructionKind) -> bool {
    let InstructionKind::AtomicRmw {
        op,
        pointer,
        value,
        access,
    } = kind
    else {
        return false;
    };
    let cell = Cell::new(context, pointer, access, body.type_of(value));
    cell.is_ok_and(|cell| cell.function_for(*op).is_none())
}

impl Builder<'_, '_> {
    pub(super) fn atomic(&mut self, instruction: &Instruction) -> Result<Values> {
        use InstructionKind::*;
        let (context, body) = (self.dag.context, self.info.body);
        let cell = |pointer, access, like| Cell::new(context, pointer, access, body.type_of(like));
        let result = instruction.result.map(Operand::Local);
        match &instruction.kind {
            Load { pointer, access } => {
                let result = result
                    .as_ref()
                    .ok_or_else(|| Fault::bug("a load has no result"))?;
                self.access(cell(pointer, access, result)?, "load", None)
            }
            Store {
                value,
                pointer,
                access,
            } => self.access(cell(pointer, access, value)?, "store", Some(value)),
            AtomicRmw {
                op,
                pointer,
                value,
                access,
            } => {
                let cell = cell(pointer, access, value)?;
                let function = cell.function_for(*op).unwrap_or_default();
                self.access(cell, function, Some(value))
            }
            CmpXchg {
                pointer,
                expected,
                new,
                access,
                failure_ordering,
                ..
            } => {
                let cell = cell(pointer, access, new)?;
                let (expected, new) = (self.value_of(expected)?, self.value_of(new)?);
                let seen = self.spill(expected);
                let has_swapped = self.compare_exchange(cell, &seen, new, *failure_ordering)?;
                Ok(smallvec![self.reload(&seen, cell.ty), has_swapped])
            }
            other => Err(unsupported_instruction(other)),
        }
    }

    /// Calls a function that may take a new value, and that gives the old one unless it is `store`.
    fn access(&mut self, cell: Cell<'_>, function: &str, new: Option<&Operand>) -> Result<Values> {
        let new = new.map(|new| self.value_of(new)).transpose()?;
        let mut arguments = Vec::from_iter(new.map(|new| self.as_argument(cell, new)));
        let gives_old = function != "store";
        let old = (gives_old && !cell.is_sized).then(|| self.slot_for(cell.ty));
        arguments.extend(old.iter().map(|old| old.address));
        arguments.push(self.ordering(cell.ordering));
        let result = (gives_old && cell.is_sized).then(|| cell.integer());
        let returned = self.call_libatomic(cell, function, &arguments, result)?;
        Ok(match old {
            Some(old) => smallvec![self.reload(&old, cell.ty)],
            None => returned
                .into_iter()
                .map(|old| self.dag.bitcast(old, cell.ty))
                .collect(),
        })
    }

    /// Stores `new` if the cell holds what `seen` does, and otherwise updates `seen`. Returns
    /// whether it stored.
    pub(super) fn compare_exchange(
        &mut self,
        cell: Cell<'_>,
        seen: &Region,
        new: Value,
        on_failure: Ordering,
    ) -> Result<Value> {
        let [success, failure] = [cell.ordering, on_failure].map(|it| self.ordering(it));
        let arguments = [seen.address, self.as_argument(cell, new), success, failure];
        let flag = Some(ValueType::Integer(1));
        Ok(self.call_libatomic(cell, "compare_exchange", &arguments, flag)?[0])
    }

    fn as_argument(&mut self, cell: Cell<'_>, value: Value) -> Value {
        match cell.is_sized {
            true => self.dag.bitcast(value, cell.integer()),
            false => self.spill(value).address,
        }
    }

    /// As a C `memory_order`.
    fn ordering(&mut self, ordering: Ordering) -> Value {
        let number = match ordering {
            Ordering::Unordered | Ordering::Monotonic => 0,
            Ordering::Acquire => 2,
            Ordering::Release => 3,
            Ordering::AcqRel => 4,
            Ordering::SeqCst => 5,
        };
        self.dag.constant(self.dag.context.target.c_int(), number)
    }

    fn call_libatomic(
        &mut self,
        cell: Cell<'_>,
        function: &str,
        rest: &[Value],
        result: Option<ValueType>,
    ) -> Result<Vec<Value>> {
        let pointer = self.value_of(cell.pointer)?;
        let (name, first) = if cell.is_sized {
            (
                format!("__atomic_{function}_{}", cell.size()),
                vec![pointer],
            )
        } else {
            let size = self.dag.constant(self.dag.ty(pointer), cell.size().into());
            (format!("__atomic_{function}"), vec![size, pointer])
        };
        let lowered = self.call_runtime(&name, &[&first, rest].concat(), result)?;
        Ok(lowered.results.unwrap_or_default())
    }
}

/// What an `atomicrmw` leaves in memory.
pub(super) fn updated(dag: &mut Dag<'_>, op: AtomicOp, old: Value, operand: Value) -> Value {
    use Opcode::*;
    let mut apply = |opcode| dag.binary(opcode, old, operand);
    match op {
        AtomicOp::Xchg => operand,
        AtomicOp::Add => apply(Add),
        AtomicOp::Sub => apply(Sub),
        AtomicOp::And => apply(And),
        AtomicOp::Or => apply(Or),
        AtomicOp::Xor => apply(Xor),
        AtomicOp::Max => apply(SMax),
        AtomicOp::Min => apply(SMin),
        AtomicOp::UMax => apply(UMax),
        AtomicOp::UMin => apply(UMin),
        AtomicOp::USubSat => apply(USubSat),
        AtomicOp::FAdd => apply(FAdd),
        AtomicOp::FSub => apply(FSub),
        AtomicOp::FMax => apply(Math(MathFunction::MaxNum)),
        AtomicOp::FMin => apply(Math(MathFunction::MinNum)),
        AtomicOp::FMaximum => apply(FMaximum),
        AtomicOp::FMinimum => apply(FMinimum),
        AtomicOp::Nand => {
            let both = apply(And);
            dag.not(both)
        }
        AtomicOp::USubCond => {
            let (less, fits) = (apply(Sub), dag.compare(Condition::Uge, old, operand));
            dag.select(fits, less, old)
        }
        AtomicOp::UIncWrap => {
            let (next, zero) = (dag.with_constant(Add, old, 1), dag.constant(dag.ty(old), 0));
            let wraps = dag.compare(Condition::Uge, old, operand);
            dag.select(wraps, zero, next)
        }
        // Below zero is above any limit.
        AtomicOp::UDecWrap => {
            let previous = dag.with_constant(Add, old, -1);
            dag.binary(UMin, previous, operand)
        }
    }
}
