//! Puts arguments and results where the calling convention has them, and fetches them from there.

use dagdbg_ir::{Attributes, Body, Call, FloatKind, Function, Type};
use dagdbg_trace::{
    ByteOrder, FloatType, Home, Member, Name, PassedAs, Passing, Prototype, RegisterId, Returning,
    Signature, Slot,
};

use super::Simulator;
use super::machine::Machine;
use crate::interpreter::compute::plain;
use crate::operation::Operation;
use crate::program::{Stop, Types, Value};
use crate::word::Sign::{self, Signed, Unsigned};
use crate::word::Word;

/// An argument or a result, as the IR declares it.
#[derive(Clone)]
pub(super) struct Declared {
    pub(super) ty: Type,
    /// How the rest of its register must be filled.
    pub(super) extension: Option<Sign>,
    /// The size and the alignment of what it points at, if the callee gets a copy.
    copied: Option<(u64, u64)>,
    is_in_register: bool,
    is_struct_result: bool,
}

/// How one call hands over its values.
pub(super) struct Interface {
    pub(super) arguments: Vec<Declared>,
    pub(super) result: Declared,
    prototype: Prototype,
    pub(super) signature: Signature,
}

/// A value as it was found, and whether the rest of its registers was filled as promised.
pub(super) struct Taken {
    pub(super) value: Value,
    pub(super) is_extended: bool,
}

impl Declared {
    pub(super) fn plain(ty: Type, extension: Option<Sign>) -> Self {
        Self {
            ty,
            extension,
            copied: None,
            is_in_register: false,
            is_struct_result: false,
        }
    }

    /// Attributes may be written at the call, at the declaration, or at both.
    fn new(types: &Types, ty: &Type, attributes: [Option<&Attributes>; 2]) -> Self {
        let all = || attributes.into_iter().flatten();
        let extension = |it: &Attributes| {
            it.signext
                .then_some(Signed)
                .or(it.zeroext.then_some(Unsigned))
        };
        let copied = |it: &Attributes| {
            let pointee = it.byval.as_ref()?;
            Some((
                types.size(pointee),
                it.align.unwrap_or_else(|| types.align(pointee)),
            ))
        };
        Self {
            ty: ty.clone(),
            extension: all().find_map(extension),
            copied: all().find_map(copied),
            is_in_register: all().any(|it| it.inreg),
            is_struct_result: all().any(|it| it.sret),
        }
    }

    fn add_members(&self, types: &Types, ty: &Type, members: &mut Vec<Member>) -> Result<(), Stop> {
        if types.count(ty)? == 0 {
            return Ok(());
        }
        if ty.is_aggregate() {
            let mut fields = (0..).map_while(|index| types.member(ty, index));
            return fields.try_for_each(|(_, field)| self.add_members(types, field, members));
        }
        members.push(Member {
            width: types.width(ty)?,
            lanes: (ty != ty.scalar()).then_some(types.count(ty)? as u32),
            copied: self.copied,
            float: float_type(ty.scalar()),
            is_in_register: self.is_in_register,
            is_struct_result: self.is_struct_result,
            is_signed: self.extension.map(|it| it == Signed),
            is_variadic: false,
            is_later_member: !members.is_empty(),
        });
        Ok(())
    }

    fn members(&self, types: &Types) -> Result<Vec<Member>, Stop> {
        let mut members = Vec::new();
        self.add_members(types, &self.ty, &mut members)?;
        Ok(members)
    }
}

impl Interface {
    pub(super) fn of_function(
        simulator: &Simulator<'_>,
        function: &Function,
    ) -> Result<Self, Stop> {
        let types = &simulator.reference.image.types;
        let declare = |ty, attributes| Declared::new(types, ty, [Some(attributes), None]);
        let arguments = function
            .parameters
            .iter()
            .map(|it| declare(&it.ty, &it.attributes));
        let result = declare(&function.ty.return_type, &function.return_attributes);
        let fixed = function.ty.varargs.then_some(function.parameters.len());
        Self::new(simulator, arguments.collect(), fixed, result, None)
    }

    /// `callee` is the function that the call names, if it names one.
    pub(super) fn of_call(
        simulator: &Simulator<'_>,
        body: &Body,
        call: &Call,
        callee: Option<&Function>,
    ) -> Result<Self, Stop> {
        let types = &simulator.reference.image.types;
        let callee = callee.filter(|it| it.ty == call.ty);
        let arguments = call
            .arguments
            .iter()
            .enumerate()
            .map(|(position, argument)| {
                let declared = callee.and_then(|it| it.parameters.get(position));
                let attributes = [
                    Some(&argument.attributes),
                    declared.map(|it| &it.attributes),
                ];
                Declared::new(types, body.type_of(&argument.value), attributes)
            });
        let attributes = [
            Some(&call.return_attributes),
            callee.map(|it| &it.return_attributes),
        ];
        let result = Declared::new(types, &call.ty.return_type, attributes);
        let fixed = call.ty.varargs.then_some(call.ty.parameters.len());
        Self::new(simulator, arguments.collect(), fixed, result, None)
    }

    /// `fixed` is how many arguments come before the `...`, if the callee has that.
    pub(super) fn new(
        simulator: &Simulator<'_>,
        arguments: Vec<Declared>,
        fixed: Option<usize>,
        result: Declared,
        helper: Option<Name>,
    ) -> Result<Self, Stop> {
        let types = &simulator.reference.image.types;
        let mut prototype = Prototype {
            helper,
            arguments: Vec::new(),
            results: result.members(types)?,
            is_variadic: fixed.is_some(),
        };
        for (position, argument) in arguments.iter().enumerate() {
            let is_variadic = fixed.is_some_and(|fixed| position >= fixed);
            let members = argument.members(types)?.into_iter();
            prototype
                .arguments
                .extend(members.map(|it| Member { is_variadic, ..it }));
        }
        // A result that is extended fills a whole register, even where a narrower one could hold it.
        let mut widened = prototype.clone();
        for member in widened
            .results
            .iter_mut()
            .filter(|it| it.lanes.is_none() && result.extension.is_some())
        {
            member.width = member.width.max(types.pointer_width());
        }
        let signature = simulator.conventions.assign(&widened);
        Ok(Self {
            signature: signature
                .ok_or_else(|| Stop::unknown("a call that its convention has no place for"))?,
            arguments,
            result,
            prototype,
        })
    }

    /// How much memory a caller needs for copies and for the result, each aligned to `align`.
    pub(super) fn spare_bytes(&self, types: &Types, align: u64) -> u64 {
        let members = self
            .prototype
            .arguments
            .iter()
            .zip(&self.signature.arguments);
        let sizes = members.map(|(member, passing)| match (passing, member.copied) {
            (Passing::Indirect(..), Some((size, own))) => size + own,
            (Passing::Indirect(_, width), None) => u64::from(width / 8 * lanes(member)),
            _ => 0,
        });
        let result = types.size(&self.result.ty);
        sizes
            .chain([result])
            .map(|size| size.next_multiple_of(align) + align)
            .sum()
    }

    /// Each argument's members, with how they are passed.
    fn members(&self, types: &Types) -> impl Iterator<Item = (usize, &Member, &Passing)> {
        let counts = self
            .arguments
            .iter()
            .map(|it| it.members(types).map_or(0, |it| it.len()));
        let owners = counts
            .enumerate()
            .flat_map(|(position, count)| std::iter::repeat_n(position, count));
        let members = self
            .prototype
            .arguments
            .iter()
            .zip(&self.signature.arguments);
        owners
            .zip(members)
            .map(|(position, (member, passing))| (position, member, passing))
    }
}

fn float_type(ty: &Type) -> Option<FloatType> {
    match ty {
        Type::Float(FloatKind::Half) => Some(FloatType::F16),
        Type::Float(FloatKind::BFloat) => Some(FloatType::Bf16),
        Type::Float(FloatKind::Float) => Some(FloatType::F32),
        Type::Float(FloatKind::Double) => Some(FloatType::F64),
        Type::Float(FloatKind::Fp128) => Some(FloatType::F128),
        _ => None,
    }
}

fn lanes(member: &Member) -> u32 {
    member.lanes.unwrap_or(1)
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
