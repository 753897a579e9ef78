//! The addresses of objects, whole or in the parts that instructions take.

use dagdbg_trace::{AddressPart, Detail, Label, Threads};

use super::Evaluator;
use crate::column::Column;
use crate::memory::Access;
use crate::operation::{ADD, Operation};
use crate::word::{Sign, Word};
use crate::world::{Object, room_for_object};

impl Evaluator<'_> {
    /// `opcode` is without its `Target`.
    pub(super) fn symbol_address(
        &mut self,
        opcode: &str,
        detail: &Detail,
        width: u32,
    ) -> Option<Column> {
        let (object, offset, target_flags) = symbol_of(detail)?;
        let mut start = self.address(object.clone(), width);
        match (opcode, &object) {
            (_, Object::Label(Label::Pooled { bits, value })) => {
                self.fill_pool(start, *bits, *value)?
            }
            ("GlobalTLSAddress", _) => {
                let thread = self.thread_pointer(width)?;
                if target_flags == 0 {
                    start = self.columns.binary(ADD, start, thread);
                }
            }
            _ => {}
        }
        let columns = &mut self.columns;
        let address = match offset {
            0 => start,
            _ => columns.with_constant(ADD, start, offset.into()),
        };
        let mut relocations = self.dialect.architecture.relocations.iter();
        let relocation = relocations.find(|it| it.target_flags == target_flags);
        let bits = |bits: u8| Some(u32::from(bits)).filter(|it| (1..64).contains(it));
        Some(match relocation.map(|it| it.part) {
            Some(AddressPart::Low(low)) => {
                columns.extend_from(Sign::Signed, address, bits(low)?, width)
            }
            Some(AddressPart::High(low)) => {
                let rounded = columns.with_constant(ADD, address, 1 << (bits(low)? - 1));
                columns.apply(Operation::Slice(bits(low)?), width, &[rounded])
            }
            Some(AddressPart::Bits(first, count)) => {
                let upper = columns.apply(Operation::Slice(first.into()), bits(count)?, &[address]);
                columns.resize(Sign::Unsigned, upper, width)
            }
            None => address,
        })
    }

    pub(super) fn address(&mut self, object: Object, width: u32) -> Column {
        let key = (object, width);
        if let Some(&known) = self.addresses.get(&key) {
            return known;
        }
        let object = &key.0;
        let is_scratch =
            self.is_settled && matches!(object, Object::Stack(0..)) && !self.world.has(object);
        let words = self.world.addresses(object.clone(), width);
        let address = self.columns.insert(words);
        let bytes = room_for_object(width);
        self.scratch
            .extend(is_scratch.then_some(Access { address, bytes }));
        self.symbols.entry(address).or_insert(object.clone());
        self.addresses.insert(key, address);
        address
    }

    pub(super) fn thread_pointer(&mut self, width: u32) -> Option<Column> {
        Some(match self.dialect.architecture.threads? {
            Threads::Single => self.columns.constant(width, 0),
            Threads::ByPointer => self.address(Object::Thread, width),
        })
    }

    fn fill_pool(&mut self, address: Column, bits: u32, value: i64) -> Option<()> {
        let word = (8..=128)
            .contains(&bits)
            .then(|| Word::wrapping(bits, value))?;
        for trial in self.columns.trials() {
            let start = self.columns.low_bits(address, trial).0;
            self.world.keep_constant(start, &word, trial);
        }
        Some(())
    }
}

/// With its offset and its target flags.
fn symbol_of(detail: &Detail) -> Option<(Object, i64, u8)> {
    match detail {
        Detail::FrameIndex(index) => Some((Object::Stack(*index), 0, 0)),
        Detail::External { symbol, .. } => Some((Object::External(symbol.clone()), 0, 0)),
        Detail::Global {
            global,
            offset,
            target_flags,
        } => {
            let name = global.find('@').map_or(&**global, |at| &global[at..]);
            Some((Object::Global(name.into()), *offset, *target_flags))
        }
        Detail::Label {
            label,
            offset,
            target_flags,
        } => Some((Object::Label(label.clone()), *offset, *target_flags)),
        _ => None,
    }
}
