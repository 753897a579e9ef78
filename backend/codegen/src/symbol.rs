//! An address that the linker fills in.

use std::sync::Arc;

use dagdbg_ir::{GlobalId, Linkage, Module, Visibility};
use dagdbg_trace::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol {
    pub(crate) name: SymbolName,
    pub(crate) offset: i64,
    /// Which relocation the target asks for, or zero.
    pub(crate) target_flags: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SymbolName {
    Global(GlobalId),
    /// A function of the runtime, which the IR need not declare, or the text of inline assembly.
    External(Name),
    /// A block whose address is taken.
    Block {
        function: GlobalId,
        label: Arc<dagdbg_ir::Name>,
    },
    /// One of the function's jump tables.
    JumpTable(u32),
    /// A constant that is kept in memory beside the function.
    Pooled {
        bits: u32,
        value: i64,
    },
}

impl Symbol {
    pub(crate) fn new(name: SymbolName) -> Self {
        Self {
            name,
            offset: 0,
            target_flags: 0,
        }
    }

    /// Whether the definition that the linker picks is certain to be in this program.
    pub(crate) fn is_local(&self, module: &Module) -> bool {
        let SymbolName::Global(id) = self.name else {
            return false;
        };
        let global = module.global(id);
        global.dso_local
            || matches!(global.linkage, Linkage::Private | Linkage::Internal)
            || global.visibility != Visibility::Default
    }
}

/// There are as many as its width takes, so that constants of two widths never share a name.
pub(crate) fn pooled_digits(bits: u32, value: i64) -> String {
    let unsigned = value.cast_unsigned() & u64::MAX >> (64 - bits.min(64));
    format!("{unsigned:0width$x}", width = bits as usize / 4)
}

/// Keeps a name on one line of a dump, with the IR's own escapes.
pub(crate) fn escape_controls(name: &Name) -> Name {
    if !name.contains(char::is_control) {
        return name.clone();
    }
    let escape = |letter: char| match letter.is_control() {
        true => format!("\\{:02X}", u32::from(letter)),
        false => letter.to_string(),
    };
    name.chars().map(escape).collect()
}
