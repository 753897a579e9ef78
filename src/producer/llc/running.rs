//! Running the code that the user's llc makes.

use std::sync::{Arc, Mutex, PoisonError};

use dagdbg_check::{Execution, Inputs, Judgement};
use dagdbg_emulate::{Bench, Code, Outcome, Toolchain, find_function, unreadable};
use dagdbg_ir::{FunctionId, Module};
use dagdbg_llc::Job;
use dagdbg_trace::{FunctionTrace, Moment, State};

use super::blame;
use crate::producer::{Interest, emulation};

/// The module, compiled and linked when its code is first asked for.
#[derive(Default)]
pub(super) struct Linked(Mutex<Option<Result<Arc<Bench>, String>>>);

impl Linked {
    pub(super) fn judge(
        &self,
        job: &Arc<Job>,
        trace: &FunctionTrace,
        interest: &Interest,
    ) -> Judgement {
        match self.find(job, &trace.name, interest) {
            Ok((bench, function)) => {
                emulation::judge(&bench, function, interest, |wrong, miscompile| {
                    blame::blame(job, &bench, trace, wrong, miscompile, interest);
                })
            }
            Err(reason) => Judgement::NotRun(reason),
        }
    }

    pub(super) fn execute(
        &self,
        job: &Arc<Job>,
        trace: &FunctionTrace,
        moment: Moment,
        inputs: &Inputs,
        interest: &Interest,
    ) -> Result<Execution, String> {
        if !matches!(trace.stages[moment.stage].state, State::Assembly(_)) {
            return Err("of llc's machine code, only the assembly can be run".to_owned());
        }
        let (bench, function) = self.find(job, &trace.name, interest)?;
        bench.execute(function, trace, inputs, &interest.cancel)
    }

    /// Whether it is wrong on some input. Nothing is confirmed or blamed.
    pub(super) fn differs(&self, job: &Arc<Job>, function: &str, interest: &Interest) -> bool {
        let found = self.find(job, function, interest);
        let outcome = found.and_then(|(bench, id)| bench.search(id, &interest.cancel));
        matches!(outcome, Ok(Outcome::Differs(_)))
    }

    fn find(
        &self,
        job: &Arc<Job>,
        name: &str,
        interest: &Interest,
    ) -> Result<(Arc<Bench>, FunctionId), String> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let bench = known.clone().unwrap_or_else(|| link(job, interest));
        // What was given up says nothing about the module.
        if !interest.is_gone() {
            *known = Some(bench.clone());
        }
        let bench = bench?;
        let function = find_function(bench.module(), name).ok_or("dagdbg cannot find its IR")?;
        Ok((bench, function))
    }
}

fn link(job: &Arc<Job>, interest: &Interest) -> Result<Arc<Bench>, String> {
    if job.module().extension() == "mir" {
        return Err("machine IR need not do what any IR does".to_owned());
    }
    let module = Module::parse(job.module().text().into()).map_err(unreadable)?;
    let tools = Toolchain::new(job.clone(), &module, &interest.cancel)?;
    let code = Code::Compiled(job.compilation.options.clone());
    Bench::new(Arc::new(tools), Arc::new(module), code, &interest.cancel).map(Arc::new)
}
