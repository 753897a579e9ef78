//! What the IR promises about a value. A broken promise gives poison or undefined behaviour.

use std::sync::{Arc, LazyLock};

/// The promises of a parameter's or a result's attributes, or of an instruction's metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Promises {
    /// The value, or each of its lanes, is in one of these. Each is half-open and may wrap, and
    /// `[0, 0]` holds nothing. The list is empty if no range is promised, or if a bound needs more
    /// than 128 bits.
    pub ranges: Vec<[u128; 2]>,
    /// The pointer is not null.
    pub nonnull: bool,
    /// Every bit is defined, and the value is not poison.
    pub noundef: bool,
    /// So many bytes can be read at the pointer.
    pub dereferenceable: u64,
    /// The pointer is a multiple of this.
    pub align: Option<u64>,
    /// The classes that the float is not in, as the bits of LLVM's `FPClassTest`.
    pub nofpclass: u16,
}

impl Promises {
    /// `None` if nothing is promised. Clang puts a lone `noundef` on nearly every argument, so
    /// all of those share one allocation.
    pub(crate) fn shared(self) -> Option<Arc<Promises>> {
        static DEFINED: LazyLock<Arc<Promises>> = LazyLock::new(|| {
            Arc::new(Promises {
                noundef: true,
                ..Promises::default()
            })
        });
        if self == Promises::default() {
            None
        } else if self == **DEFINED {
            Some(DEFINED.clone())
        } else {
            Some(Arc::new(self))
        }
    }
}
