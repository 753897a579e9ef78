//! Running one function's trials, as many as will fit in each process.

use dagdbg_check::trial::{Aspect, Call, Callee, Ending, Mismatch, Observed, Trial};
use dagdbg_ir::{FunctionId, GlobalId, Linkage};
use dagdbg_llc::Cancel;

use super::compiling::symbol_of;
use super::{Bench, Outcome, Wrong};
use crate::script::{self, Entry, Event, Progress, Reading, Script, Stub};
use crate::signature::Signature;

/// How many instructions of IR are allowed each second of the emulator, after the first. A helper
/// can take thousands of instructions for one of them.
const STEPS_PER_SECOND: u64 = 20_000;
const MAX_SECONDS: u64 = 20;
const NOISE: u8 = 0xa5;

pub(super) struct Session<'a> {
    bench: &'a Bench,
    function: FunctionId,
    pub(super) entry: Entry<'a>,
    /// Fills the bits of a register that the IR leaves open. Right code ignores them.
    pub(super) noise: u8,
    cancel: &'a Cancel,
}

impl<'a> Session<'a> {
    pub(super) fn new(
        bench: &'a Bench,
        function: FunctionId,
        cancel: &'a Cancel,
    ) -> Result<Self, String> {
        let (module, id) = (&bench.module, bench.module.function(function).global);
        let signature = bench.interface.signatures[&id]
            .as_ref()
            .map_err(|what| format!("it has {what}"))?;
        let executable = &bench.executable;
        let symbol = symbol_of(module, function);
        let has_code = !executable.supplied.iter().any(|name| *name == symbol);
        let address = executable.address(module, id).filter(|_| has_code);
        let address = address.ok_or_else(|| match module.global(id).linkage {
            Linkage::AvailableExternally => "llc makes no code for it",
            _ => "the object file has no symbol by which to call it",
        })?;
        let caller = executable.binary.symbols[&bench.harness.caller(signature)];
        let entry = Entry {
            signature,
            caller,
            function: address,
        };
        Ok(Self {
            bench,
            function,
            entry,
            noise: NOISE,
            cancel,
        })
    }

    pub(super) fn outcome(&self, mut trials: Vec<Trial>) -> Result<Outcome, String> {
        let mut obstacle = None;
        trials.retain(|trial| {
            let fits = self.script(self.entry, std::slice::from_ref(trial), &|call| {
                self.stub(call)
            });
            fits.map_err(|reason| obstacle.get_or_insert(reason))
                .is_ok()
        });
        if let Some(reason) = obstacle.filter(|_| trials.is_empty()) {
            return Err(reason);
        }
        Ok(match self.first_wrong(&trials)? {
            None => Outcome::Agrees(trials.len()),
            Some((position, mismatch)) => {
                let trial = trials.swap_remove(position);
                Outcome::Differs(Box::new(Wrong {
                    trial,
                    mismatch,
                    needs_noise: false,
                }))
            }
        })
    }

    /// The first trial on which the code is wrong, in a process of its own too.
    pub(super) fn first_wrong(
        &self,
        trials: &[Trial],
    ) -> Result<Option<(usize, Mismatch)>, String> {
        let mut start = 0;
        while start < trials.len() {
            let (count, mismatch) = self.batch(&trials[start..])?;
            start += count;
            let Some(mismatch) = mismatch else { continue };
            let alone = match count {
                1 => Some(mismatch.clone()),
                _ => self.batch(&trials[start - 1..start])?.1,
            };
            match alone {
                Some(mismatch) => return Ok(Some((start - 1, mismatch))),
                // The trials before it used up the time, or the stack.
                None if mismatch.aspect == Aspect::Ending => {}
                None => {
                    return Err("its code gives different results for the same input".to_owned());
                }
            }
        }
        Ok(None)
    }

    /// Runs one process. Returns how many trials it got through, and what is wrong with the last.
    fn batch(&self, trials: &[Trial]) -> Result<(usize, Option<Mismatch>), String> {
        let observed = self.observe(self.entry, trials, &|call| self.stub(call))?;
        let mut pairs = trials.iter().zip(&observed).zip(1..);
        let wrong = pairs.find_map(|((trial, observed), count)| {
            Some((
                count,
                Some(
                    self.bench
                        .reference
                        .confirm(self.function, trial, observed)?,
                ),
            ))
        });
        Ok(wrong.unwrap_or((observed.len(), None)))
    }

    /// What the code does on the first of `trials`, and on some that follow.
    pub(super) fn observe(
        &self,
        entry: Entry<'a>,
        trials: &[Trial],
        stub: &dyn Fn(&Call) -> Result<Stub<'a>, String>,
    ) -> Result<Vec<Observed>, String> {
        let script = self.script(entry, trials, stub)?;
        let steps: u64 = trials.iter().map(|trial| trial.steps).sum();
        let seconds = MAX_SECONDS.min(1 + steps / STEPS_PER_SECOND);
        let runner = &self.bench.tools.runner;
        let run = runner.run(
            &self.bench.executable.binary,
            &script.bytes,
            seconds,
            self.cancel,
        )?;
        let readings = script.read(run.answer).into_iter();
        readings
            .map(|it| self.complete(it, run.crash.as_deref()))
            .collect()
    }

    pub(super) fn script<'t>(
        &self,
        entry: Entry<'a>,
        trials: &'t [Trial],
        stub: &dyn Fn(&Call) -> Result<Stub<'a>, String>,
    ) -> Result<Script<'t>, String>
    where
        'a: 't,
    {
        let mut script = Script::new(
            &self.bench.tools.machine,
            &self.bench.executable.writable,
            self.noise,
        );
        for trial in trials {
            let stubs: Vec<_> = trial.calls.iter().map(stub).collect::<Result<_, _>>()?;
            if !script.add(entry, trial, &stubs) {
                break;
            }
        }
        match script.is_empty() {
            true => Err("its inputs do not fit in the emulator's memory".to_owned()),
            false => Ok(script),
        }
    }

    pub(super) fn stub(&self, call: &Call) -> Result<Stub<'a>, String> {
        let Callee::Declared(callee) = call.callee else {
            return Err("it calls through a pointer that is an input".to_owned());
        };
        let signature = self.signature(callee, &call.name)?;
        let received = script::received(call, signature, &self.bench.tools.machine);
        match call
            .pointees
            .iter()
            .any(|it| it.argument >= received && it.filling.is_some())
        {
            true => Err("it passes a pointer to its stack among variadic arguments".to_owned()),
            false => Ok(Stub {
                signature,
                event: Event::call(callee),
            }),
        }
    }

    fn signature(&self, callee: GlobalId, name: &str) -> Result<&'a Signature, String> {
        match self.bench.interface.signatures.get(&callee) {
            Some(Ok(signature)) => Ok(signature),
            Some(Err(what)) => Err(format!("it calls a function that has {what}")),
            None => Err(format!(
                "it calls {name}, which compiled code may also call unasked"
            )),
        }
    }

    fn complete(&self, reading: Reading, crash: Option<&str>) -> Result<Observed, String> {
        let Reading {
            mut observed,
            progress,
        } = reading;
        let lost = || Ending::Crashed(crash.unwrap_or("jumps astray").to_owned());
        match progress {
            Progress::Complete => {}
            Progress::Strayed(Event::Returned) => observed.ending = Ending::Returned(Vec::new()),
            Progress::Strayed(Event::Clobbered) => {
                observed.ending =
                    Ending::Crashed("changes a register that it must save".to_owned());
            }
            Progress::Unextended => {
                let how = "hands over an integer without its `signext` or `zeroext`";
                observed.ending = Ending::Crashed(how.to_owned());
            }
            Progress::Strayed(Event::Called(index)) => match self.bench.module.globals().nth(index)
            {
                Some((id, global)) => observed
                    .calls
                    .push(script::unexpected_call(id, &global.name.to_string())),
                None => observed.ending = lost(),
            },
            Progress::Strayed(Event::Missing(position))
                if position < self.bench.executable.supplied.len() =>
            {
                let name = &self.bench.executable.supplied[position];
                return Err(format!(
                    "its code calls {name}, which dagdbg does not supply"
                ));
            }
            Progress::Strayed(_) | Progress::Lost => observed.ending = lost(),
        }
        Ok(observed)
    }
}
