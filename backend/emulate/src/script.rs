//! What the driver is told to do for a batch of trials, and what it did.
//!
//! A script is a row of steps. Each is three words, its kind, an address and a length, and then so
//! many bytes. After a step that passes control to the code come two more words: the event that is
//! expected next, and room for the one that happens. The driver writes what it finds into the
//! script itself, so the answer has the same form.

use std::ops::Range;

use dagdbg_check::Word;
use dagdbg_check::trial::{Call, Callee, Ending, Observed, ObservedCall, Trial};
use dagdbg_ir::{GlobalId, Type};

use crate::machine::Machine;
use crate::signature::{Passed, Signature};

/// The numbers are those of `driver.ll`. A script ends at a zero.
#[derive(Clone, Copy)]
enum Step {
    /// Copies the bytes to the address.
    Put = 1,
    /// Fills the bytes from the address.
    Get = 2,
    /// Copies the bytes to where the pointer at the address points.
    PutBehind = 3,
    /// Fills the bytes from where the pointer at the address points.
    GetBehind = 4,
    /// Runs the caller at the address.
    Call = 5,
    /// Returns from a stub.
    Resume = 6,
}

/// How control comes back from the code to the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Returned,
    /// It returned, but changed a register that it must keep.
    Clobbered,
    /// A call to the stub against which a caller is tested.
    Echo,
    /// A call to the global at this index.
    Called(usize),
    /// A call to the symbol at this position among those that nothing defines.
    Missing(usize),
}

impl Event {
    pub(crate) fn call(callee: GlobalId) -> Self {
        Self::Called(callee.index())
    }

    pub(crate) fn number(self) -> u64 {
        match self {
            Self::Returned => 1,
            Self::Clobbered => 2,
            Self::Echo => 3,
            Self::Called(index) => 5 + 2 * index as u64,
            Self::Missing(position) => 4 + 2 * position as u64,
        }
    }

    fn numbered(number: u64) -> Option<Self> {
        Some(match number as usize {
            0 => return None,
            1 => Self::Returned,
            2 => Self::Clobbered,
            3 => Self::Echo,
            odd if odd % 2 == 1 => Self::Called((odd - 5) / 2),
            even => Self::Missing((even - 4) / 2),
        })
    }
}

/// How a trial starts.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) signature: &'a Signature,
    /// The address of the harness's caller for that signature.
    pub(crate) caller: u64,
    pub(crate) function: u64,
}

/// What answers a call.
#[derive(Clone, Copy)]
pub(crate) struct Stub<'a> {
    pub(crate) signature: &'a Signature,
    pub(crate) event: Event,
}

pub(crate) struct Script<'a> {
    machine: &'a Machine,
    /// The memory that a region can be put in. The rest holds constants.
    writable: &'a [Range<u64>],
    noise: u8,
    pub(crate) bytes: Vec<u8>,
    records: Vec<Record<'a>>,
}

/// Where in the script the findings of one trial are.
struct Record<'a> {
    trial: &'a Trial,
    signature: &'a Signature,
    calls: Vec<CallRecord<'a>>,
    /// The event of its return, and its result.
    end: Option<(usize, Range<usize>)>,
    memory: Vec<Option<Range<usize>>>,
}

struct CallRecord<'a> {
    stub: Stub<'a>,
    event: usize,
    arguments: Vec<Range<usize>>,
    pointees: Vec<Range<usize>>,
}

/// What the driver found on one trial.
pub(crate) struct Reading {
    pub(crate) observed: Observed,
    pub(crate) progress: Progress,
}

/// How far a trial got. `Observed` lacks its ending and its memory unless it is complete.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Complete,
    /// This happened in place of what was expected.
    Strayed(Event),
    /// It passed or returned an integer that is not extended as its attribute promises.
    Unextended,
    /// Control never came back.
    Lost,
}

impl<'a> Script<'a> {
    pub(crate) fn new(machine: &'a Machine, writable: &'a [Range<u64>], noise: u8) -> Self {
        Self {
            machine,
            writable,
            noise,
            bytes: Vec::new(),
            records: Vec::new(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Adds a trial with the stub of each of its calls, unless there is no room for it.
    pub(crate) fn add(&mut self, entry: Entry<'a>, trial: &'a Trial, stubs: &[Stub<'a>]) -> bool {
        let start = self.bytes.len();
        let record = self.write(entry, trial, stubs);
        let room = self.machine.memory().script;
        let fits = ((self.bytes.len() + 3 * self.machine.word) as u64) < room.end - room.start;
        match fits {
            true => self.records.push(record),
            false => self.bytes.truncate(start),
        }
        fits
    }

    fn write(&mut self, entry: Entry<'a>, trial: &'a Trial, stubs: &[Stub<'a>]) -> Record<'a> {
        let Entry {
            signature,
            caller,
            function,
        } = entry;
        let regions = trial.memory.iter().map(|region| {
            let is_writable = self.writable.iter().any(|it| it.contains(&region.address));
            is_writable.then_some(region)
        });
        let regions = Vec::from_iter(regions);
        for region in regions.iter().flatten() {
            self.step(Step::Put, region.address, &region.before);
        }
        self.step(
            Step::Put,
            self.machine.memory().values.start,
            &self.word(function),
        );
        for (parameter, value) in signature.parameters.iter().zip(&trial.arguments) {
            self.put(parameter, value);
        }
        self.step(Step::Call, caller, &[]);

        let mut calls = Vec::new();
        for (call, stub) in trial.calls.iter().zip(stubs) {
            calls.push(self.write_call(call, *stub));
            // If the last call never returns, the rest of the script runs inside its stub.
            if calls.len() < trial.calls.len() || trial.result.is_some() {
                self.put(&stub.signature.result, &call.result);
                self.step(Step::Resume, 0, &[]);
            }
        }
        let end = (trial.result.as_ref())
            .map(|_| (self.expect(Event::Returned), self.get(&signature.result)));
        let memory = regions.iter().map(|region| {
            region.map(|it| self.step(Step::Get, it.address, &vec![0; it.before.len()]))
        });
        Record {
            trial,
            signature,
            calls,
            end,
            memory: memory.collect(),
        }
    }

    fn write_call(&mut self, call: &Call, stub: Stub<'a>) -> CallRecord<'a> {
        let event = self.expect(stub.event);
        let parameters = &stub.signature.parameters[..received(call, stub.signature, self.machine)];
        let arguments = parameters.iter().map(|it| self.get(it)).collect();
        let mut pointees = Vec::new();
        for pointee in &call.pointees {
            let Some(parameter) = parameters.get(pointee.argument) else {
                break;
            };
            let holder = self.machine.memory().values.start + parameter.parts[0].offset as u64;
            pointees.push(self.step(
                Step::GetBehind,
                holder,
                &vec![0; pointee.found.values.len()],
            ));
        }
        for (pointee, filling) in call
            .pointees
            .iter()
            .filter_map(|it| Some((it, it.filling.as_ref()?)))
        {
            let offset = parameters[pointee.argument].parts[0].offset;
            self.step(
                Step::PutBehind,
                self.machine.memory().values.start + offset as u64,
                filling,
            );
        }
        CallRecord {
            stub,
            event,
            arguments,
            pointees,
        }
    }

    fn put(&mut self, passed: &Passed, value: &[Word]) {
        let address = self.machine.memory().values.start + passed.range.start as u64;
        self.step(
            Step::Put,
            address,
            &passed.encode(value, self.noise, self.machine),
        );
    }

    fn get(&mut self, passed: &Passed) -> Range<usize> {
        let address = self.machine.memory().values.start + passed.range.start as u64;
        self.step(Step::Get, address, &vec![0; passed.range.len()])
    }

    /// Returns where its bytes are.
    fn step(&mut self, kind: Step, address: u64, bytes: &[u8]) -> Range<usize> {
        for number in [kind as u64, address, bytes.len() as u64] {
            self.bytes.extend(self.word(number));
        }
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        self.bytes
            .resize(self.bytes.len().next_multiple_of(self.machine.word), 0);
        start..start + bytes.len()
    }

    /// Returns where the event that happens is written.
    fn expect(&mut self, event: Event) -> usize {
        self.bytes.extend(self.word(event.number()));
        self.bytes.extend(self.word(0));
        self.bytes.len() - self.machine.word
    }

    fn word(&self, number: u64) -> Vec<u8> {
        let mut bytes = number.to_le_bytes()[..self.machine.word].to_vec();
        self.machine.reorder(&mut bytes);
        bytes
    }

    /// What happened on each trial, up to the first that is not complete. `answer` is as much of
    /// the script as the driver gave back.
    pub(crate) fn read(&self, mut answer: Vec<u8>) -> Vec<Reading> {
        answer.resize(self.bytes.len(), 0);
        let mut readings = Vec::new();
        for record in &self.records {
            let mut observed = Observed::default();
            let progress = self.read_trial(record, &answer, &mut observed);
            readings.push(Reading { observed, progress });
            if progress != Progress::Complete {
                break;
            }
        }
        readings
    }

    fn read_trial(&self, record: &Record<'_>, answer: &[u8], observed: &mut Observed) -> Progress {
        let stray = |position: usize, expected: Event| {
            let mut bytes = answer[position..][..self.machine.word].to_vec();
            self.machine.reorder(&mut bytes);
            bytes.resize(8, 0);
            match Event::numbered(u64::from_le_bytes(
                bytes.try_into().expect("it has 8 bytes"),
            )) {
                Some(event) => (event != expected).then_some(Progress::Strayed(event)),
                None => Some(Progress::Lost),
            }
        };
        let is_unextended = |passed: &Passed, range: &Range<usize>, expected: &[Word]| {
            expected.iter().all(Word::is_defined)
                && !passed.is_extended(&answer[range.clone()], self.machine)
        };
        for (call, made) in record.trial.calls.iter().zip(&record.calls) {
            if let Some(progress) = stray(made.event, made.stub.event) {
                return progress;
            }
            observed.calls.push(self.read_call(call, made, answer));
            let received = made.stub.signature.parameters.iter().zip(&made.arguments);
            let mut arguments = received.zip(&call.arguments);
            if arguments.any(|((passed, range), (_, value))| is_unextended(passed, range, value)) {
                return Progress::Unextended;
            }
        }
        if let Some((event, result)) = &record.end {
            if let Some(progress) = stray(*event, Event::Returned) {
                return progress;
            }
            let value = record
                .signature
                .result
                .decode(&answer[result.clone()], self.machine);
            // A wrong value is the plainer thing to report.
            let is_right = record.trial.result.as_ref() == Some(&value);
            if is_right && is_unextended(&record.signature.result, result, &value) {
                return Progress::Unextended;
            }
            observed.ending = Ending::Returned(value);
        }
        for (region, range) in record.trial.memory.iter().zip(&record.memory) {
            let found = range
                .clone()
                .map_or(&region.before[..], |range| &answer[range]);
            observed.memory.push(found.to_vec());
        }
        Progress::Complete
    }

    fn read_call(&self, call: &Call, made: &CallRecord<'_>, answer: &[u8]) -> ObservedCall {
        let received = made.stub.signature.parameters.iter().zip(&made.arguments);
        let arguments = received
            .zip(&call.arguments)
            .map(|((parameter, range), (_, expected))| {
                // A copy has an address of its own, and is compared by what it holds.
                if parameter.is_copied {
                    return expected.clone();
                }
                let found = parameter.decode(&answer[range.clone()], self.machine);
                let narrowed = |(found, expected): (&Word, &Word)| {
                    Word::from_le_bytes(expected.width(), &found.to_le_bytes())
                };
                found.iter().zip(expected).map(narrowed).collect()
            });
        ObservedCall {
            callee: call.callee,
            name: call.name.clone(),
            arguments: arguments.collect(),
            pointees: made
                .pointees
                .iter()
                .map(|it| answer[it.clone()].to_vec())
                .collect(),
        }
    }
}

/// A call of which only the callee is known.
pub(crate) fn unexpected_call(callee: GlobalId, name: &str) -> ObservedCall {
    ObservedCall {
        callee: Callee::Declared(callee),
        name: name.into(),
        arguments: Vec::new(),
        pointees: Vec::new(),
    }
}

/// How many of a call's arguments its stub receives. The variadic ones count only up to the
/// first that is not a word, since each ABI has its own place for those.
pub(crate) fn received(call: &Call, signature: &Signature, machine: &Machine) -> usize {
    let word = 8 * machine.word as u32;
    let is_word = |ty: &Type| {
        ty.is_pointer()
            || ty
                .int_bits()
                .is_some_and(|it| it == word || it == 32 && word > 32)
    };
    let pairs = call.arguments.iter().zip(&signature.parameters).enumerate();
    pairs
        .take_while(|(at, ((ty, _), _))| *at < signature.fixed || is_word(ty))
        .count()
}
