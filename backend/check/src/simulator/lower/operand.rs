//! The values of operands: registers, immediates, and the addresses that a linker would fill in.

use dagdbg_trace::{
    Address, BlockNumber, Declaration, InputKind, MachineOperand, Name, Object, Register,
    RegisterOperand, StackOffset,
};

use super::term::Item;
use super::{Frame, Lowering, unreadable};
use crate::dialect::width_of;
use crate::narrow::{mask, signed};
use crate::operation::Operation;
use crate::program::Stop;
use crate::simulator::code::Bits;
use crate::word::Sign::Unsigned;
use crate::word::Word;

impl Lowering<'_> {
    /// Does a prologue's work, if the function has none yet.
    pub(super) fn lay_out_frame(&mut self) {
        let Frame::Missing(entry) = self.frame else {
            return;
        };
        let arguments = entry + self.simulator.pushed_bytes();
        let objects = self.function.preamble.iter().filter_map(|line| match line {
            Declaration::StackObject(object) => Some(object),
            _ => None,
        });
        // The fixed objects come first. Variadic arguments are saved below those on the stack.
        let mut lowest = entry;
        for object in objects {
            let address = match object.offset {
                Some(StackOffset::Arguments(offset)) => arguments.wrapping_add_signed(offset),
                _ => lowest.saturating_sub(object.size) / object.align.max(1) * object.align.max(1),
            };
            lowest = lowest.min(address);
            self.objects.insert(object.index, (address, object.size));
        }
        let align = self.simulator.processor.stack_align;
        let stack_pointer = self.simulator.stack_pointer();
        let start = self.number((lowest - lowest % align).cast_signed(), stack_pointer.width);
        self.compute_into(stack_pointer, Operation::Resize(Unsigned), &[start]);
    }

    /// Gives the blocks whose addresses the IR takes those addresses.
    pub(super) fn name_labels(&mut self) -> Result<(), Stop> {
        let image = &self.simulator.reference.image;
        // The blocks of the IR that can be reached have the first numbers, in order.
        let header = image.types.module.function(self.id);
        if header.taken_label_names().next().is_some() {
            let body = image.any_body(self.id)?;
            let blocks = body
                .blocks()
                .map(|(_, block)| block)
                .filter(|it| it.reachable);
            for (block, number) in blocks.zip(0..).filter(|(it, _)| it.address_taken) {
                let address = image.label_address(header.global, &block.name);
                self.labels.insert(BlockNumber(number), address);
            }
        }
        Ok(())
    }

    pub(super) fn lay_out_tables(&mut self) -> Result<(), Stop> {
        let image = &self.simulator.reference.image;
        let size = u64::from(image.types.pointer_width() / 8);
        for line in &self.function.preamble {
            let Declaration::JumpTable(number, blocks) = line else {
                continue;
            };
            let start = self.code.new_address(size * blocks.len() as u64, size)?;
            self.tables.insert(*number, start);
            for (block, entry) in blocks.iter().zip(0..) {
                let address = self.label(*block)?;
                self.code
                    .data
                    .push((start + entry * size, image.types.pointer(address)));
            }
        }
        Ok(())
    }

    pub(super) fn label(&mut self, block: BlockNumber) -> Result<u64, Stop> {
        if let Some(&address) = self.labels.get(&block) {
            return Ok(address);
        }
        let address = self.code.new_address(0, 2)?;
        self.labels.insert(block, address);
        Ok(address)
    }

    pub(super) fn number(&mut self, number: i64, width: u32) -> Bits {
        let cell = self.code.constant(number.cast_unsigned() & mask(width));
        Bits { cell, width }
    }

    /// The bits of a register that an operand names, which may be fewer than its cell has.
    pub(super) fn register(&mut self, operand: &RegisterOperand) -> Result<Bits, Stop> {
        if let Register::Virtual(number) = operand.register
            && !self.code.virtuals.contains_key(&number)
        {
            let cell = self.code.new_cell();
            self.code.virtuals.insert(number, cell);
        }
        self.simulator
            .register(self.code, operand)
            .ok_or_else(unreadable)
    }

    pub(super) fn operand(
        &mut self,
        operand: &MachineOperand,
        kind: Option<InputKind>,
    ) -> Result<Item, Stop> {
        let number = match operand {
            MachineOperand::Register(register) => return self.read(register).map(Item::Value),
            MachineOperand::Block(block) => return Ok(Item::Block(*block)),
            MachineOperand::Immediate(number) => *number,
            MachineOperand::Address(address) => self.address(address)?,
            _ => return Err(unreadable()),
        };
        let (ty, number) = match kind {
            Some(InputKind::Immediate(ty)) => (Some(ty), number),
            Some(InputKind::Field {
                ty,
                width,
                is_signed,
            }) => {
                let (width, bits) = (width.clamp(1, 64), number.cast_unsigned());
                let kept = bits & mask(width);
                (
                    Some(ty),
                    if is_signed {
                        signed(kept, width)
                    } else {
                        kept.cast_signed()
                    },
                )
            }
            _ => (None, number),
        };
        let pointer_width = self.simulator.stack_pointer().width;
        let width = ty.and_then(width_of).filter(|it| *it <= 64);
        Ok(Item::Number(number, Some(width.unwrap_or(pointer_width))))
    }

    fn read(&mut self, operand: &RegisterOperand) -> Result<Bits, Stop> {
        let bits = self.register(operand)?;
        let base = self.simulator.processor.architecture.absolute_base.as_ref();
        let is_part = match &operand.register {
            Register::Physical(name) if Some(name) == base => return Ok(self.number(0, bits.width)),
            Register::Physical(_) => {
                self.simulator.processor.registers[bits.cell.0 as usize].width > bits.width
            }
            Register::Virtual(_) => operand.suffix.starts_with('.'),
        };
        Ok(match is_part {
            true => self.compute(Operation::Resize(Unsigned), bits.width, &[bits]),
            false => bits,
        })
    }

    fn address(&mut self, address: &Address) -> Result<i64, Stop> {
        let whole = self
            .start(&address.object)?
            .cast_signed()
            .wrapping_add(address.offset);
        let mut relocations = self.simulator.processor.relocations.iter();
        let relocation = relocations.find(|(name, _)| *name == address.target_flags);
        Ok(relocation.map_or(whole, |(_, part)| part.of(whole)))
    }

    fn start(&mut self, object: &Object) -> Result<u64, Stop> {
        let image = &self.simulator.reference.image;
        match object {
            Object::Local(..) | Object::Fixed(_) => {
                self.stack_object(object).ok_or_else(unreadable)
            }
            Object::JumpTable(number) => self.tables.get(number).copied().ok_or_else(unreadable),
            Object::Global(name) => image.address(image.global_named(name).ok_or_else(unreadable)?),
            Object::External(name) => self.code.helper(name),
            Object::Block(name) => image.label_named(name).ok_or_else(unreadable),
            Object::Pooled(digits) => self.pooled(digits),
        }
    }

    fn stack_object(&mut self, object: &Object) -> Option<u64> {
        // The lines after the heading are in the order of their indices.
        let lowest = match self.function.preamble.get(1)? {
            Declaration::StackObject(lowest) => lowest.index,
            _ => return None,
        };
        let index = match object {
            Object::Local(number, _) => number.cast_signed(),
            Object::Fixed(number) => lowest + number.cast_signed(),
            _ => return None,
        };
        let (start, size) = *self.objects.get(&index)?;
        self.code
            .objects
            .entry(start)
            .or_insert_with(|| (size, object.clone()));
        Some(start)
    }

    fn pooled(&mut self, digits: &Name) -> Result<u64, Stop> {
        let digits = digits.trim_start_matches("0x");
        let bits = u64::from_str_radix(digits, 16).map_err(|_| unreadable())?;
        let word = Word::new(4 * digits.len() as u32, bits);
        if let Some(&known) = self.code.pool.get(&(bits, word.width)) {
            return Ok(known);
        }
        let address = self.code.new_address(8, 8)?;
        self.code.pool.insert((bits, word.width), address);
        self.code.data.push((address, word));
        Ok(address)
    }
}
