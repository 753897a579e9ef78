//! Registers on their way in and out, calls and returns.

use std::rc::Rc;

use dagdbg_trace::{ByteOrder, EdgeKind, Register};

use super::{Application, Evaluator, Flow, Glue, Item};
use crate::chain::{Call, Effect, Registers};
use crate::column::Column;
use crate::float::FloatOperation;
use crate::libcall::{COUNT_WIDTH, Libcall};
use crate::memory::Access;
use crate::operation::Operation;
use crate::word::Sign::{Signed, Unsigned};
use crate::world::Object;

/// What a target without an instruction for `trap` calls.
const ABORT: &str = "abort";

impl Evaluator<'_> {
    pub(super) fn copy_from_register(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<Column> {
        let Item::Register(register, _) = node.operands.first()? else {
            return None;
        };
        let (width, shape) = (node.width()?, self.world.survey.shape(flow.node));
        match (&flow.glue, register) {
            (&Glue::Result(whole, taken), _) => {
                flow.glue = Glue::Result(whole, taken + width);
                let wide = self.columns.resize(Signed, whole, taken + width);
                Some(self.columns.apply(Operation::Slice(taken), width, &[wide]))
            }
            (&Glue::Returned(callee, epoch), Register::Physical(name)) => {
                let callee = self.symbol(callee).map(|it| it.trim_start_matches('@'));
                let is_plain = |it: &&str| !it.contains([' ', ',', '=']);
                let name = format!("{}().{name}", callee.filter(is_plain).unwrap_or("call"));
                Some(self.input((Some(epoch), register, width), &name, shape))
            }
            (Glue::Empty, _) if self.is_stack_pointer(register) => {
                Some(self.stack_pointer(flow.chain, width))
            }
            (Glue::Empty, _) => self.incoming(register, width, shape),
            _ => None,
        }
    }

    pub(super) fn copy_to_register(
        &mut self,
        node: &Application<'_>,
        flow: &mut Flow<'_>,
    ) -> Option<()> {
        let (Item::Register(register, _), value) = (node.operands.first()?, node.number(1)?) else {
            return None;
        };
        let name = register.to_string().into();
        let is_glued = flow
            .node
            .types
            .iter()
            .any(|it| it.edge_kind() == EdgeKind::Glue);
        if is_glued && matches!(register, Register::Physical(_)) {
            let mut registers = flow.take_registers();
            registers.push((name, value));
            flow.glue = Glue::Registers(Rc::new(registers));
        } else if self.is_stack_pointer(register) {
            self.set_stack_pointer(value, flow);
        } else {
            flow.chain = self
                .chains
                .then(flow.chain, Effect::SetRegister(name, value));
        }
        Some(())
    }

    pub(super) fn leave(&mut self, flow: &mut Flow<'_>) {
        let effect = Effect::Return(flow.take_registers());
        flow.chain = self.chains.then(flow.chain, effect);
    }

    pub(super) fn trap(&mut self, flow: &mut Flow<'_>) -> Option<()> {
        let effect = Effect::Call(Call {
            // One width, whatever a pointer has, since a `trap` does not tell.
            callee: self.address(Object::External(ABORT.into()), 64),
            arguments: Registers::new(),
            is_tail: false,
        });
        flow.chain = self.chains.then(flow.chain, effect);
        Some(())
    }

    pub(super) fn call(
        &mut self,
        callee: Column,
        is_tail: bool,
        flow: &mut Flow<'_>,
    ) -> Option<()> {
        let arguments = flow.take_registers();
        if let Some(Object::External(name)) = self.symbols.get(&callee) {
            if name == ABORT {
                return self.trap(flow);
            }
            if let Some(libcall) = Libcall::named(name) {
                let result = self.libcall(&libcall, &arguments, flow)?;
                flow.glue = Glue::Result(result, 0);
                return match is_tail {
                    true => self.return_in(result, arguments, flow),
                    false => Some(()),
                };
            }
            // One that a step brings in stands for a node, and so cannot be just any call.
            if !self.is_settled {
                self.ordinary_callees.insert(callee);
            } else if !self.ordinary_callees.contains(&callee) {
                return None;
            }
        }
        let effect = Effect::Call(Call {
            callee,
            arguments,
            is_tail,
        });
        flow.chain = self.chains.then(flow.chain, effect);
        flow.glue = Glue::Returned(callee, self.chains.epoch(flow.chain));
        Some(())
    }

    fn libcall(
        &mut self,
        libcall: &Libcall,
        registers: &Registers,
        flow: &Flow<'_>,
    ) -> Option<Column> {
        // The built-in backend always copies the lowest part first, and LLVM only on a little-endian machine.
        let widest = libcall
            .arguments
            .iter()
            .fold(libcall.result, |a, b| a.max(*b));
        let is_little = self.dialect.architecture.byte_order == Some(ByteOrder::Little);
        if !is_little
            && !self.dialect.architecture.has_plain_lowering
            && widest > self.columns.width(registers.first()?.1)
        {
            return None;
        }
        let mut parts = registers.iter().map(|(_, value)| *value).peekable();
        let mut arguments = Vec::new();
        for &width in &libcall.arguments {
            arguments.push(match parts.peek() {
                Some(_) => self.gather(&mut parts, width)?,
                None if width == COUNT_WIDTH => self.count_on_stack(registers, flow)?,
                None => return None,
            });
        }
        // What is left over is the address of a result that is too wide for registers.
        if parts.next().is_some() {
            return None;
        }
        let operation = libcall.operation;
        let result = self.columns.apply(operation, libcall.result, &arguments);
        if operation == Operation::Float(FloatOperation::Order { unordered: None }) {
            for (trial, is_void) in self.void_trials.iter_mut().enumerate() {
                *is_void |= self.columns.word(result, trial).is_poison;
            }
        }
        Some(result)
    }

    fn gather(&mut self, parts: &mut impl Iterator<Item = Column>, width: u32) -> Option<Column> {
        let mut whole = parts.next()?;
        while self.columns.width(whole) < width {
            let part = parts.next()?;
            let joined = self.columns.width(whole) + self.columns.width(part);
            whole = self.columns.apply(Operation::Join, joined, &[whole, part]);
        }
        Some(self.columns.resize(Unsigned, whole, width))
    }

    /// On MSP430, a 64-bit value takes all registers, and leaves none for the count of its shift.
    fn count_on_stack(&mut self, registers: &Registers, flow: &Flow<'_>) -> Option<Column> {
        let address = self.stack_pointer(flow.chain, self.columns.width(registers.first()?.1));
        Some(self.read(flow.chain, Access { address, bytes: 1 }, None))
    }

    /// A tail call of a libcall returns its result where its first arguments were.
    fn return_in(
        &mut self,
        result: Column,
        mut registers: Registers,
        flow: &mut Flow<'_>,
    ) -> Option<()> {
        let width = self.columns.width(registers.first()?.1);
        let count = self.columns.width(result).div_ceil(width);
        if count as usize > registers.len() {
            return None;
        }
        registers.truncate(count as usize);
        let whole = self.columns.resize(Signed, result, count * width);
        for ((_, value), part) in registers.iter_mut().zip(0..) {
            let operation = Operation::Slice(part * width);
            *value = self.columns.apply(operation, width, &[whole]);
        }
        flow.chain = self.chains.then(flow.chain, Effect::Return(registers));
        Some(())
    }
}

impl Flow<'_> {
    fn take_registers(&mut self) -> Registers {
        match std::mem::take(&mut self.glue) {
            Glue::Registers(registers) => Rc::unwrap_or_clone(registers),
            _ => Registers::new(),
        }
    }
}
