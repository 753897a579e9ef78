//! Instructions that need a loop, which a DAG cannot hold. LLVM has IR passes for them. Here the
//! block is cut in three: one that sets the loop up, the loop, and one that goes on with its result.
//! The loop's variables are stack objects, so no PHIs are needed.

use dagdbg_ir::{BinaryOp, Body, Instruction, InstructionKind, Ordering};
use dagdbg_trace::{BlockNumber, ValueType};
use smallvec::smallvec;

use super::arithmetic::binary_opcode;
use super::atomics::{self, Cell};
use super::{Builder, Work, unsupported_instruction};
use crate::calls::block_copy::Region;
use crate::context::Context;
use crate::dag::Value;
use crate::fault::Result;
use crate::journal::Why;
use crate::machine::FrameIndex;
use crate::opcode::Opcode::{self, *};
use crate::opcode::{Condition, Extension};

/// Spelled out, a wider product would take tens of thousands of instructions.
const MAX_UNROLLED_PRODUCT: u32 = 256;

/// The variables of a long multiplication or division, by position.
#[derive(Clone, Copy)]
enum Variable {
    /// It is shifted out from the top, and a quotient fills the bits that it leaves.
    Left,
    Total,
    Right,
    Count,
}

/// The one variable of an `atomicrmw`: the value that it expects to find.
const EXPECTED: Variable = Variable::Left;

#[derive(Clone)]
pub(super) struct Loop {
    /// Of the instruction, in its block.
    position: usize,
    variables: Vec<(FrameIndex, ValueType)>,
    exit: BlockNumber,
}

pub(super) fn is_needed(context: Context<'_>, body: &Body, instruction: &Instruction) -> bool {
    use BinaryOp::*;
    let InstructionKind::Binary { op, left, .. } = &instruction.kind else {
        return atomics::needs_loop(context, body, &instruction.kind);
    };
    let bits = body.type_of(left).scalar().int_bits().unwrap_or(0);
    let has_helper = || {
        let rounded = ValueType::Integer(bits.next_power_of_two());
        context
            .target
            .abi
            .libcall(binary_opcode(*op), rounded)
            .is_some()
    };
    match op {
        UDiv | SDiv | URem | SRem => bits > 64 && !has_helper(),
        Mul => bits > MAX_UNROLLED_PRODUCT,
        _ => false,
    }
}

impl<'a> Builder<'_, 'a> {
    fn looping(&self, position: usize) -> &'a Instruction {
        &self.info.body.block(self.ir_block).instructions[position]
    }

    pub(super) fn enter_loop(&mut self, position: usize) -> Result<()> {
        let instruction = self.looping(position);
        let enter = |builder: &mut Self| {
            let mut variables = Vec::new();
            for value in builder.initial_values(&instruction.kind)? {
                let slot = builder.spill(value);
                let object = builder.dag.as_stack_object(slot.address);
                variables.extend(object.map(|object| (object, builder.dag.ty(value))));
            }
            let (exit, body) = (builder.add_block(), builder.add_block());
            let state = Loop {
                position,
                variables,
                exit,
            };
            builder.add_job(exit, Work::AfterLoop(state.clone()));
            builder.add_job(body, Work::LoopBody(state));
            builder.jump(body);
            Ok(())
        };
        self.step(self.info.line(instruction.line), enter, || {
            let reason = "no instruction or helper does this, so it takes a loop in a new block";
            Why::new("enter-loop", reason)
        })
    }

    pub(super) fn loop_body(&mut self, state: Loop) -> Result<()> {
        let instruction = self.looping(state.position);
        let turn = |builder: &mut Self| {
            let is_done = builder.turn(&instruction.kind, &state)?;
            builder.branch(is_done, state.exit, builder.block);
            Ok(())
        };
        self.step(
            self.info.line(instruction.line),
            turn,
            || match instruction.kind {
                InstructionKind::Binary { .. } => Why::new("bit-loop", "each turn settles one bit"),
                _ => Why::new(
                    "retry-loop",
                    "the new value is stored only if the old is still there",
                ),
            },
        )
    }

    pub(super) fn after_loop(&mut self, state: Loop) -> Result<()> {
        let instruction = self.looping(state.position);
        let leave = |builder: &mut Self| {
            let value = builder.outcome(&instruction.kind, &state)?;
            instruction
                .result
                .map_or(Ok(()), |id| builder.define(id, smallvec![value]))
        };
        self.step(self.info.line(instruction.line), leave, || {
            Why::new(
                "leave-loop",
                "the result is what the loop left in its variables",
            )
        })?;
        self.instructions_from(state.position + 1, self.dag.frame.guard)
    }

    fn slot(&mut self, state: &Loop, variable: Variable) -> Region {
        self.dag.stack_object(state.variables[variable as usize].0)
    }

    fn variable(&mut self, state: &Loop, variable: Variable) -> Value {
        let slot = self.slot(state, variable);
        self.reload(&slot, state.variables[variable as usize].1)
    }

    /// In the order of [`Variable`]. A wrong first guess of an `atomicrmw` costs only one turn.
    fn initial_values(&mut self, kind: &InstructionKind) -> Result<Vec<Value>> {
        match kind {
            InstructionKind::Binary { op, left, right } => {
                let mut operands = [self.value_of(left)?, self.value_of(right)?];
                if let BinaryOp::SDiv | BinaryOp::SRem = op {
                    operands = operands.map(|operand| self.dag.unary(Abs, operand));
                }
                let zero = self.dag.constant(self.dag.ty(operands[0]), 0);
                let word = self.dag.context.target.pointer_type;
                let count = self.dag.constant(word, self.dag.bits(zero).into());
                Ok(vec![operands[0], zero, operands[1], count])
            }
            InstructionKind::AtomicRmw { value, .. } => {
                let value = self.value_of(value)?;
                Ok(vec![self.dag.zero(self.dag.ty(value))])
            }
            other => Err(unsupported_instruction(other)),
        }
    }

    /// Returns whether the loop is done.
    fn turn(&mut self, kind: &InstructionKind, state: &Loop) -> Result<Value> {
        match kind {
            InstructionKind::Binary { op, .. } => {
                Ok(self.settle_one_bit(binary_opcode(*op), state))
            }
            InstructionKind::AtomicRmw {
                op,
                pointer,
                value,
                access,
            } => {
                let cell = Cell::new(
                    self.dag.context,
                    pointer,
                    access,
                    self.info.body.type_of(value),
                )?;
                let (old, operand) = (self.variable(state, EXPECTED), self.value_of(value)?);
                let new = atomics::updated(self.dag, *op, old, operand);
                let seen = self.slot(state, EXPECTED);
                self.compare_exchange(cell, &seen, new, Ordering::Monotonic)
            }
            other => Err(unsupported_instruction(other)),
        }
    }

    /// Long multiplication or long division.
    fn settle_one_bit(&mut self, opcode: Opcode, state: &Loop) -> Value {
        use Variable::*;
        let [left, total, right, count] =
            [Left, Total, Right, Count].map(|variable| self.variable(state, variable));
        let dag = &mut *self.dag;
        let top = dag.sign_mask(left);
        let [mut left, mut total] = [left, total].map(|value| dag.shift(Shl, value, 1));
        if opcode == Mul {
            let addend = dag.binary(And, right, top);
            total = dag.binary(Add, total, addend);
        } else {
            let bit = dag.with_constant(And, top, 1);
            total = dag.binary(Or, total, bit);
            let fits = dag.compare(Condition::Uge, total, right);
            let [bit, mask] =
                [Extension::Zero, Extension::Sign].map(|how| dag.resize(how, fits, dag.ty(left)));
            let taken = dag.binary(And, right, mask);
            (left, total) = (dag.binary(Or, left, bit), dag.binary(Sub, total, taken));
        }
        let count = dag.with_constant(Add, count, -1);
        for (variable, value) in [(Left, left), (Total, total), (Count, count)] {
            let slot = self.slot(state, variable);
            self.write(&slot, value);
        }
        self.dag.compare_with(Condition::Eq, count, 0)
    }

    fn outcome(&mut self, kind: &InstructionKind, state: &Loop) -> Result<Value> {
        let InstructionKind::Binary { op, left, right } = kind else {
            return Ok(self.variable(state, EXPECTED));
        };
        let magnitude = match op {
            BinaryOp::UDiv | BinaryOp::SDiv => self.variable(state, Variable::Left),
            _ => self.variable(state, Variable::Total),
        };
        let signed = match op {
            BinaryOp::SRem => self.value_of(left)?,
            BinaryOp::SDiv => self.binary(BinaryOp::Xor, Default::default(), left, right)?,
            _ => return Ok(magnitude),
        };
        let sign = self.dag.sign_mask(signed);
        Ok(self.dag.with_sign(magnitude, sign))
    }
}
