//! The parts of a meaning that do something: stores, branches, calls and returns.

use super::term::{Item, Node, narrow_width, size_of};
use super::{Frame, Leaving, Lowering, unreadable};
use crate::operation::{ADD, Exact, Operation, SUBTRACT};
use crate::program::Stop;
use crate::simulator::code::{Action, Bits};
use crate::word::Sign::Unsigned;

impl Lowering<'_> {
    /// Returns whether the node is one of them.
    pub(super) fn effect(&mut self, node: &Node<'_>) -> Result<bool, Stop> {
        match (node.opcode, node.operands) {
            ("set", [Item::Value(register), value]) => {
                let value = self.value(value, Some(register.width))?;
                self.now.writes.push((*register, value));
            }
            ("set_flags", [a, b]) => {
                let sides = [self.value(a, None)?, self.value(b, None)?];
                if self.now.floats.contains(&sides[0].cell) {
                    return Err(unreadable());
                }
                self.with_flags(Exact::Difference, sides, false);
            }
            ("store", [value, address]) => {
                let (value, address) = (self.value(value, None)?, self.value(address, None)?);
                let width = node
                    .conversion
                    .map_or(Ok(value.width), |(_, ty)| narrow_width(ty))?;
                self.store(Bits { width, ..value }, address)?;
            }
            ("br" | "brind", [to]) => self.branch(&Item::Number(1, None), to)?,
            ("brcond", [condition, to]) => self.branch(condition, to)?,
            ("br_cc", [Item::Condition(test), a, b, to]) => {
                let sides = [self.value(a, None)?, self.value(b, None)?];
                let holds = self.compare(*test, 1, sides);
                self.branch(&Item::Value(holds), to)?;
            }
            ("call", [callee, ..]) => {
                let next = self.next_address()?;
                self.leave_return_address(next)?;
                self.jump(callee)?;
            }
            ("tail_call", [callee, ..]) => {
                self.give_frame_back();
                self.jump(callee)?;
            }
            ("return", _) => self.ret()?,
            ("callseq_start", [Item::Number(size, _), ..]) => self.move_stack(SUBTRACT, *size),
            ("callseq_end", [Item::Number(size, _), ..]) => self.move_stack(ADD, *size),
            ("trap" | "debugtrap", _) => self.now.leaving = Some(Leaving::Trap),
            ("AtomicFence" | "nothing", _) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn store(&mut self, value: Bits, address: Bits) -> Result<(), Stop> {
        self.push(Action::Store {
            value: value.cell,
            address: address.cell,
            size: size_of(value.width)?,
        });
        Ok(())
    }

    fn branch(&mut self, condition: &Item, to: &Item) -> Result<(), Stop> {
        match (condition, to) {
            (_, Item::Block(block)) => {
                self.now.leaving = Some(Leaving::Branch(self.value(condition, None)?.cell, *block));
                Ok(())
            }
            (Item::Number(1, _), _) => self.jump(to),
            _ => Err(unreadable()),
        }
    }

    fn jump(&mut self, to: &Item) -> Result<(), Stop> {
        self.now.leaving = Some(Leaving::Jump(self.value(to, None)?.cell));
        Ok(())
    }

    pub(super) fn next_address(&mut self) -> Result<Bits, Stop> {
        let address = match self.now.next_address {
            Some(known) => known,
            None => self.code.new_address(0, 2)?,
        };
        self.now.next_address = Some(address);
        Ok(self.number(address.cast_signed(), self.simulator.stack_pointer().width))
    }

    /// A real call does this whether or not its description lists the register that it writes.
    fn leave_return_address(&mut self, address: Bits) -> Result<(), Stop> {
        let stack_pointer = self.simulator.stack_pointer();
        if let Some(link) = self.simulator.link_register() {
            self.now.writes.push((link, address));
            return Ok(());
        }
        let size = self.number(
            self.simulator.pushed_bytes().cast_signed(),
            stack_pointer.width,
        );
        let top = self.compute(SUBTRACT, stack_pointer.width, &[stack_pointer, size]);
        self.now.writes.push((stack_pointer, top));
        self.store(address, top)
    }

    /// Does an epilogue's work, if the function has none yet.
    fn give_frame_back(&mut self) {
        let Frame::Missing(entry) = self.frame else {
            return;
        };
        let stack_pointer = self.simulator.stack_pointer();
        let link = self
            .simulator
            .link_register()
            .map(|it| (it, self.code.exit));
        for (register, bits) in [(stack_pointer, entry)].into_iter().chain(link) {
            let value = self.number(bits.cast_signed(), register.width);
            self.compute_into(register, Operation::Resize(Unsigned), &[value]);
        }
    }

    fn ret(&mut self) -> Result<(), Stop> {
        self.give_frame_back();
        if let Some(link) = self.simulator.link_register() {
            return self.jump(&Item::Value(link));
        }
        let stack_pointer = self.simulator.stack_pointer();
        let address = self.load(stack_pointer, stack_pointer.width, None)?;
        let size = self.number(
            self.simulator.pushed_bytes().cast_signed(),
            stack_pointer.width,
        );
        let top = self.compute(ADD, stack_pointer.width, &[stack_pointer, size]);
        self.now.writes.push((stack_pointer, top));
        self.jump(&Item::Value(address))
    }

    fn move_stack(&mut self, operation: Operation, bytes: i64) {
        let stack_pointer = self.simulator.stack_pointer();
        let room = bytes
            .unsigned_abs()
            .next_multiple_of(self.simulator.processor.stack_align);
        let room = self.number(room.cast_signed(), stack_pointer.width);
        let moved = self.compute(operation, stack_pointer.width, &[stack_pointer, room]);
        self.now.writes.push((stack_pointer, moved));
    }
}
