//! What is worked out about a trace's machine code when it is first asked for, and then kept.

use std::sync::{Arc, OnceLock};

use dagdbg_trace::Timeline;

use super::allocation::Allocation;
use super::flow::Flow;

pub(crate) struct Analysis {
    pub(crate) timeline: Arc<Timeline>,
    flows: Vec<OnceLock<Flow>>,
    allocation: OnceLock<Allocation>,
}

impl Analysis {
    pub(crate) fn new(timeline: Arc<Timeline>) -> Self {
        let stages = timeline.trace().stages.iter();
        Self {
            flows: stages.map(|_| OnceLock::new()).collect(),
            allocation: OnceLock::new(),
            timeline,
        }
    }

    /// The flow of values after a stage, if that has machine code.
    pub(crate) fn flow(&self, stage: usize) -> Option<&Flow> {
        let code = self.timeline.snapshot(stage).code()?;
        Some(self.flows[stage].get_or_init(|| Flow::new(&self.timeline, stage, code)))
    }

    pub(crate) fn allocation(&self) -> &Allocation {
        self.allocation
            .get_or_init(|| Allocation::new(&self.timeline))
    }
}
