//! What a block does, as seen from outside, and how two runs differ in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dagdbg_trace::Name;

use crate::chain::{Call, Destination, Effect, Epoch, Kind, Registers};
use crate::column::{Column, Columns};
use crate::evaluator::{Evaluator, Run};
use crate::memory::{self, Direction, Written, word_of};
use crate::word::Word;

/// The first thing that a block does differently after a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// What it is: `$x10 at the return`, `the 4 bytes at 0x10000`, `the block`.
    pub subject: String,
    /// What it was before the step.
    pub before: String,
    /// What it is after the step.
    pub after: String,
}

impl Difference {
    /// A difference in `subject`.
    pub fn new(subject: impl ToString, before: impl ToString, after: impl ToString) -> Self {
        Self {
            subject: subject.to_string(),
            before: before.to_string(),
            after: after.to_string(),
        }
    }
}

type Effects<'e> = [(Epoch, &'e Effect)];

/// The first trial in which `after` does something that `before` does not allow.
pub(crate) fn compare(
    evaluator: &mut Evaluator<'_>,
    before: &Run,
    after: &Run,
) -> Option<(usize, Difference)> {
    let mut unlawful = Vec::new();
    let found = first_difference(evaluator, [before, after], &mut unlawful);
    for trial in unlawful {
        evaluator.void_trials[trial] = true;
    }
    found
}

/// The same, for a `before` that is only an experiment, and so says nothing about the trials.
pub(crate) fn first_wrong_trial(
    evaluator: &Evaluator<'_>,
    before: &Run,
    after: &Run,
) -> Option<usize> {
    let (trial, _) = first_difference(evaluator, [before, after], &mut Vec::new())?;
    Some(trial)
}

/// A byte of memory in which the second run goes wrong.
pub(crate) fn wrong_byte(
    evaluator: &Evaluator<'_>,
    runs: [&Run; 2],
    trial: usize,
) -> Option<(Epoch, u64)> {
    let effects = runs.map(|run| evaluator.chains.effects(run.end));
    let [old, new] = effects.map(|effects| Behaviour::of(evaluator, &effects, trial));
    old.wrong_byte(&new)
}

/// `unlawful` gets the trials that differ and do not count.
fn first_difference(
    evaluator: &Evaluator<'_>,
    [before, after]: [&Run; 2],
    unlawful: &mut Vec<usize>,
) -> Option<(usize, Difference)> {
    if before.end == after.end {
        return None;
    }
    let [mut old, mut new] = [before, after].map(|run| evaluator.chains.effects(run.end));
    let columns = &evaluator.columns;
    // Most steps leave most kinds of effects as they were, and those need no look at each trial.
    for kind in [Kind::Memory, Kind::Register, Kind::Control] {
        if are_alike([&old, &new], kind, columns) {
            old.retain(|(_, effect)| effect.kind() != kind);
            new.retain(|(_, effect)| effect.kind() != kind);
        }
    }
    if old.is_empty() && new.is_empty() {
        return None;
    }
    for trial in columns.trials().filter(|it| !evaluator.void_trials[*it]) {
        let [old, new] = [&old, &new].map(|effects| Behaviour::of(evaluator, effects, trial));
        let Some(difference) = old.difference(&new) else {
            continue;
        };
        if memory::is_lawful(&before.accesses, &evaluator.scratch, columns, trial) {
            return Some((trial, difference));
        }
        unlawful.push(trial);
    }
    None
}

/// Whether the effects of one kind are the same, one by one.
fn are_alike(effects: [&Effects<'_>; 2], kind: Kind, columns: &Columns) -> bool {
    let [old, mut new] = effects.map(|all| all.iter().filter(|(_, it)| it.kind() == kind));
    let mut old = old.map(|old| (old, new.next()));
    old.all(|(old, new)| new.is_some_and(|new| old.0 == new.0 && old.1.allows(new.1, columns)))
        && new.next().is_none()
}

/// One run in one trial.
struct Behaviour<'e> {
    evaluator: &'e Evaluator<'e>,
    trial: usize,
    registers: BTreeMap<&'e Name, Column>,
    stores: Vec<(Epoch, Written)>,
    /// The position of the last store to each byte.
    bytes: BTreeMap<(Epoch, u64), usize>,
    /// The volatile accesses to each byte, with the positions of those that are stores. One may
    /// be split, but not dropped, repeated or widened.
    volatile: BTreeMap<(Epoch, u64, Direction), Vec<Option<usize>>>,
    forgotten: Vec<(Epoch, Range<u64>)>,
    calls: Vec<&'e Call>,
    exit: Exit<'e>,
    /// Whether it came to a branch on an undefined value, which may go either way.
    is_exit_open: bool,
}

enum Exit<'e> {
    FallsThrough,
    Branches(&'e Destination),
    Returns(&'e Registers),
}

impl<'e> Behaviour<'e> {
    fn of(evaluator: &'e Evaluator<'e>, effects: &Effects<'e>, trial: usize) -> Self {
        let mut behaviour = Self {
            evaluator,
            trial,
            registers: BTreeMap::new(),
            stores: Vec::new(),
            bytes: BTreeMap::new(),
            volatile: BTreeMap::new(),
            forgotten: Vec::new(),
            calls: Vec::new(),
            exit: Exit::FallsThrough,
            is_exit_open: false,
        };
        for (epoch, effect) in effects {
            behaviour.add(*epoch, effect);
        }
        behaviour
    }

    fn add(&mut self, epoch: Epoch, effect: &'e Effect) {
        let range = |access: &memory::Access| access.range(&self.evaluator.columns, self.trial);
        match effect {
            Effect::SetRegister(name, value) => drop(self.registers.insert(name, *value)),
            Effect::Store(store) => {
                let (range, value) = (range(&store.access), self.word(store.value));
                if store.is_volatile {
                    self.add_volatile(epoch, range.clone(), Direction::Store);
                }
                let position = self.stores.len();
                self.bytes
                    .extend(range.clone().map(|at| ((epoch, at), position)));
                let order = self.evaluator.world.order;
                self.stores.push((
                    epoch,
                    Written {
                        range,
                        value,
                        order,
                    },
                ));
            }
            Effect::VolatileLoad(access) => {
                self.add_volatile(epoch, range(access), Direction::Load);
            }
            Effect::Forget(access) => self.forgotten.push((epoch, range(access))),
            Effect::Call(call) => self.calls.push(call),
            _ if !matches!(self.exit, Exit::FallsThrough) => {}
            Effect::Branch { flag, to } => {
                let flag = flag.map(|flag| self.word(flag));
                self.is_exit_open |= flag.as_ref().is_some_and(|flag| !flag.is_decisive());
                if flag.is_none_or(|flag| !flag.bits.is_zero()) {
                    self.exit = Exit::Branches(to);
                }
            }
            Effect::Return(registers) => self.exit = Exit::Returns(registers),
        }
    }

    fn add_volatile(&mut self, epoch: Epoch, range: Range<u64>, direction: Direction) {
        let store = (direction == Direction::Store).then_some(self.stores.len());
        for address in range {
            let accesses = self.volatile.entry((epoch, address, direction));
            accesses.or_default().push(store);
        }
    }

    fn word(&self, column: Column) -> Word {
        self.evaluator.columns.word(column, self.trial)
    }

    fn difference(&self, after: &Self) -> Option<Difference> {
        // What follows a call depends on how many there were, so calls come first.
        self.difference_in_calls(after)
            .or_else(|| self.difference_in_memory(after))
            .or_else(|| self.difference_in_volatile_accesses(after))
            .or_else(|| self.difference_in_registers(after))
            .or_else(|| self.difference_in_exit(after))
    }

    fn difference_in_calls(&self, after: &Self) -> Option<Difference> {
        (0..self.calls.len().max(after.calls.len())).find_map(|position| {
            let calls = [self, after].map(|run| run.calls.get(position));
            match calls {
                [Some(old), Some(new)]
                    if old.is_tail == new.is_tail
                        && self.word(old.callee).allows(&self.word(new.callee)) =>
                {
                    self.difference_in(&old.arguments, &new.arguments, &self.describe_call(old))
                }
                _ => {
                    let sides = calls.map(|it| it.map(|call| self.describe_call(call)));
                    Some(Difference::of_sides(
                        format!("call {}", position + 1),
                        sides,
                    ))
                }
            }
        })
    }

    fn describe_call(&self, call: &Call) -> String {
        let kind = if call.is_tail { "tail call" } else { "call" };
        match self.evaluator.symbol(call.callee) {
            Some(name) => format!("the {kind} of {name}"),
            None => format!("the {kind} of {}", self.word(call.callee).hexadecimal()),
        }
    }

    fn difference_in(&self, old: &Registers, new: &Registers, at: &str) -> Option<Difference> {
        let mut difference = old.iter().find_map(|(name, value)| {
            let other = new.iter().find(|(other, _)| other == name);
            self.difference_in_register(name, Some(*value), other.map(|(_, value)| *value))
        })?;
        difference.subject += &format!(" at {at}");
        Some(difference)
    }

    fn difference_in_registers(&self, after: &Self) -> Option<Difference> {
        let mut names = self.registers.keys().chain(after.registers.keys());
        names.find_map(|name| {
            let [old, new] = [self, after].map(|run| run.registers.get(name).copied());
            let mut difference = self.difference_in_register(name, old, new)?;
            difference.subject += " at the end";
            Some(difference)
        })
    }

    fn difference_in_register(
        &self,
        name: &str,
        old: Option<Column>,
        new: Option<Column>,
    ) -> Option<Difference> {
        let words = [old, new].map(|value| value.map(|value| self.word(value)));
        let is_allowed = match &words {
            [Some(old), Some(new)] => old.allows(new),
            [Some(old), None] => old.absence().is_some(),
            [None, _] => false,
        };
        let sides = || words.map(|word| word.as_ref().map(Word::to_string));
        (!is_allowed).then(|| Difference::of_sides(name.to_owned(), sides()))
    }

    /// What a byte holds at the end of an epoch.
    fn byte(&self, epoch: Epoch, address: u64) -> Word {
        let initial = || {
            Word::new(
                8,
                self.evaluator.world.memory(self.trial).byte(epoch, address),
            )
        };
        let store = self.last_store(epoch, address);
        store
            .and_then(|it| it.byte(address))
            .unwrap_or_else(initial)
    }

    fn last_store(&self, epoch: Epoch, address: u64) -> Option<&Written> {
        Some(&self.stores[*self.bytes.get(&(epoch, address))?].1)
    }

    fn matters(&self, epoch: Epoch, address: u64) -> bool {
        let Evaluator {
            scratch, columns, ..
        } = self.evaluator;
        let scratch = scratch.iter().map(|it| it.range(columns, self.trial));
        let forgotten = self.forgotten.iter().filter(|(when, _)| *when == epoch);
        let mut ranges = forgotten.map(|(_, range)| range.clone()).chain(scratch);
        !ranges.any(|range| range.contains(&address))
    }

    fn wrong_byte(&self, after: &Self) -> Option<(Epoch, u64)> {
        let mut bytes = self.bytes.keys().chain(after.bytes.keys()).copied();
        bytes.find(|&(epoch, address)| {
            let is_allowed = self
                .byte(epoch, address)
                .allows(&after.byte(epoch, address));
            !is_allowed && self.matters(epoch, address)
        })
    }

    fn difference_in_memory(&self, after: &Self) -> Option<Difference> {
        let (epoch, address) = self.wrong_byte(after)?;
        let store = self.last_store(epoch, address);
        let range = &store.or(after.last_store(epoch, address))?.range;
        let contents = |run: &Self| {
            let bytes = range.clone().map(|address| run.byte(epoch, address));
            let word = word_of(bytes, self.evaluator.world.order);
            match range.clone().any(|it| run.last_store(epoch, it).is_some()) {
                true => Some(word.to_string()),
                false => Some("not written".to_owned()),
            }
        };
        let subject = match range.end - range.start {
            1 => format!("the byte at {:#x}", range.start),
            count => format!("the {count} bytes at {:#x}", range.start),
        };
        Some(Difference::of_sides(subject, [self, after].map(contents)))
    }

    fn difference_in_volatile_accesses(&self, after: &Self) -> Option<Difference> {
        let keys: BTreeSet<_> = self.volatile.keys().chain(after.volatile.keys()).collect();
        keys.into_iter().find_map(|key @ &(_, address, direction)| {
            let [old, new] = [self, after].map(|it| it.volatile.get(key).map_or(&[][..], |it| it));
            if old.len() != new.len() {
                let counts = [old, new].map(|accesses| Some(accesses.len().to_string()));
                let subject = format!("volatile {direction}s of the byte at {address:#x}");
                return Some(Difference::of_sides(subject, counts));
            }
            old.iter().zip(new).find_map(|(old, new)| {
                let stores = [&self.stores[(*old)?].1, &after.stores[(*new)?].1];
                let is_allowed = stores[0].byte(address)?.allows(&stores[1].byte(address)?);
                let subject = || format!("a volatile store to {:#x}", stores[0].range.start);
                let values = || stores.map(|store| Some(store.value.to_string()));
                (!is_allowed).then(|| Difference::of_sides(subject(), values()))
            })
        })
    }

    fn difference_in_exit(&self, after: &Self) -> Option<Difference> {
        use Destination::{Address, Block};
        let is_allowed = match (&self.exit, &after.exit) {
            _ if self.is_exit_open => true,
            (Exit::Returns(old), Exit::Returns(new)) => {
                return self.difference_in(old, new, "the return");
            }
            (Exit::FallsThrough, Exit::FallsThrough) => true,
            (Exit::Branches(Block(old)), Exit::Branches(Block(new))) => old == new,
            (Exit::Branches(Address(old)), Exit::Branches(Address(new))) => {
                self.word(*old).allows(&self.word(*new))
            }
            _ => false,
        };
        let sides = || [self, after].map(|run| Some(run.describe_exit()));
        (!is_allowed).then(|| Difference::of_sides("the block".to_owned(), sides()))
    }

    fn describe_exit(&self) -> String {
        match self.exit {
            Exit::FallsThrough => "falls through".to_owned(),
            Exit::Branches(Destination::Block(name)) => format!("branches to {name}"),
            Exit::Branches(Destination::Address(address)) => {
                format!("branches to {}", self.word(*address).hexadecimal())
            }
            Exit::Returns(_) => "returns".to_owned(),
        }
    }
}

impl Difference {
    fn of_sides(subject: String, sides: [Option<String>; 2]) -> Self {
        let [before, after] = sides.map(|side| side.unwrap_or_else(|| "none".to_owned()));
        Self {
            subject,
            before,
            after,
        }
    }
}
