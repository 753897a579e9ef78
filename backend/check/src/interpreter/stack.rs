//! The objects that `alloca` makes.

use std::ops::Range;

use fastrand::Rng;

use crate::program::{Image, Stop};

pub(super) struct Stack {
    room: Range<u64>,
    pub(super) pointer: u64,
    lowest: u64,
    /// By falling address.
    objects: Vec<Object>,
    /// Chooses the gaps between objects, so that no distance is the same in every placement.
    random: Rng,
}

pub(super) struct Object {
    pub(super) range: Range<u64>,
    /// False after `llvm.lifetime.end`.
    pub(super) is_alive: bool,
}

impl Stack {
    pub(super) fn new(image: &Image, top: u64) -> Self {
        Self {
            room: image.stack.start..top,
            pointer: top,
            lowest: top,
            objects: Vec::new(),
            random: Rng::with_seed(image.placement.0),
        }
    }

    pub(super) fn used(&self) -> Range<u64> {
        self.lowest..self.room.end
    }

    pub(super) fn allocate(&mut self, size: u64, align: u64) -> Result<Range<u64>, Stop> {
        let taken = size.saturating_add(align.saturating_mul(self.random.u64(1..4)));
        let start = self.pointer.saturating_sub(taken) & !(align - 1);
        // Compiled code needs room for spills and saved registers besides.
        if start < self.room.start.midpoint(self.room.end) {
            return Err(Stop::Undefined("overflows the stack"));
        }
        (self.pointer, self.lowest) = (start, self.lowest.min(start));
        self.objects.push(Object {
            range: start..start + size,
            is_alive: true,
        });
        Ok(start..start + size)
    }

    /// Frees all that was made since the stack pointer was there.
    pub(super) fn restore(&mut self, pointer: u64) {
        let kept = self.objects.partition_point(|it| it.range.start >= pointer);
        self.objects.truncate(kept);
        self.pointer = pointer;
    }

    fn position(&self, address: u64) -> Option<usize> {
        let position = self.objects.partition_point(|it| it.range.start > address);
        (address <= self.objects.get(position)?.range.end).then_some(position)
    }

    /// The object that an address is in, or is the end of.
    pub(super) fn object(&self, address: u64) -> Option<&Object> {
        Some(&self.objects[self.position(address)?])
    }

    pub(super) fn object_mut(&mut self, address: u64) -> Option<&mut Object> {
        let position = self.position(address)?;
        Some(&mut self.objects[position])
    }
}
