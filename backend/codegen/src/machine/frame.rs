//! The objects on a function's stack.

use std::ops::Range;

use dagdbg_trace::{self as trace, Declaration, Name, StackObject, StackOffset};

use crate::description::PhysReg;
use crate::text::text;

/// Names a stack object. Those in the caller's frame are negative, as in LLVM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FrameIndex(i32);

#[derive(Default)]
pub(crate) struct Frame {
    locals: Vec<Object>,
    arguments: Vec<Object>,
    /// The indices of the objects that have changed since the trace last asked.
    edited: Vec<i32>,
    /// The frame pointer, if the function has one. The allocator leaves it alone.
    pub(crate) pointer: Option<PhysReg>,
    /// The stack pointer moves while the function runs.
    pub(crate) has_variable_size: bool,
    /// What it interrupts expects no register to change.
    pub(crate) is_interrupt_handler: bool,
    /// It calls something like `setjmp`, after which old contents of the frame are read again.
    pub(crate) is_reentered: bool,
    /// The stack protector's word, which goes above all other locals.
    pub(crate) guard: Option<FrameIndex>,
    pub(crate) first_vararg: Option<FrameIndex>,
    /// How much of the top of the frame holds the variadic arguments that came in registers.
    pub(crate) vararg_bytes: u64,
    /// It is empty until registers are allocated.
    pub(crate) layout: FrameLayout,
}

struct Object {
    name: Name,
    size: u64,
    align: u64,
    /// An argument's is counted from the first stack argument. A local's is counted from the
    /// stack pointer, and known once the frame is laid out.
    offset: Option<i64>,
}

/// What a prologue sets up. From the stack pointer upwards, the frame holds the outgoing
/// arguments, the locals, the saved registers, the variadic arguments that came in registers and,
/// if calls push it, the return address.
#[derive(Default)]
pub(crate) struct FrameLayout {
    pub(crate) saved: Vec<SavedRegister>,
    /// How far below the top of the frame the frame pointer points.
    pub(crate) pointer_depth: i64,
    /// The saved registers and variadic arguments, rounded up to keep the stack aligned.
    pub(crate) saved_bytes: u64,
    /// The outgoing arguments and the locals, rounded likewise.
    pub(crate) local_bytes: u64,
}

/// A register that the prologue saves.
#[derive(Clone, Copy)]
pub(crate) struct SavedRegister {
    pub(crate) register: PhysReg,
    /// How far below the top of the frame it is kept.
    pub(crate) depth: i64,
    pub(crate) slot: FrameIndex,
}

impl FrameLayout {
    pub(crate) fn size(&self) -> i64 {
        (self.local_bytes + self.saved_bytes).cast_signed()
    }
}

impl FrameIndex {
    pub(crate) fn number(self) -> i32 {
        self.0
    }

    fn argument(self) -> Option<usize> {
        usize::try_from(-1 - self.0).ok()
    }
}

impl Frame {
    pub(crate) fn new_local(&mut self, name: Name, size: u64, align: u64) -> FrameIndex {
        // Two objects never share an address, even if they are empty.
        self.locals.push(Object {
            name,
            size: size.max(1),
            align,
            offset: None,
        });
        FrameIndex(self.locals.len() as i32 - 1)
    }

    pub(crate) fn new_argument(&mut self, size: u64, align: u64, offset: i64) -> FrameIndex {
        self.arguments.push(Object {
            name: Name::default(),
            size,
            align,
            offset: Some(offset),
        });
        FrameIndex(-(self.arguments.len() as i32))
    }

    /// Gives back the room of a local that is not needed after all.
    pub(crate) fn discard(&mut self, local: FrameIndex) {
        let object = &mut self.locals[local.0 as usize];
        (object.size, object.align) = (0, 1);
        self.edited.push(local.0);
    }

    fn object(&self, index: FrameIndex) -> &Object {
        match index.argument() {
            Some(position) => &self.arguments[position],
            None => &self.locals[index.0 as usize],
        }
    }

    pub(crate) fn size(&self, index: FrameIndex) -> u64 {
        self.object(index).size
    }

    pub(crate) fn align(&self, index: FrameIndex) -> u64 {
        self.object(index).align
    }

    /// Places the locals from `start` on, and returns where they end. Small ones come first, where
    /// an instruction's offset can reach them.
    pub(crate) fn place_locals(&mut self, start: u64) -> u64 {
        self.edited.extend(0..self.locals.len() as i32);
        let mut locals: Vec<_> = (0..).map(FrameIndex).zip(&mut self.locals).collect();
        locals.sort_by_key(|(index, object)| (Some(*index) == self.guard, object.size));
        locals.into_iter().fold(start, |end, (_, object)| {
            let offset = end.checked_next_multiple_of(object.align).unwrap_or(end);
            object.offset = Some(offset.cast_signed());
            offset.saturating_add(object.size)
        })
    }

    /// Takes the layout, which places the slots of the saved registers.
    pub(crate) fn adopt(&mut self, layout: FrameLayout) {
        for SavedRegister { depth, slot, .. } in &layout.saved {
            self.locals[slot.0 as usize].offset = Some(layout.size() - depth);
        }
        self.layout = layout;
    }

    /// How far above the stack pointer an object is, once the locals are placed.
    pub(crate) fn offset(&self, index: FrameIndex, first_argument: i64) -> i64 {
        let base = if index.argument().is_some() {
            first_argument
        } else {
            0
        };
        base.wrapping_add(self.object(index).offset.unwrap_or_default())
    }

    /// As an operand in a dump: `%stack.0.buffer`, `%fixed-stack.1`.
    pub(crate) fn name(&self, index: FrameIndex) -> Name {
        text!("{}", self.describe(index))
    }

    /// The memory operand of a store to all of a slot.
    pub(crate) fn store_into(&self, slot: FrameIndex) -> Name {
        text!(
            " :: (store (s{}) into {})",
            8 * self.size(slot),
            self.describe(slot)
        )
    }

    /// That of a load.
    pub(crate) fn load_from(&self, slot: FrameIndex) -> Name {
        text!(
            " :: (load (s{}) from {})",
            8 * self.size(slot),
            self.describe(slot)
        )
    }

    pub(super) fn describe(&self, index: FrameIndex) -> trace::Object {
        match index.argument() {
            Some(position) => trace::Object::Fixed((self.arguments.len() - 1 - position) as u32),
            None => trace::Object::Local(index.0 as u32, self.object(index).name.clone()),
        }
    }

    pub(super) fn indices(&self) -> Range<i32> {
        -(self.arguments.len() as i32)..self.locals.len() as i32
    }

    pub(super) fn take_edited(&mut self) -> Vec<i32> {
        std::mem::take(&mut self.edited)
    }

    pub(super) fn declaration(&self, index: i32) -> Declaration {
        let object = self.object(FrameIndex(index));
        Declaration::StackObject(StackObject {
            index,
            stack: None,
            size: object.size,
            align: object.align,
            offset: object.offset.map(match index {
                ..0 => StackOffset::Arguments,
                _ => StackOffset::Frame,
            }),
        })
    }
}
