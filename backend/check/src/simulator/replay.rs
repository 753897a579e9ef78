//! Runs code on a trial's input, and answers its calls as the trial did.

use dagdbg_ir::FunctionId;
use dagdbg_trace::Name;

use super::Simulator;
use super::passing::Taken;
use super::session::{Clue, Failure, Loaded, Session, World};
use crate::interpreter::{Outside, Request, Traced};
use crate::program::{CHUNK, Image, Ram, Stop, Value};
use crate::trial::{Call, Callee, Ending, Observed, ObservedCall, Trial};

/// Code may take so many instructions for one of the IR, and so many more in all.
const INSTRUCTIONS_PER_STEP: u64 = 500;
const SPARE_INSTRUCTIONS: u64 = 50_000_000;

pub(super) struct Replay<'r> {
    image: &'r Image,
    trial: &'r Trial,
    calls: Vec<ObservedCall>,
}

/// What code did, and where to look if it crashed.
pub(super) struct Replayed {
    pub(super) observed: Observed,
    pub(super) clue: Clue,
}

impl Replay<'_> {
    fn expected(&self) -> Option<&Call> {
        self.trial.calls.get(self.calls.len())
    }

    pub(super) fn call_count(&self) -> usize {
        self.calls.len()
    }
}

impl World for Replay<'_> {
    fn is_strict(&self) -> bool {
        true
    }

    fn minds_extension(&self, callee: u64, argument: usize) -> bool {
        let call = self.expected().filter(|call| match call.callee {
            Callee::Declared(id) => self.image.address(id) == Ok(callee),
            Callee::At(address) => address == callee,
        });
        let expected = call.and_then(|call| call.arguments.get(argument));
        expected.is_some_and(|(_, words)| words.iter().all(|it| it.is_defined()))
    }
}

impl Outside for Replay<'_> {
    fn call(&mut self, ram: &mut Ram<'_>, request: Request<'_>) -> Result<Traced, Stop> {
        let expected = self
            .trial
            .calls
            .get(self.calls.len())
            .filter(|it| it.callee == request.callee);
        let mut pointees = Vec::new();
        for pointee in expected.iter().flat_map(|call| &call.pointees) {
            let argument = request
                .arguments
                .get(pointee.argument)
                .and_then(|(_, it)| it.first());
            let start = argument.map_or(0, |it| it.low_u64().min(u64::MAX - CHUNK));
            pointees.push((
                start,
                ram.bytes(start..start + pointee.found.values.len() as u64)
                    .values,
            ));
            ram.set_bytes(start, pointee.filling.as_deref().unwrap_or_default());
        }
        self.calls.push(ObservedCall {
            callee: request.callee,
            name: match request.callee {
                Callee::Declared(id) => self.image.types.module.global(id).name.to_string().into(),
                Callee::At(address) => {
                    expected.map_or_else(|| format!("{address:#x}").into(), |it| it.name.clone())
                }
            },
            arguments: request
                .arguments
                .into_iter()
                .map(|(_, it)| it.into_vec())
                .collect(),
            pointees: pointees.into_iter().map(|(_, bytes)| bytes).collect(),
        });
        let is_last = self.trial.result.is_none() && self.calls.len() == self.trial.calls.len();
        let call = expected.filter(|it| {
            !is_last && Some(it.result.len()) == self.image.types.count(request.result).ok()
        });
        Ok(Value::from(call.ok_or(Stop::Exited)?.result.as_slice()).into())
    }

    fn hides(&self, function: FunctionId) -> bool {
        let global = self.image.types.module.function(function).global;
        self.expected()
            .is_some_and(|it| it.callee == Callee::Declared(global))
    }
}

impl<'s, 'i> Session<'s, 'i, Replay<'s>> {
    /// The function has not been entered yet.
    pub(super) fn of_trial(
        simulator: &'s Simulator<'i>,
        loaded: &'s mut Loaded,
        trial: &'s Trial,
    ) -> Self {
        let replay = Replay {
            image: &simulator.reference.image,
            trial,
            calls: Vec::new(),
        };
        let (steps, size) = (trial.steps + 100, loaded.code.rows.len() as u64);
        let limit = steps * INSTRUCTIONS_PER_STEP + (4 * steps * size).min(SPARE_INSTRUCTIONS);
        let mut session = Self::new(
            simulator,
            loaded,
            replay,
            Ram::new(&simulator.reference.image),
            trial.inputs.seed(),
            [limit, 20 * steps + 1000],
        );
        for region in &trial.memory {
            session
                .machine
                .ram
                .set_bytes(region.address, &region.before);
        }
        session
    }

    /// `Err` is what the code has whose meaning is not known.
    pub(super) fn replay(mut self) -> Result<Replayed, Name> {
        let ending = self
            .enter(&self.world.trial.arguments)
            .and_then(|()| self.finish());
        self.conclude(ending)
    }

    pub(super) fn conclude(mut self, ending: Result<Taken, Failure>) -> Result<Replayed, Name> {
        let trial = self.world.trial;
        let (ending, clue) = match ending.and_then(|taken| self.require_no_more(taken)) {
            Ok(value) => (Ending::Returned(value.into_vec()), Clue::Here),
            Err(Failure::Endless) => (Ending::Crashed("never ends".to_owned()), Clue::Here),
            Err(Failure::Exited) => (Ending::InCall, Clue::Here),
            Err(Failure::Crashed(what, clue)) => (Ending::Crashed(what), clue),
            Err(Failure::Unknown(what)) => return Err(what),
        };
        let regions = trial
            .memory
            .iter()
            .filter(|_| matches!(ending, Ending::Returned(_)));
        let ranges = regions.map(|it| it.address..it.address + it.before.len() as u64);
        let observed = Observed {
            memory: ranges.map(|it| self.machine.ram.bytes(it).values).collect(),
            calls: self.world.calls,
            ending,
        };
        Ok(Replayed { observed, clue })
    }

    /// Fails for what a trial does not compare: spare bits, and memory that the IR leaves alone.
    fn require_no_more(&mut self, taken: Taken) -> Result<Value, Failure> {
        let (trial, image) = (self.world.trial, self.world.image);
        if !taken.is_extended && trial.result.as_deref() == Some(&taken.value) {
            let what = "returns its result without the extension that it promises";
            return Err(Failure::Crashed(what.to_owned(), Clue::Here));
        }
        for start in self.machine.ram.touched_chunks() {
            let later = trial.memory.partition_point(|it| it.address < start);
            if trial
                .memory
                .get(later)
                .is_some_and(|it| it.address < start + CHUNK)
            {
                continue;
            }
            let now = self.machine.ram.bytes(start..start + CHUNK).values;
            let first = Ram::new(image).bytes(start..start + CHUNK).values;
            if let Some((address, _)) = (start..)
                .zip(now.iter().zip(&first))
                .find(|(_, (a, b))| a != b)
            {
                let what = format!("writes to {address:#x}, which its IR leaves alone");
                return Err(Failure::Crashed(what, Clue::Memory(address)));
            }
        }
        Ok(taken.value)
    }
}
