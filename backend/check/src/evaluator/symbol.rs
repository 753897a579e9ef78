//! The addresses of objects, whole or in the parts that instructions take.

use dagdbg_trace::{Detail, Name};

use super::Evaluator;
use crate::column::Column;
use crate::memory::Access;
use crate::operation::{ADD, Operation};
use crate::word::{Sign, Word};
use crate::world::{Object, room_for_object};

/// RISC-V's target flags for the two parts of an address, and of a distance from `tp`.
const LOWER_PARTS: [u8; 2] = [3, 8];
const UPPER_PARTS: [u8; 2] = [4, 9];

impl Evaluator<'_> {
    /// `opcode` is without its `Target`.
    pub(super) fn symbol_address(
        &mut self,
        opcode: &str,
        detail: &Detail,
        width: u32,
    ) -> Option<Column> {
        let (object, offset, target_flags) = symbol_of(opcode, detail)?;
        let mut start = self.address(object.clone(), width);
        match (opcode, &object) {
            ("ConstantPool", Object::Unnamed(constant)) => self.fill_pool(start, constant)?,
            ("GlobalTLSAddress", _) => {
                let thread = self.thread_pointer(width)?;
                if target_flags == 0 {
                    start = self.columns.binary(ADD, start, thread);
                }
            }
            _ => {}
        }
        let columns = &mut self.columns;
        let address = columns.with_constant(ADD, start, offset.into());
        Some(if LOWER_PARTS.contains(&target_flags) {
            columns.extend_from(Sign::Signed, address, 12, width)
        } else if UPPER_PARTS.contains(&target_flags) {
            let rounded = columns.with_constant(ADD, address, 0x800);
            columns.apply(Operation::Slice(12), width, &[rounded])
        } else {
            address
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

    /// LLVM has many ways to find a thread's variables, and a description has one.
    pub(super) fn thread_pointer(&mut self, width: u32) -> Option<Column> {
        self.dialect.is_described().then(|| match width {
            // So small a machine has one thread, whose variables are like any other.
            ..32 => self.columns.constant(width, 0),
            _ => self.address(Object::Unnamed("tp".into()), width),
        })
    }

    /// `constant` is as in `i64 -5`.
    fn fill_pool(&mut self, address: Column, constant: &str) -> Option<()> {
        let (width, number) = constant.strip_prefix('i')?.split_once(' ')?;
        let width = width
            .parse()
            .ok()
            .filter(|width| (8..=128).contains(width))?;
        let word = Word::wrapping(width, number.parse::<i128>().ok()?);
        for trial in self.columns.trials() {
            let start = self.columns.word(address, trial).low_u64();
            self.world.keep_constant(start, &word, trial);
        }
        Some(())
    }
}

/// With its offset and its target flags.
fn symbol_of(opcode: &str, detail: &Detail) -> Option<(Object, i64, u8)> {
    match (opcode, detail) {
        ("FrameIndex", Detail::FrameIndex(index)) => Some((Object::Stack(*index), 0, 0)),
        (_, Detail::External { symbol, .. }) => Some((Object::External(symbol.clone()), 0, 0)),
        (
            _,
            Detail::Global {
                global,
                offset,
                target_flags,
            },
        ) => {
            let name = global.find('@').map_or(&**global, |at| &global[at..]);
            Some((Object::Global(name.into()), *offset, *target_flags))
        }
        ("ConstantPool" | "JumpTable" | "BlockAddress", Detail::Verbatim(text)) => {
            let (name, rest) = text.strip_prefix('<')?.rsplit_once('>')?;
            let (offset, flags) = rest.split_once("[TF=").unwrap_or((rest, "0]"));
            let offset = match offset.trim_matches([' ', '+']) {
                "" => 0,
                digits => digits.parse().ok()?,
            };
            let flags = flags.strip_suffix(']')?.parse().ok()?;
            Some((Object::Unnamed(Name::from(name)), offset, flags))
        }
        _ => None,
    }
}
