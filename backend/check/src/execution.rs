//! One run of a function's machine code, kept so that a person can step through it.

use dagdbg_trace::{Item, Name};

use crate::behaviour::Difference;
use crate::inputs::Input;
use crate::word::Word;

/// The instructions of one function that ran on one input. A call is one turn.
#[derive(Clone, Debug, Default)]
pub struct Execution {
    /// The inputs that were used, by the names that [`Inputs`](crate::Inputs) gives them.
    pub inputs: Vec<Input>,
    /// What holds the arguments when the function starts.
    pub start: Vec<Write>,
    /// In order, up to [`MAX_TURNS`](Self::MAX_TURNS).
    pub turns: Vec<Turn>,
    /// Whether it went on after the last of them.
    pub is_cut_short: bool,
    /// How it ended, in a few words: `returns 0x0005 (5)`, `reads 0x0, which is not mapped`.
    pub ending: String,
    /// The first thing that it did differently from its IR.
    pub difference: Option<Difference>,
}

/// One instruction, run once.
#[derive(Clone, Debug)]
pub struct Turn {
    /// An instruction, or a line of assembly, of the code that was run.
    pub item: Item,
    /// What it wrote, its result first.
    pub writes: Vec<Write>,
    /// For a conditional branch, whether it was taken.
    pub is_taken: Option<bool>,
}

/// A value that was put somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    /// Where.
    pub place: Place,
    /// What. Its width is that of the register or of the store.
    pub value: Word,
}

/// Something that holds a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    /// A register, as the code that was run spells it: `%3`, `$x10`, `a0`.
    Register(Name),
    /// Memory, by its address and by a name for that: `%stack.0+4`, `@table`, `%p+8`.
    Memory(u64, Name),
}

impl Execution {
    /// How many turns are kept.
    pub const MAX_TURNS: usize = 100_000;
}
