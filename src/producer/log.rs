//! The producer that reads what llc or clang has printed.

use std::sync::Arc;

use dagdbg_llc::{IselTable, Log};
use dagdbg_trace::FunctionTrace;

use super::architecture::with_architecture;
use super::{FunctionIndex, Interest, LlvmRequest, OnRead, Overview, Program, RunLines, llvm};
use crate::files::cannot_read;
use crate::problem::Problem;

pub(super) struct LogFile {
    overview: Overview,
    log: Arc<Log>,
    table: Option<IselTable>,
}

impl LogFile {
    pub(super) fn load(
        name: &str,
        log: Arc<Log>,
        request: &LlvmRequest,
        on_read: OnRead<'_>,
    ) -> Result<Self, Problem> {
        if request.program.is_some() {
            let problem = Problem::new(format!(
                "{name} is a log, so there is nothing for llc to compile"
            ));
            return Err(problem.with_help("leave out --llc"));
        }
        let overview = Overview {
            file: name.to_owned(),
            target: "log".to_owned(),
            functions: log.functions().cloned().collect(),
            note: None,
        };
        Ok(Self {
            overview,
            log,
            table: request.given_table(on_read)?,
        })
    }
}

impl Program for LogFile {
    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn check(&self, _: FunctionIndex) -> Result<(), Problem> {
        Ok(())
    }

    fn fails(&self, function: FunctionIndex, _: &Interest) -> Result<bool, Problem> {
        let is_last = function.0 == self.log.last_function();
        Ok(is_last
            && self
                .trace(function, &Interest::default())?
                .failure
                .is_some())
    }

    fn trace(&self, function: FunctionIndex, _: &Interest) -> Result<FunctionTrace, Problem> {
        let file = &self.overview.file;
        let trace = self.log.trace(function.0, self.table.as_ref());
        let trace = trace.map_err(|error| cannot_read(file, &error))?;
        if trace.stages.is_empty() && trace.failure.is_none() && self.overview.functions.len() == 1
        {
            let problem = Problem::new(format!(
                "{file} looks like a log, but holds no DAG or machine code"
            ));
            return Err(
                problem.with_help("llc prints those with -debug-only=isel and -print-after-all")
            );
        }
        Ok(with_architecture(trace))
    }

    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem> {
        llvm::assembly(&self.trace(function, &Interest::default())?)
    }

    fn data(&self) -> Result<String, Problem> {
        Ok(String::new())
    }

    fn has_source(&self) -> bool {
        false
    }

    fn run_lines(&self) -> Option<&RunLines> {
        Some(RunLines::NONE)
    }
}
