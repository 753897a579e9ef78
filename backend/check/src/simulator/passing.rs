//! Puts arguments and results where the calling convention has them, and fetches them from there.

use dagdbg_trace::{ByteOrder, Home, Member, PassedAs, Passing, RegisterId, Returning, Slot};

use super::Simulator;
use super::interface::{Interface, lanes};
use super::machine::Machine;
use crate::interpreter::compute::plain;
use crate::operation::Operation;
use crate::program::{Stop, Types, Value};
use crate::word::Sign;
use crate::word::Word;

/// A value as it was found, and whether the rest of its registers was filled as promised.
pub(super) struct Taken {
    pub(super) value: Value,
    pub(super) is_extended: bool,
}

/// The registers and the stack, as they are at a call.
pub(super) struct Places<'p, 'i> {
    pub(super) simulator: &'p Simulator<'i>,
    pub(super) machine: &'p mut Machine<'i>,
    /// The address of the first argument on the stack.
    pub(super) base: u64,
}

impl<'i> Places<'_, 'i> {
    fn types(&self) -> &'i Types {
        &self.simulator.reference.image.types
    }

    /// Copies go from `spare` upwards. Returns where the result must go, if that is in memory.
    pub(super) fn put_arguments(
        &mut self,
        interface: &Interface,
        values: &[Vec<Word>],
        mut spare: u64,
    ) -> Option<u64> {
        let (types, align) = (self.types(), self.simulator.processor.stack_align);
        let mut take = |size: u64, own: u64| {
            let start = spare.next_multiple_of(align.max(own));
            spare = start + size;
            start
        };
        let mut scalars = values.iter().flatten();
        for (position, member, passing) in interface.members(types) {
            let words = Vec::from_iter(scalars.by_ref().take(lanes(member) as usize));
            let extension = interface.arguments[position].extension;
            match (passing, member.copied) {
                (Passing::Parts(slots, form), _) => self.put_parts(slots, *form, &words, extension),
                (Passing::Copied(offset, registers), copied) => {
                    self.copy(
                        self.base + offset,
                        words[0].low_u64(),
                        copied.map_or(0, |it| it.0),
                    );
                    for [register, stack] in self.homes(*offset, registers) {
                        let word = self.take(stack);
                        self.put(register, &word);
                        let noise = Word::undef(stack.width, self.machine.noise.u64(..));
                        self.put(stack, &noise.settled());
                    }
                }
                (Passing::Indirect(slot, _), Some((size, own))) => {
                    let copy = take(size, own);
                    self.copy(copy, words[0].low_u64(), size);
                    self.put(*slot, &types.pointer(copy));
                }
                (Passing::Indirect(slot, width), None) => {
                    let size = u64::from(width / 8);
                    let copy = take(size * words.len() as u64, 1);
                    for (word, lane) in words.iter().zip(0..) {
                        let whole = self.extended(word, *width, extension);
                        self.machine.ram.store(copy + lane * size, &whole);
                    }
                    self.put(*slot, &types.pointer(copy));
                }
            }
        }
        let Returning::Memory(slot) = interface.signature.results else {
            return None;
        };
        let result = take(types.size(&interface.result.ty), 1);
        self.put(slot, &types.pointer(result));
        Some(result)
    }

    pub(super) fn take_arguments(&mut self, interface: &Interface) -> Vec<Taken> {
        let types = self.types();
        let mut all = Vec::from_iter(interface.arguments.iter().map(|_| Taken::nothing()));
        for (position, member, passing) in interface.members(types) {
            let wholes = match (passing, member.copied) {
                (Passing::Parts(slots, form), _) => self.take_parts(slots, *form, member),
                (Passing::Copied(offset, registers), _) => {
                    for [register, stack] in self.homes(*offset, registers) {
                        let word = self.take(register);
                        self.put(stack, &word);
                    }
                    vec![types.pointer(self.base + offset)]
                }
                (Passing::Indirect(slot, _), Some(_)) => vec![self.take(*slot)],
                (Passing::Indirect(slot, width), None) => {
                    let (copy, size) = (self.take(*slot).low_u64(), u64::from(width / 8));
                    let addresses =
                        (0..lanes(member).into()).map(|lane: u64| copy.wrapping_add(lane * size));
                    addresses
                        .map(|it| self.machine.ram.load(it, size).settled())
                        .collect()
                }
            };
            all[position].add(&wholes, member, interface.arguments[position].extension);
        }
        all
    }

    /// Where the caller wants the result, if that is in memory.
    pub(super) fn result_address(&mut self, interface: &Interface) -> Option<u64> {
        match interface.signature.results {
            Returning::Memory(slot) => Some(self.take(slot).low_u64()),
            Returning::Parts(_) => None,
        }
    }

    pub(super) fn put_result(
        &mut self,
        interface: &Interface,
        value: &[Word],
        address: Option<u64>,
    ) -> Result<(), Stop> {
        let Returning::Parts(parts) = &interface.signature.results else {
            let mut rest = value;
            for field in self.types().fields(&interface.result.ty)? {
                self.machine
                    .ram
                    .store_field(address.unwrap_or_default(), &field, &mut rest);
            }
            return Ok(());
        };
        let mut scalars = value.iter();
        for (member, (slots, form)) in interface.prototype.results.iter().zip(parts) {
            let words = Vec::from_iter(scalars.by_ref().take(lanes(member) as usize));
            self.put_parts(slots, *form, &words, interface.result.extension);
        }
        Ok(())
    }

    pub(super) fn take_result(
        &mut self,
        interface: &Interface,
        address: Option<u64>,
    ) -> Result<Taken, Stop> {
        let mut taken = Taken::nothing();
        let Returning::Parts(parts) = &interface.signature.results else {
            for field in self.types().fields(&interface.result.ty)? {
                self.machine
                    .ram
                    .load_field(address.unwrap_or_default(), &field, &mut taken.value);
            }
            taken.value = taken.value.into_iter().map(Word::settled).collect();
            return Ok(taken);
        };
        for (member, (slots, form)) in interface.prototype.results.iter().zip(parts) {
            taken.add(
                &self.take_parts(slots, *form, member),
                member,
                interface.result.extension,
            );
        }
        Ok(taken)
    }

    /// Each register that carries a word of a copy, with the place of that word on the stack.
    fn homes(&self, offset: u64, registers: &[RegisterId]) -> Vec<[Slot; 2]> {
        let width = self.simulator.stack_pointer().width;
        let offsets = (offset..).step_by(width as usize / 8);
        let homes = registers
            .iter()
            .zip(offsets)
            .map(|(it, at)| [Home::Register(*it), Home::Stack(at)]);
        homes
            .map(|pair| pair.map(|home| Slot { width, home }))
            .collect()
    }

    /// Puts a vector's elements in the order of their bits in one integer, lowest first, or back.
    fn lowest_first<T>(&self, mut elements: Vec<T>) -> Vec<T> {
        if self.simulator.processor.architecture.byte_order == Some(ByteOrder::Big) {
            elements.reverse();
        }
        elements
    }

    fn put_parts(
        &mut self,
        slots: &[Slot],
        form: PassedAs,
        words: &[&Word],
        extension: Option<Sign>,
    ) {
        let mut words = Vec::from_iter(words.iter().map(|it| (*it).clone().settled()));
        if form == PassedAs::Packed {
            words = Vec::from_iter(
                self.lowest_first(words)
                    .into_iter()
                    .reduce(|low, high| low.joined(&high)),
            );
        }
        for (slots, word) in slots
            .chunks((slots.len() / words.len().max(1)).max(1))
            .zip(&words)
        {
            let width = slots.iter().map(|it| it.width).sum();
            let whole = match form {
                _ if width <= word.width => word.clone(),
                PassedAs::UpperBits => Word::new(width - word.width, 0u8).joined(word),
                PassedAs::Floats => word.joined(&Word::wrapping(width - word.width, -1)),
                PassedAs::Integers | PassedAs::Packed => self.extended(word, width, extension),
            };
            let mut start = 0;
            for slot in slots {
                self.put(*slot, &whole.slice(start, slot.width));
                start += slot.width;
            }
        }
    }

    /// Each element, with all that its places hold above it.
    fn take_parts(&mut self, slots: &[Slot], form: PassedAs, member: &Member) -> Vec<Word> {
        let count = if form == PassedAs::Packed {
            1
        } else {
            lanes(member) as usize
        };
        let join = |slots: &[Slot]| {
            slots
                .iter()
                .map(|it| self.take(*it))
                .reduce(|low, high| low.joined(&high))
        };
        let wholes = Vec::from_iter(slots.chunks((slots.len() / count).max(1)).filter_map(join));
        match (form, &wholes[..]) {
            (PassedAs::UpperBits, [whole]) => {
                vec![whole.slice(whole.width - member.width, member.width)]
            }
            (PassedAs::Packed, [whole]) => self.lowest_first(
                (0..lanes(member))
                    .map(|lane| whole.slice(lane * member.width, member.width))
                    .collect(),
            ),
            _ => wholes,
        }
    }

    /// What nothing promises is filled with noise, so that code which relies on it goes wrong.
    fn extended(&mut self, word: &Word, width: u32, extension: Option<Sign>) -> Word {
        let word = word.clone().settled();
        match extension {
            _ if word.width >= width => word,
            Some(sign) => plain(Operation::Resize(sign), width, &[&word]),
            None => word
                .joined(&Word::undef(width - word.width, self.machine.noise.u64(..)))
                .settled(),
        }
    }

    fn put(&mut self, slot: Slot, word: &Word) {
        match slot.home {
            Home::Register(register) => {
                let bits = self.simulator.bits(register);
                if !self.simulator.is_constant(bits.cell) {
                    self.machine.write(bits, word.low_u64());
                }
            }
            Home::Stack(offset) => self.machine.ram.store(self.base.wrapping_add(offset), word),
        }
    }

    fn take(&mut self, slot: Slot) -> Word {
        match slot.home {
            Home::Register(register) => {
                Word::new(slot.width, self.machine.read(self.simulator.bits(register)))
            }
            Home::Stack(offset) => self
                .machine
                .ram
                .load(self.base.wrapping_add(offset), (slot.width / 8).into())
                .settled(),
        }
    }

    fn copy(&mut self, to: u64, from: u64, size: u64) {
        let bytes = self.machine.ram.bytes(from..from.saturating_add(size));
        self.machine.ram.set_bytes(to, &bytes.values);
    }
}

impl Taken {
    fn nothing() -> Self {
        Self {
            value: Value::new(),
            is_extended: true,
        }
    }

    fn add(&mut self, wholes: &[Word], member: &Member, extension: Option<Sign>) {
        for whole in wholes {
            let word = whole.slice(0, member.width);
            let fills = |sign| plain(Operation::Resize(sign), whole.width, &[&word]) == *whole;
            self.is_extended &= extension.is_none_or(fills);
            self.value.push(word);
        }
    }
}
