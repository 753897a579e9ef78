//! The loop that runs code.

use std::cmp::Ordering;

use dagdbg_trace::{BlockNumber, Name};
use fastrand::Rng;

use super::code::{Action, Bits, Cell, Code, Halt, Position, Target};
use crate::arithmetic::Function;
use crate::condition::Condition;
use crate::narrow::{self, mask};
use crate::operation::{Exact, Operation, Promises};
use crate::program::Ram;
use crate::word::Sign::{Signed, Unsigned};
use crate::word::Word;

/// The bits of the flags register. A description only says where the carry is, so the others are
/// where the MSP430 has them. After a subtraction, the carry is set if nothing was borrowed.
const CARRY: u64 = 1;
const ZERO: u64 = 1 << 1;
const NEGATIVE: u64 = 1 << 2;
const OVERFLOW: u64 = 1 << 8;

pub(super) struct Machine<'i> {
    pub(super) ram: Ram<'i>,
    pub(super) cells: Vec<u64>,
    pub(super) next: Position,
    /// The step that ran last.
    pub(super) last: Position,
    /// How many instructions have run.
    pub(super) executed: u64,
    /// An access of this size or less must be aligned.
    pub(super) strict_size: u64,
    /// The stores since this was last emptied, if anyone is watching.
    pub(super) stores: Option<Vec<(u64, Word)>>,
    /// Whether the last branch was taken.
    pub(super) has_branched: bool,
    pub(super) noise: Rng,
    block: BlockNumber,
}

/// Why the loop was left.
pub(super) enum Event {
    /// It has run as many instructions as it may.
    Paused,
    /// It has jumped to an address that is no block of its function.
    Left(u64),
    /// What it did, to follow "the function".
    Crashed(String),
    Unknown(Name),
}

impl<'i> Machine<'i> {
    pub(super) fn new(ram: Ram<'i>, seed: u64) -> Self {
        Self {
            ram,
            cells: Vec::new(),
            next: 0,
            last: 0,
            executed: 0,
            strict_size: 1,
            stores: None,
            has_branched: false,
            noise: Rng::with_seed(seed),
            block: BlockNumber(0),
        }
    }

    #[inline]
    fn get(&self, cell: Cell) -> u64 {
        self.cells[cell.0 as usize]
    }

    #[inline]
    fn put(&mut self, cell: Cell, bits: u64) {
        self.cells[cell.0 as usize] = bits;
    }

    pub(super) fn read(&self, from: Bits) -> u64 {
        self.get(from.cell) & mask(from.width)
    }

    pub(super) fn write(&mut self, to: Bits, bits: u64) {
        self.put(to.cell, bits & mask(to.width));
    }

    pub(super) fn spoil(&mut self, register: Bits) {
        let noise = self.noise.u64(..);
        self.write(register, noise);
    }

    /// Runs until `limit` instructions have run in all.
    pub(super) fn run(&mut self, code: &Code, limit: u64) -> Event {
        while self.executed < limit {
            let step = &code.steps[self.next];
            (self.last, self.next) = (self.next, self.next + 1);
            self.executed += u64::from(step.is_last);
            if let Err(event) = self.act(code, &step.action) {
                return event;
            }
        }
        Event::Paused
    }

    #[inline(always)]
    fn act(&mut self, code: &Code, action: &Action) -> Result<(), Event> {
        match *action {
            Action::Nothing => {}
            Action::Compute {
                operation,
                to,
                width,
                operands: [a, b, c],
                widths,
            } => {
                let operands = [self.get(a), self.get(b), self.get(c)];
                let quick = operation.on_narrow(operands, widths[0].into(), width.into());
                let bits =
                    quick.unwrap_or_else(|| self.compute(operation, width, operands, widths));
                self.put(to, bits);
            }
            Action::SetFlags {
                exact,
                operands,
                width,
            } => self.put(
                code.flags,
                flags(exact, operands.map(|it| self.get(it)), width.into()),
            ),
            Action::TestFlags(to, condition) => {
                self.put(to, holds(condition, self.get(code.flags)).into())
            }
            Action::Spoil(register) => self.spoil(register),
            Action::Load { to, address, size } => {
                let bits = self.load(self.get(address), size)?;
                self.put(to, bits);
            }
            Action::Store {
                value,
                address,
                size,
            } => self.store(self.get(address), size, self.get(value))?,
            Action::Branch(condition, to) => {
                self.has_branched = self.get(condition) != 0;
                if self.has_branched {
                    self.next = to;
                }
            }
            Action::Jump(address) => match code.targets.get(&self.get(address)) {
                Some(Target::Block(position)) => self.next = *position,
                _ => return Err(Event::Left(self.get(address))),
            },
            Action::Enter(block, choices) => self.enter(code, block, choices)?,
            Action::Stop(reason) => {
                return Err(match &code.stops[reason as usize] {
                    Halt::Crash(what) => Event::Crashed((*what).to_owned()),
                    Halt::Unknown(what) => Event::Unknown(what.clone()),
                });
            }
        }
        Ok(())
    }

    /// The operations that are rare, or whose result is poison and so may be anything.
    #[cold]
    fn compute(
        &mut self,
        operation: Operation,
        width: u8,
        operands: [u64; 3],
        widths: [u8; 3],
    ) -> u64 {
        let present = operands
            .into_iter()
            .zip(widths)
            .filter(|(_, width)| *width > 0);
        let words = Vec::from_iter(present.map(|(bits, width)| Word::new(width.into(), bits)));
        let function = Function {
            operation,
            promises: Promises::default(),
            width: width.into(),
        };
        function
            .apply(&Vec::from_iter(&words), self.noise.u64(..))
            .low_u64()
    }

    #[inline]
    fn load(&mut self, address: u64, size: u8) -> Result<u64, Event> {
        self.require_alignment("reads", address, size)?;
        let bits = self.ram.read(address, size.into());
        bits.ok_or_else(|| fault("reads", address, "where there is no memory"))
    }

    #[inline]
    fn store(&mut self, address: u64, size: u8, bits: u64) -> Result<(), Event> {
        self.require_alignment("writes to", address, size)?;
        if let Some(stores) = &mut self.stores {
            stores.push((address, Word::new(8 * u32::from(size), bits)));
        }
        let stored = self.ram.write(address, size.into(), bits);
        stored.ok_or_else(|| {
            fault(
                "writes to",
                address,
                "where there is no memory that may change",
            )
        })
    }

    #[inline]
    fn require_alignment(&self, verb: &str, address: u64, size: u8) -> Result<(), Event> {
        match address & (self.strict_size.min(size.into()) - 1) {
            0 => Ok(()),
            _ => Err(fault(verb, address, "which is not aligned")),
        }
    }

    fn enter(&mut self, code: &Code, block: BlockNumber, choices: u32) -> Result<(), Event> {
        let previous = std::mem::replace(&mut self.block, block);
        for choice in &code.choices[choices as usize] {
            let Some((_, from)) = choice.from.iter().find(|(from, _)| *from == previous) else {
                let what =
                    format!("goes from {previous} to {block}, whose PHI has no value for that");
                return Err(Event::Crashed(what));
            };
            self.put(choice.to, self.get(*from));
        }
        Ok(())
    }
}

#[cold]
fn fault(verb: &str, address: u64, why: &str) -> Event {
    Event::Crashed(format!("{verb} {address:#x}, {why}"))
}

/// The third operand is a carry that is added, or a borrow that is taken away.
fn flags(exact: Exact, operands: [u64; 3], width: u32) -> u64 {
    let result = Operation::Wrapping(exact)
        .on_narrow(operands, width, width)
        .unwrap_or_default();
    let carries = narrow::fits(exact, Unsigned, operands, width) == (exact == Exact::Difference);
    let bits = [
        (CARRY, carries),
        (ZERO, result == 0),
        (NEGATIVE, narrow::signed(result, width) < 0),
        (OVERFLOW, !narrow::fits(exact, Signed, operands, width)),
    ];
    bits.into_iter()
        .map(|(bit, is_set)| if is_set { bit } else { 0 })
        .sum()
}

/// Each condition reads only the flags that a machine's branch does.
fn holds(condition: Condition, flags: u64) -> bool {
    let is_less = match condition.sign() {
        Unsigned => flags & CARRY == 0,
        Signed => (flags & NEGATIVE != 0) != (flags & OVERFLOW != 0),
    };
    let [less, equal, greater] =
        [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|it| condition.holds(it));
    match (flags & ZERO != 0 && equal != greater, is_less) {
        (true, _) => equal,
        (false, true) => less,
        (false, false) => greater,
    }
}
