//! What can be shown of a function before its recording is final.

use dagdbg_trace::FunctionTrace;

use super::recorder::{Recorded, Recorder};
use crate::log::{Ending, Recording};

const UNCONFIRMED: &str = "Unconfirmed: compiled without the module's other functions, \
    which can change the code. The whole module is being compiled";

/// A look at a recording that is not final.
#[derive(Clone, Copy)]
pub struct Progress<'a>(Subject<'a>);

#[derive(Clone, Copy)]
enum Subject<'a> {
    Running {
        recorder: &'a Recorder<'a>,
        recording: &'a Recording,
        is_stand_in: bool,
    },
    StandIn(&'a Recorded<'a>),
}

impl<'a> Progress<'a> {
    pub(super) fn running(
        recorder: &'a Recorder<'a>,
        recording: &'a Recording,
        is_stand_in: bool,
    ) -> Self {
        Self(Subject::Running {
            recorder,
            recording,
            is_stand_in,
        })
    }

    pub(super) fn stand_in(recorded: &'a Recorded<'a>) -> Self {
        Self(Subject::StandIn(recorded))
    }

    /// Whether the trace has all its stages, and only waits for the whole module to confirm it.
    pub fn is_complete(&self) -> bool {
        matches!(self.0, Subject::StandIn(_))
    }

    /// Where llc has got to, in a few words.
    pub fn place(&self) -> String {
        let Subject::Running { recording, .. } = self.0 else {
            return "unconfirmed".to_owned();
        };
        let stage = recording.stage();
        let stage = stage.map_or("IR passes".to_owned(), |stage| stage.to_string());
        match recording.finished_blocks() {
            0 | 1 => stage,
            blocks => format!("{blocks} blocks · {stage}"),
        }
    }

    /// What has been recorded so far. The more that is, the rarer the calls become.
    pub fn trace(&self) -> FunctionTrace {
        let (mut trace, is_stand_in) = match self.0 {
            Subject::StandIn(recorded) => (recorded.trace(), true),
            Subject::Running {
                recorder,
                recording,
                is_stand_in,
            } => {
                let mut trace = recording.trace(Ending::Running, None);
                recorder.label(&mut trace);
                (trace, is_stand_in)
            }
        };
        if is_stand_in {
            trace.notes.insert(0, UNCONFIRMED.to_owned());
        }
        trace
    }
}
