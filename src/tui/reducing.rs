//! Shrinking the function on the screen to a test, beside whatever else the user does.

use super::action::Action;
use super::model::{Effect, Model};
use crate::problem::Problem;
use crate::producer::Interest;
use crate::workspace::baseline::Baseline;
use crate::workspace::reduction::{Tally, Work, Written, compiler_of};
use crate::workspace::worker::{Claim, Task};

#[derive(Default)]
pub(super) struct Reducing {
    /// How far the one that is running has got, from its start until its file is reported.
    pub(super) tally: Option<Tally>,
    running: Option<Claim>,
    /// Whether the last action was to ask for one, which waits for the compiler.
    pub(super) is_awaited: bool,
}

impl Reducing {
    pub(super) fn start(&mut self, model: &mut Model, baseline: Option<&Baseline>) {
        self.is_awaited = model.is_busy();
        if self.is_awaited {
            return model.say("reducing as soon as the run is complete…");
        }
        model.notice = None;
        match self.work(model, baseline) {
            Ok(work) => {
                (self.tally, self.running) =
                    (Some(Tally::default()), Some(Claim(work.stop.clone())));
                let job = (model.run.as_ref())
                    .map(|run| run.job(Interest::default(), Task::Reduce(Box::new(work))));
                model.effects.extend(job.map(Effect::Work));
            }
            Err(refusal) => model.say(refusal),
        }
    }

    fn work(&self, model: &Model, baseline: Option<&Baseline>) -> Result<Work, String> {
        if self.tally.is_some() {
            let key = model.keymap.mention(&Action::Cancel);
            return Err(format!(
                "a reduction is running; {key} stops it and keeps the best so far"
            ));
        }
        let run = model.run.as_ref().filter(|_| model.shows_whole_trace());
        let (run, timeline) = (run.and_then(|run| Some((run, run.timeline()?))))
            .ok_or("this run is not complete, so it cannot be reduced")?;
        compiler_of(&*run.program).map_err(|it| it.summary().0.to_owned())?;
        let step = model.explorer.as_ref().and_then(|it| it.step());
        Ok(Work {
            program: run.program.clone(),
            function: run.function,
            timeline: timeline.clone(),
            checked: run.checks.of(run.function),
            other: baseline.and_then(Baseline::given_program),
            rule: step.and_then(|it| it.rule.clone()),
            stop: Interest::default(),
        })
    }

    /// Says whether one was running. Its file is still reported.
    pub(super) fn stop(&mut self) -> bool {
        self.running.take().is_some()
    }

    pub(super) fn take_tally(&mut self, tally: Tally) {
        self.tally = self.tally.and(Some(tally));
    }

    pub(super) fn finish(&mut self, model: &mut Model, written: Result<Written, Problem>) {
        *self = Self::default();
        match written {
            Ok(Written {
                reproducer,
                outcome,
            }) => {
                let (path, command) = (reproducer.path.display(), reproducer.command);
                model.say(format!("{outcome}; wrote {path} and copied: {command}"));
                model.effects.push(Effect::Copy(command));
            }
            Err(problem) => model.say(problem.summary().0),
        }
    }
}
