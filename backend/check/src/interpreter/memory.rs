//! Loads, stores and addresses, which must keep to an object.

use std::ops::Range;

use dagdbg_ir::{Access, AtomicOp, Flags, IntPredicate, Operand, Type};

use super::compute;
use super::{Interpreter, Rigour, Site, Traced};
use crate::program::{Stop, Value};
use crate::word::Word;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Read,
    Write,
}

impl<'i> Interpreter<'_, 'i> {
    pub(super) fn alloca(
        &mut self,
        ty: &Type,
        count: Option<&Operand>,
        align: Option<u64>,
    ) -> Result<Word, Stop> {
        let types = &self.image.types;
        if matches!(ty, Type::Vector { scalable: true, .. } | Type::Target(_)) {
            types.width(ty)?;
        }
        let count = count.map(|count| self.decisive_operand(count));
        let size = types.size(ty).saturating_mul(count.unwrap_or(Ok(1))?);
        let start = self.allocate(size, align.unwrap_or_else(|| types.align(ty)))?;
        Ok(types.pointer(start))
    }

    pub(super) fn allocate(&mut self, size: u64, align: u64) -> Result<u64, Stop> {
        let range = self.stack.allocate(size, align)?;
        self.spend(size / 256)?;
        self.ram.forget(range.clone());
        Ok(range.start)
    }

    /// The object that an address is in, or is the end of.
    pub(super) fn object(&self, address: u64) -> Option<Range<u64>> {
        if let Some(object) = self.stack.object(address) {
            return Some(object.range.clone());
        }
        let variable = || Some(self.image.variable_at(address)?.range.clone());
        self.image.slot(address).or_else(variable)
    }

    /// Poisons the results of a `getelementptr` that leave their objects. Without `inbounds` they
    /// may, but one that lands in another object cannot be used to reach it.
    pub(super) fn bounded(
        &self,
        bases: &[Word],
        results: Value,
        stays: bool,
        rises: bool,
    ) -> Value {
        let bases = bases.iter().cycle();
        let bound = |(result, base): (Word, &Word)| {
            let (from, to) = (base.low_u64(), result.low_u64());
            let strays = from != to
                && match self.object(from) {
                    Some(object) if (object.start..=object.end).contains(&to) => false,
                    Some(_) => stays || self.object(to).is_some(),
                    None => stays,
                };
            result.poisoned_if(strays || (rises && to < from))
        };
        results.into_iter().zip(bases).map(bound).collect()
    }

    pub(super) fn aligned(
        &self,
        pointer: &Operand,
        ty: &Type,
        access: &Access,
    ) -> Result<u64, Stop> {
        let address = self.decisive_operand(pointer)?;
        let align = access.align.unwrap_or_else(|| self.image.types.align(ty));
        self.require_alignment(address, align)?;
        Ok(address)
    }

    pub(super) fn require_alignment(&self, address: u64, align: u64) -> Result<(), Stop> {
        self.forbid(!address.is_multiple_of(align), "uses a misaligned address")
    }

    pub(super) fn require(
        &mut self,
        start: u64,
        size: u64,
        direction: Direction,
    ) -> Result<(), Stop> {
        let outside = Stop::Undefined("touches memory outside every object");
        let end = start.checked_add(size).ok_or(outside.clone())?;
        if self.rigour == Rigour::Lenient {
            let is_there = self.ram.allows(start..end, direction == Direction::Write);
            return is_there.then_some(()).ok_or(outside);
        }
        if self.object(start).is_none_or(|object| end > object.end) {
            return Err(outside);
        }
        let is_dead = self.stack.object(start).is_some_and(|it| !it.is_alive);
        self.forbid(is_dead, "uses an object after its lifetime")?;
        match self.image.variable_at(start) {
            Some(variable) if variable.is_constant => {
                self.forbid(direction == Direction::Write, "writes to a constant")
            }
            Some(variable) if direction == Direction::Write && !variable.is_shared => {
                Err(Stop::unknown("a store to a variable that has no symbol"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn load(&mut self, address: u64, ty: &Type) -> Result<Traced, Stop> {
        let types = &self.image.types;
        let running = (!self.frames.is_empty()).then(|| self.instruction());
        let promises = running.and_then(|it| it.promises.as_deref());
        let mut loaded = Traced::default();
        for field in types.fields(ty)? {
            let start = address.wrapping_add(field.offset);
            self.require(start, field.size(), Direction::Read)?;
            let origin = self.outside.load(self.ram, start, field.ty, promises);
            loaded.origin = loaded.origin.or(origin);
            self.ram.load_field(address, &field, &mut loaded.value);
        }
        Ok(loaded)
    }

    pub(crate) fn store(&mut self, address: u64, ty: &Type, stored: &Traced) -> Result<(), Stop> {
        let mut rest = stored.value.as_slice();
        for field in self.image.types.fields(ty)? {
            let start = address.wrapping_add(field.offset);
            self.require(start, field.size(), Direction::Write)?;
            self.ram.store_field(address, &field, &mut rest);
            self.outside.store(start, stored.origin);
        }
        if ty.is_aggregate() {
            self.spoil_padding(address, ty)?;
        }
        Ok(())
    }

    /// The store of a struct leaves the bytes between its fields undefined.
    fn spoil_padding(&mut self, address: u64, ty: &Type) -> Result<(), Stop> {
        let types = &self.image.types;
        let mut end = 0;
        for field in types.fields(ty)? {
            self.ram.forget(address + end..address + field.offset);
            end = field.offset + field.size();
        }
        Ok(())
    }

    /// `atomicrmw`, as one thread sees it.
    pub(super) fn update(
        &mut self,
        op: AtomicOp,
        address: u64,
        operand: &'i Operand,
    ) -> Result<Traced, Stop> {
        let ty = self.type_of(operand);
        let (old, operand) = (self.load(address, ty)?, self.value(operand)?);
        compute::require_ieee(ty)?;
        let new = compute::updated(op, &old.value, &operand)?;
        self.store(address, ty, &new.into())?;
        Ok(old)
    }

    pub(super) fn exchange(
        &mut self,
        line: u32,
        address: u64,
        expected: &Operand,
        new: &'i Operand,
    ) -> Result<Traced, Stop> {
        let ty = self.type_of(new);
        let (mut old, expected) = (self.load(address, ty)?, self.traced(expected)?);
        let sides = [
            (&old.value[0], old.origin),
            (&expected.value[0], expected.origin),
        ];
        self.outside.compare(Site { line, case: 0 }, sides);
        let is_equal = compute::compare(
            IntPredicate::Eq,
            Flags::default(),
            &old.value,
            &expected.value,
        )?;
        let left = match self.decisive(&is_equal[0])? {
            0 => old.clone(),
            _ => self.traced(new)?,
        };
        self.store(address, ty, &left)?;
        old.value.extend(is_equal);
        Ok(old)
    }
}
