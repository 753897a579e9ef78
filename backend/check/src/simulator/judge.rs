//! Runs each machine stage of a function against its IR, and finds the first that is wrong.

use dagdbg_ir::FunctionId;
use dagdbg_trace::{Direction, FunctionTrace, MachineFunction, Moment, Name, StageName, State};

use super::Simulator;
use super::session::{Clue, Loaded, Session};
use crate::judgement::Judgement;
use crate::program::Stop;
use crate::trial::{Mismatch, Trial};

pub(super) const RUNNER: &str = "the simulator";
/// How many inputs the stages before the last are run on. A fault there that shows on none of
/// them is found all the same, unless a later stage happens to mend it.
const EARLY_TRIALS: usize = 4;

/// One function's stages of machine code.
pub(super) struct Stages<'s, 'i> {
    pub(super) simulator: &'s Simulator<'i>,
    pub(super) function: FunctionId,
    pub(super) trace: &'s FunctionTrace,
}

/// How code went wrong on a trial.
pub(super) struct Symptom {
    pub(super) mismatch: Mismatch,
    pub(super) clue: Clue,
}

impl Simulator<'_> {
    /// Runs the machine code of a trace that did not fail against the function's IR.
    pub fn judge(
        &self,
        function: FunctionId,
        trace: &FunctionTrace,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Judgement {
        let stages = Stages {
            simulator: self,
            function,
            trace,
        };
        stages.judge(is_cancelled).unwrap_or_else(Judgement::NotRun)
    }
}

pub(super) fn not_known(what: Name) -> String {
    format!("its code has {what}")
}

impl<'s> Stages<'s, '_> {
    fn judge(&self, is_cancelled: &dyn Fn() -> bool) -> Result<Judgement, String> {
        let found = self
            .simulator
            .reference
            .search(self.function, is_cancelled)?;
        let stages = self.changing();
        let (last, earlier) = stages.split_last().ok_or("it has no machine code")?;
        let early = &found.trials[..found
            .telling
            .max(EARLY_TRIALS)
            .min(found.trials.len())
            .min(2 * EARLY_TRIALS)];
        let runs = [(last, &found.trials[..])]
            .into_iter()
            .chain(earlier.iter().map(|it| (it, early)));
        for (&stage, trials) in runs.take_while(|_| !is_cancelled()) {
            let moment = Moment::after(stage);
            let wrong = self
                .load(moment)
                .and_then(|mut code| self.first_wrong(&mut code, trials));
            match wrong {
                Ok(Some(position)) => {
                    return self
                        .blame(stage, trials[position].clone())
                        .map(|it| Judgement::Wrong(it.into()));
                }
                // A pseudo without a meaning hides only the stages that have it.
                Err(reason) if stage == *last => return Err(reason),
                _ => {}
            }
        }
        Ok(Judgement::Agrees {
            inputs: found.trials.len(),
            runners: vec![RUNNER.to_owned()],
            left_out: None,
        })
    }

    /// The machine stages that change the code, or what is expected of it.
    pub(super) fn changing(&self) -> Vec<usize> {
        let is_changing = |position: &usize| {
            let stage = &self.trace.stages[*position];
            let has_changes = stage.steps.iter().any(|it| !it.changes.is_empty());
            matches!(stage.state, State::Machine(_))
                && (has_changes || stage.name == StageName::PROLOG_EPILOG)
        };
        (0..self.trace.stages.len()).filter(is_changing).collect()
    }

    pub(super) fn code_after(&self, stage: usize) -> Option<&'s MachineFunction> {
        match &self.trace.stages.get(stage)?.state {
            State::Machine(code) => Some(code),
            _ => None,
        }
    }

    /// Whether the code can run after each of a stage's steps, and not only after the last.
    pub(super) fn has_whole_steps(&self, stage: usize) -> bool {
        let in_pieces = [
            StageName::EMIT,
            StageName::REGALLOC,
            StageName::PROLOG_EPILOG,
        ];
        !in_pieces.contains(&self.trace.stages[stage].name)
    }

    pub(super) fn load(&self, Moment { stage, step }: Moment) -> Result<Loaded, String> {
        let (stages, name) = (&self.trace.stages[..=stage], &self.trace.stages[stage].name);
        let has_frame = stages.iter().any(|it| it.name == StageName::PROLOG_EPILOG);
        let last = self
            .code_after(stage)
            .ok_or("this stage has no machine code")?;
        let steps = &stages[stage].steps;
        let replayed = match (
            step.filter(|it| it + 1 < steps.len()),
            stage.checked_sub(1).and_then(|it| self.code_after(it)),
        ) {
            (None, _) => None,
            (Some(step), Some(first)) if self.has_whole_steps(stage) => {
                Some(first.replay(&steps[..=step], Direction::Forwards))
            }
            (Some(_), _) => return Err(format!("the code can only run once {name} has ended")),
        };
        let loaded = Loaded::new(
            self.simulator,
            self.function,
            replayed.as_ref().unwrap_or(last),
            has_frame,
        );
        loaded.map_err(|stop| match stop {
            Stop::Unknown(what) => not_known(what),
            _ => "its code cannot be laid out".to_owned(),
        })
    }

    pub(super) fn symptom(
        &self,
        code: &mut Loaded,
        trial: &Trial,
    ) -> Result<Option<Symptom>, String> {
        let replayed = Session::of_trial(self.simulator, code, trial)
            .replay()
            .map_err(not_known)?;
        let mismatch = self
            .simulator
            .reference
            .confirm(self.function, trial, &replayed.observed);
        Ok(mismatch.map(|mismatch| Symptom {
            mismatch,
            clue: replayed.clue,
        }))
    }

    pub(super) fn first_wrong(
        &self,
        code: &mut Loaded,
        trials: &[Trial],
    ) -> Result<Option<usize>, String> {
        let mut unknown = None;
        for (position, trial) in trials.iter().enumerate() {
            match self.symptom(code, trial) {
                Ok(Some(_)) => return Ok(Some(position)),
                Ok(None) => {}
                Err(reason) => unknown = Some(reason),
            }
        }
        unknown.map_or(Ok(None), Err)
    }
}
