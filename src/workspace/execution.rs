//! Running the machine code of one moment on one input. That may take an emulator, so it is
//! always done on another thread.

use std::sync::Arc;

use dagdbg_check::Inputs;
use dagdbg_trace::{Moment, Timeline};

use crate::producer::{FunctionIndex, Interest, Program};
use crate::questions::replay::Replay;

/// What code to run, and on what.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) timeline: Arc<Timeline>,
    pub(crate) moment: Moment,
    pub(crate) inputs: Inputs,
}

pub(crate) struct Work {
    pub(crate) program: Arc<dyn Program>,
    pub(crate) function: FunctionIndex,
    pub(crate) subject: Subject,
}

pub(crate) struct Executed {
    pub(crate) subject: Subject,
    pub(crate) outcome: Outcome,
}

/// The run, or why there is none.
pub(crate) type Outcome = Result<Box<Replay>, String>;

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.timeline, &other.timeline)
            && self.moment == other.moment
            && self.inputs == other.inputs
    }
}

impl Work {
    pub(crate) fn run(&self, interest: &Interest) -> Executed {
        let Subject {
            timeline,
            moment,
            inputs,
        } = &self.subject;
        let (program, trace) = (&self.program, timeline.trace());
        let execution = program.execute(self.function, trace, *moment, inputs, interest);
        Executed {
            subject: self.subject.clone(),
            outcome: execution.map(|it| Box::new(Replay::new(it))),
        }
    }
}
