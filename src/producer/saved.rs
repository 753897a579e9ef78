//! The producer that opens a saved run.

use std::io::Read;
use std::sync::Arc;

use dagdbg_trace::{FunctionTrace, ModuleAssembly, SavedRun, SavedRunError};

use super::architecture::with_architecture;
use super::{Assembled, FunctionIndex, Interest, Overview, Program, Request, RunLines, llvm};
use crate::files;
use crate::problem::Problem;

pub(super) struct Saved {
    overview: Overview,
    /// Of the saved run. The overview has that of the file that was compiled.
    name: String,
    run: Arc<SavedRun>,
}

pub(super) fn read(name: &str, reader: impl Read) -> Result<Arc<SavedRun>, Problem> {
    let run = SavedRun::open(files::read_bytes(name, reader)?);
    run.map(Arc::new).map_err(|error| problem(name, &error))
}

fn problem(name: &str, error: &SavedRunError) -> Problem {
    Problem::new(format!("the saved run {name} {error}")).with_help(match error {
        SavedRunError::Newer(_) => "open it with a newer dagdbg",
        _ => "copy it again, or record it again",
    })
}

impl Saved {
    pub(super) fn new(run: Arc<SavedRun>, request: &Request) -> Self {
        let contents = run.contents();
        let has_options = request.target.is_some()
            || !request.features.is_empty()
            || !request.optimize
            || request.llvm.program.is_some();
        let warning = has_options.then(|| "options do not change a saved run".to_owned());
        let functions = contents.functions.iter();
        let overview = Overview {
            file: contents.file.clone(),
            target: contents.target.clone(),
            functions: functions.map(|function| function.name.clone()).collect(),
            note: warning.or_else(|| contents.note.clone()),
        };
        Self {
            overview,
            name: request.input.name().into_owned(),
            run,
        }
    }
}

impl Program for Saved {
    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn check(&self, function: FunctionIndex) -> Result<(), Problem> {
        self.trace(function, &Interest::default()).map(drop)
    }

    fn fails(&self, function: FunctionIndex, _: &Interest) -> Result<bool, Problem> {
        Ok(self.run.contents().functions[function.0].fails)
    }

    fn trace(&self, function: FunctionIndex, _: &Interest) -> Result<FunctionTrace, Problem> {
        let trace = self.run.trace(function.0).map(with_architecture);
        trace.map_err(|error| problem(&self.name, &error))
    }

    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem> {
        llvm::assembly(&self.trace(function, &Interest::default())?)
    }

    fn data(&self) -> Result<String, Problem> {
        match &self.run.contents().assembly {
            ModuleAssembly::Data(text) => Ok(text.clone()),
            ModuleAssembly::Refused(reason) => Err(Problem::new(reason)),
            ModuleAssembly::Whole(_) | ModuleAssembly::Failed { .. } => Ok(String::new()),
        }
    }

    fn assemble(&self, _: &Interest) -> Result<Option<Assembled>, Problem> {
        Ok(match self.run.contents().assembly.clone() {
            ModuleAssembly::Whole(text) => Some(Assembled::Text(text)),
            ModuleAssembly::Failed { function, message } => Some(Assembled::Failed {
                function: function.map(Into::into),
                message,
            }),
            ModuleAssembly::Data(_) | ModuleAssembly::Refused(_) => None,
        })
    }

    fn has_source(&self) -> bool {
        false
    }

    fn run_lines(&self) -> Option<&RunLines> {
        Some(RunLines::NONE)
    }

    fn is_self_contained(&self) -> bool {
        true
    }
}
