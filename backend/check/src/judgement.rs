//! What came of running a function's code against its IR.

use dagdbg_trace::{IrLine, Item, Location, Moment};

use crate::behaviour::Difference;
use crate::inputs::Inputs;

/// The verdict on one function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    /// Its final code did what its IR does, on every input that was tried.
    Agrees {
        /// How many inputs those were.
        inputs: usize,
        /// What ran it, for a summary: `the simulator`, `qemu-riscv32`.
        runners: Vec<String>,
        /// Why a further way of running it was not taken, if there is one.
        left_out: Option<String>,
    },
    /// Its code was not compared with its IR. The reason follows "not run:", and is the same text
    /// for all the functions that share it: `it has inline assembly`.
    NotRun(String),
    /// Its code does something that its IR does not allow.
    Wrong(Box<Miscompile>),
}

/// An input on which code is wrong, and what is to blame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Miscompile {
    /// The function's inputs, as small as could be found.
    pub inputs: Inputs,
    /// What the IR does, and what the code does.
    pub difference: Difference,
    /// What ran the code.
    pub runner: String,
    /// Whether it shows only when the register of a narrow integer has other bits set.
    pub needs_noise: bool,
    /// The first step that is wrong, or its stage if that cannot be narrowed down.
    pub moment: Option<Moment>,
    /// The node or the instruction at fault, as of that moment, with its line of a dump.
    pub culprit: Option<(Item, String)>,
    /// The IR instruction that it came from.
    pub line: Option<IrLine>,
    /// The lines of the description to look at, each with what it defines.
    pub definitions: Vec<(String, Location)>,
    /// What else was found out, such as how the stage was picked, in a sentence each.
    pub remarks: Vec<String>,
}

impl Miscompile {
    /// One for which nothing is blamed yet.
    pub fn new(inputs: Inputs, difference: Difference, runner: impl Into<String>) -> Self {
        Self {
            inputs,
            difference,
            runner: runner.into(),
            needs_noise: false,
            moment: None,
            culprit: None,
            line: None,
            definitions: Vec::new(),
            remarks: Vec::new(),
        }
    }
}
