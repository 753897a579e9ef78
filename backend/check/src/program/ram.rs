//! Memory during one run. Only the chunks that are touched exist.

use std::ops::Range;

use dashu_int::UBig;
use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::types::Field;
use super::{Image, Value};
use crate::narrow::mask;
use crate::trial::Bytes;
use crate::word::Word;

/// As many bytes as a `u64` has bits, so that one holds a flag for each.
pub(crate) const CHUNK: u64 = 64;

pub(crate) struct Ram<'i> {
    image: &'i Image,
    is_big_endian: bool,
    chunks: FxHashMap<u64, Box<Chunk>>,
}

struct Chunk {
    bytes: [u8; CHUNK as usize],
    undefined: [u8; CHUNK as usize],
    poison: u64,
    /// The bytes that have been written, or that the interpreter has read.
    touched: u64,
    is_mapped: bool,
    is_writable: bool,
}

/// One byte with all that is known of it.
#[derive(Clone, Copy)]
pub(crate) struct Byte {
    value: u8,
    undefined: u8,
    is_poison: bool,
}

impl Byte {
    pub(crate) fn of(word: &Word) -> Self {
        Self {
            value: word.low_u64() as u8,
            undefined: u8::try_from(&word.undefined).unwrap_or(u8::MAX),
            is_poison: word.is_poison,
        }
    }

    pub(crate) fn defined(value: u8) -> Self {
        Self {
            value,
            undefined: 0,
            is_poison: false,
        }
    }
}

impl Chunk {
    /// As a program finds it. Memory that no initializer gives a value holds noise.
    fn fresh(image: &Image, start: u64) -> Box<Self> {
        let is_stack = image.stack.contains(&start);
        let is_free = is_stack || image.arena.contains(&start);
        let mut chunk = Box::new(Self {
            bytes: [0; _],
            undefined: [if is_stack { u8::MAX } else { 0 }; _],
            poison: 0,
            touched: 0,
            is_mapped: is_free || image.tables.contains(&start),
            is_writable: is_free,
        });
        if is_free {
            Rng::with_seed(start).fill(&mut chunk.bytes);
        }
        let end = start.saturating_add(CHUNK);
        for variable in image.variables_in(start..end) {
            chunk.is_mapped = true;
            chunk.is_writable |= !variable.is_constant;
            let contents = image.contents(variable);
            for address in variable.range.start.max(start)..variable.range.end.min(end) {
                let (here, there) = (address - start, address - variable.range.start);
                match contents.map(|bytes| bytes.get(there as usize)) {
                    Some(byte) => chunk.bytes[here as usize] = byte.copied().unwrap_or(0),
                    None => chunk.undefined[here as usize] = u8::MAX,
                }
            }
        }
        chunk
    }
}

/// Cuts a range at the ends of chunks. Each part is a chunk's address, and positions in it.
fn parts(range: Range<u64>) -> impl Iterator<Item = (u64, Range<usize>)> {
    let numbers = range.start / CHUNK..range.end.div_ceil(CHUNK);
    let parts = numbers.map(move |number| {
        let start = number * CHUNK;
        let position = |address: u64| address.saturating_sub(start).min(CHUNK) as usize;
        (start, position(range.start)..position(range.end))
    });
    parts.filter(|(_, part)| !part.is_empty())
}

/// A bit for each of some positions in a chunk, of which there is at least one.
fn flags(part: &Range<usize>) -> u64 {
    mask(part.len() as u32) << part.start
}

impl<'i> Ram<'i> {
    pub(crate) fn new(image: &'i Image) -> Self {
        Self {
            image,
            is_big_endian: image.types.layout.is_big_endian(),
            chunks: FxHashMap::default(),
        }
    }

    pub(crate) fn image(&self) -> &'i Image {
        self.image
    }

    /// Whether a machine could read a range, or write it.
    pub(crate) fn allows(&mut self, range: Range<u64>, is_write: bool) -> bool {
        (range.start / CHUNK..range.end.div_ceil(CHUNK)).all(|number| {
            let (chunk, _) = self.chunk(number * CHUNK);
            if is_write {
                chunk.is_writable
            } else {
                chunk.is_mapped
            }
        })
    }

    /// The chunk that has an address, and the position of the address in it.
    #[inline]
    fn chunk(&mut self, address: u64) -> (&mut Chunk, usize) {
        let (image, start) = (self.image, address - address % CHUNK);
        let chunk = self.chunks.entry(start / CHUNK);
        let chunk = chunk.or_insert_with(|| Chunk::fresh(image, start));
        (chunk, (address - start) as usize)
    }

    pub(crate) fn byte(&mut self, address: u64) -> Byte {
        let (chunk, at) = self.chunk(address);
        chunk.touched |= 1 << at;
        Byte {
            value: chunk.bytes[at],
            undefined: chunk.undefined[at],
            is_poison: chunk.poison >> at & 1 == 1,
        }
    }

    pub(crate) fn set_byte(&mut self, address: u64, byte: Byte) {
        let (chunk, at) = self.chunk(address);
        chunk.touched |= 1 << at;
        (chunk.bytes[at], chunk.undefined[at]) = (byte.value, byte.undefined);
        chunk.poison = chunk.poison & !(1 << at) | u64::from(byte.is_poison) << at;
    }

    pub(crate) fn set_bytes(&mut self, address: u64, bytes: &[u8]) {
        for (byte, address) in bytes.iter().zip(address..) {
            self.set_byte(address, Byte::defined(*byte));
        }
    }

    pub(crate) fn bytes(&mut self, range: Range<u64>) -> Bytes {
        let mut bytes = Bytes::default();
        for (start, part) in parts(range) {
            let (chunk, _) = self.chunk(start);
            chunk.touched |= flags(&part);
            bytes.values.extend(&chunk.bytes[part.clone()]);
            bytes
                .undefined
                .extend(part.map(|at| match chunk.poison >> at & 1 {
                    0 => chunk.undefined[at],
                    _ => u8::MAX,
                }));
        }
        bytes
    }

    pub(crate) fn is_untouched(&mut self, range: Range<u64>) -> bool {
        parts(range).all(|(start, part)| self.chunk(start).0.touched & flags(&part) == 0)
    }

    /// The address of a value's byte, counted from the least significant one.
    fn place(&self, address: u64, size: u64, byte: u64) -> u64 {
        address.wrapping_add(if self.is_big_endian {
            size - 1 - byte
        } else {
            byte
        })
    }

    /// A short cut for up to 8 bytes that lie in one chunk and are wholly defined.
    fn load_narrow(&mut self, address: u64, size: u64) -> Option<u64> {
        let is_big_endian = self.is_big_endian;
        let (chunk, at) = self.chunk(address);
        let part = (1..=8).contains(&size).then(|| at..at + size as usize)?;
        let bytes = chunk.bytes.get(part.clone())?.iter();
        let is_defined = chunk.undefined[part.clone()].iter().all(|it| *it == 0);
        (is_defined && chunk.poison & flags(&part) == 0).then_some(())?;
        chunk.touched |= flags(&part);
        let join = |high: u64, low: &u8| high << 8 | u64::from(*low);
        Some(match is_big_endian {
            true => bytes.fold(0, join),
            false => bytes.rev().fold(0, join),
        })
    }

    pub(crate) fn load(&mut self, address: u64, size: u64) -> Word {
        if let Some(bits) = self.load_narrow(address, size) {
            return Word::new(8 * size as u32, bits);
        }
        let (mut values, mut undefined) =
            (SmallVec::<[u8; 16]>::new(), SmallVec::<[u8; 16]>::new());
        let mut is_poison = false;
        for position in 0..size {
            let byte = self.byte(self.place(address, size, position));
            values.push(byte.value);
            undefined.push(byte.undefined);
            is_poison |= byte.is_poison;
        }
        Word::from_le_bytes(8 * size as u32, &values)
            .with_undefined(UBig::from_le_bytes(&undefined))
            .poisoned_if(is_poison)
    }

    /// The word's width must be a number of bytes.
    pub(crate) fn store(&mut self, address: u64, word: &Word) {
        let size = u64::from(word.width / 8);
        for position in 0..size {
            let byte = match word.as_narrow() {
                Some(bits) => Byte::defined((bits >> (8 * position)) as u8),
                None => Byte::of(&word.slice(8 * position as u32, 8)),
            };
            self.set_byte(self.place(address, size, position), byte);
        }
    }

    /// Adds the scalars of one field of the value at an address.
    pub(crate) fn load_field(&mut self, address: u64, field: &Field<'_>, value: &mut Value) {
        let bytes = self.load(address.wrapping_add(field.offset), field.size());
        if field.count == 1 && bytes.width == field.width {
            return value.push(bytes);
        }
        // LLVM takes it that a value that does not fill its bytes was stored with zeros above.
        let is_foreign = !(&bytes.bits >> field.width as usize).is_zero();
        let packed = bytes.slice(0, field.width).poisoned_if(is_foreign);
        value.extend(self.image.types.unpack(&packed, field.count));
    }

    /// Takes the field's scalars off the front of `rest`. Nothing is promised of its spare bits.
    pub(crate) fn store_field(&mut self, address: u64, field: &Field<'_>, rest: &mut &[Word]) {
        let Some(lanes) = rest.split_off(..field.count) else {
            return;
        };
        let mut word = self.image.types.pack(lanes);
        if let spare @ 1.. = word.width.next_multiple_of(8) - word.width {
            word = word.joined(&Word::new(spare, 0u8).with_undefined(u8::MAX.into()));
        }
        self.store(address.wrapping_add(field.offset), &word);
    }

    /// Makes bytes undefined. Those of the stack that were never touched are so already.
    pub(crate) fn forget(&mut self, range: Range<u64>) {
        for (start, part) in parts(range) {
            if let Some(chunk) = self.chunks.get_mut(&(start / CHUNK)) {
                chunk.poison &= !flags(&part);
                chunk.undefined[part].fill(u8::MAX);
            }
        }
    }

    /// A machine's load of up to 8 bytes. `None` if nothing is there.
    #[inline]
    pub(crate) fn read(&mut self, address: u64, size: u32) -> Option<u64> {
        let is_little_endian = !self.is_big_endian;
        let (chunk, at) = self.chunk(address);
        match chunk.bytes[at..].first_chunk() {
            _ if !chunk.is_mapped => None,
            Some(bytes) if is_little_endian => Some(u64::from_le_bytes(*bytes) & mask(8 * size)),
            _ => (0..size.into()).rev().try_fold(0, |high, position| {
                let (chunk, at) = self.chunk(self.place(address, size.into(), position));
                chunk
                    .is_mapped
                    .then_some(high << 8 | u64::from(chunk.bytes[at]))
            }),
        }
    }

    /// A machine's store of up to 8 bytes. `None` if nothing that can be written is there.
    #[inline]
    pub(crate) fn write(&mut self, address: u64, size: u32, bits: u64) -> Option<()> {
        let is_little_endian = !self.is_big_endian;
        let (chunk, at) = self.chunk(address);
        let end = at + size as usize;
        chunk.is_writable.then_some(())?;
        if is_little_endian && end <= chunk.bytes.len() {
            chunk.bytes[at..end].copy_from_slice(&bits.to_le_bytes()[..size as usize]);
            chunk.undefined[at..end].fill(0);
            chunk.touched |= mask(size) << at;
            chunk.poison &= !(mask(size) << at);
        } else {
            self.store(address, &Word::new(8 * size, bits));
        }
        Some(())
    }

    /// Where each chunk outside the stack starts of which some byte was touched, in order.
    pub(crate) fn touched_chunks(&self) -> Vec<u64> {
        let touched = self
            .chunks
            .iter()
            .filter(|(_, it)| it.touched != 0 && it.is_writable);
        let starts = touched.map(|(number, _)| number * CHUNK);
        let mut starts = Vec::from_iter(starts.filter(|it| !self.image.stack.contains(it)));
        starts.sort_unstable();
        starts
    }
}
