//! Machine code as a flat list of simple operations on numbered cells.

use std::ops::Range;
use std::sync::Arc;

use dagdbg_ir::FunctionId;
use dagdbg_trace::{BlockNumber, Instruction, Name, Object, Processor, RegisterId};
use rustc_hash::FxHashMap;

use crate::condition::Condition;
use crate::operation::{Exact, Operation};
use crate::program::{Image, Stop};
use crate::word::Word;

/// A register, a constant or a temporary. It never holds more bits than its value has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cell(pub(super) u32);

/// The low bits of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bits {
    pub(super) cell: Cell,
    pub(super) width: u32,
}

/// A position in [`Code::steps`].
pub(super) type Position = usize;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Nothing,
    /// An operand that the operation does not take is a zero of no width.
    Compute {
        operation: Operation,
        to: Cell,
        width: u8,
        operands: [Cell; 3],
        widths: [u8; 3],
    },
    /// Sets the flags as the sum or the difference of two values and a carry does.
    SetFlags {
        exact: Exact,
        operands: [Cell; 3],
        width: u8,
    },
    TestFlags(Cell, Condition),
    /// Gives a cell a value that nothing may rely on.
    Spoil(Bits),
    Load {
        to: Cell,
        address: Cell,
        size: u8,
    },
    Store {
        value: Cell,
        address: Cell,
        size: u8,
    },
    /// Goes to a position unless the cell is zero.
    Branch(Cell, Position),
    /// Goes to the address in a cell.
    Jump(Cell),
    /// Begins a block, and makes the choices of its PHIs, which are at this position of
    /// [`Code::choices`].
    Enter(BlockNumber, u32),
    /// Stops, for the reason at this position of [`Code::stops`].
    Stop(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) action: Action,
    /// Whether it is the last of its instruction.
    pub(super) is_last: bool,
}

/// An instruction, with the steps that it became.
pub(super) struct Row {
    pub(super) instruction: Arc<Instruction>,
    pub(super) function: FunctionId,
    pub(super) steps: Range<Position>,
}

/// Where a PHI leaves its value, and where that is when control comes from each block.
pub(super) struct Choice {
    pub(super) to: Cell,
    pub(super) from: Vec<(BlockNumber, Cell)>,
}

/// What an address of code leads to.
#[derive(Clone)]
pub(super) enum Target {
    Block(Position),
    /// The start of a function that has been loaded.
    Entry(Position),
    /// The instruction after a call.
    AfterCall(Position),
    /// A function of the runtime, which the IR need not declare.
    Helper(Name),
    /// Where the first function was called from.
    Exit,
}

pub(super) enum Halt {
    /// What the code does, to follow "the function".
    Crash(&'static str),
    /// What it has whose meaning is not known.
    Unknown(Name),
}

pub(super) struct Code {
    pub(super) steps: Vec<Step>,
    /// In the order of their steps.
    pub(super) rows: Vec<Row>,
    /// What each cell holds at first. The processor's registers come first.
    pub(super) cells: Vec<u64>,
    pub(super) choices: Vec<Vec<Choice>>,
    pub(super) stops: Vec<Halt>,
    /// The jump tables and constants that must be in memory.
    pub(super) data: Vec<(u64, Word)>,
    /// The address of each constant that is among them, by its bits and its width.
    pub(super) pool: FxHashMap<(u64, u32), u64>,
    pub(super) targets: FxHashMap<u64, Target>,
    /// The cell of each virtual register of the function that was loaded last.
    pub(super) virtuals: FxHashMap<u32, Cell>,
    /// The frame's objects, with their sizes, by where the simulator has placed them.
    pub(super) objects: FxHashMap<u64, (u64, Object)>,
    /// The processor's flags, or a cell that stands in for them.
    pub(super) flags: Cell,
    pub(super) exit: u64,
    constants: FxHashMap<u64, Cell>,
    helpers: FxHashMap<Name, u64>,
    free: Range<u64>,
}

impl Code {
    pub(super) fn new(image: &Image, processor: &Processor) -> Self {
        let count = processor.registers.len();
        let exit = image.tables.start;
        Self {
            steps: Vec::new(),
            rows: Vec::new(),
            cells: vec![0; count + 1],
            choices: Vec::new(),
            stops: Vec::new(),
            data: Vec::new(),
            pool: FxHashMap::default(),
            targets: [(exit, Target::Exit)].into_iter().collect(),
            virtuals: FxHashMap::default(),
            objects: FxHashMap::default(),
            flags: Cell(processor.flags.map_or(count, |it| it.0) as u32),
            exit,
            constants: FxHashMap::default(),
            helpers: FxHashMap::default(),
            free: exit + 2..image.tables.end,
        }
    }

    pub(super) fn new_cell(&mut self) -> Cell {
        self.cells.push(0);
        Cell(self.cells.len() as u32 - 1)
    }

    pub(super) fn constant(&mut self, bits: u64) -> Cell {
        *self.constants.entry(bits).or_insert_with(|| {
            self.cells.push(bits);
            Cell(self.cells.len() as u32 - 1)
        })
    }

    /// A new address, with so many bytes to itself. It is even, as that of an instruction must be.
    pub(super) fn new_address(&mut self, size: u64, align: u64) -> Result<u64, Stop> {
        let start = self.free.start.next_multiple_of(align.max(2));
        self.free.start = start + size.max(1);
        match self.free.start <= self.free.end {
            true => Ok(start),
            false => Err(Stop::unknown(
                "more code than the address space has room for",
            )),
        }
    }

    /// The address of a symbol that the IR does not declare. It may be that of a variable too.
    pub(super) fn helper(&mut self, name: &Name) -> Result<u64, Stop> {
        if let Some(&known) = self.helpers.get(name) {
            return Ok(known);
        }
        let address = self.new_address(8, 8)?;
        self.targets.insert(address, Target::Helper(name.clone()));
        self.helpers.insert(name.clone(), address);
        Ok(address)
    }

    /// The instruction that a step is part of, or else the one before it.
    pub(super) fn row_at(&self, position: Position) -> Option<usize> {
        let later = self.rows.partition_point(|row| row.steps.start <= position);
        later.checked_sub(1)
    }
}

impl Bits {
    pub(super) fn of_register(processor: &Processor, id: RegisterId) -> Self {
        let register = &processor.registers[id.0];
        Self {
            cell: Cell(register.whole.0 as u32),
            width: register.width,
        }
    }
}
