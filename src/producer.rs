//! The seam between whatever compiles and whatever shows.
//!
//! [`load`] turns a [`Request`] into a [`Program`], which compiles its functions on demand.
//! Nothing outside this module knows who makes the traces.

mod architecture;
mod builtin;
mod compiler;
mod emulation;
mod input;
mod llc;
mod llvm;
mod log;
pub(crate) mod reproducer;
mod rules;
mod saved;
mod source;
mod sources;
mod stand_in;
mod target;
mod translate;
mod width;

use std::any::Any;
use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use dagdbg_check::{Execution, Inputs, Judgement};
use dagdbg_llc::{Cancel, Scratch};
use dagdbg_trace::{FunctionTrace, Maker, Moment, Name};
use rayon::prelude::*;

pub(crate) use compiler::Compiler;
pub(crate) use dagdbg_codegen::skeleton;
pub(crate) use dagdbg_llc::Assembled;
pub(crate) use emulation::NEEDS_NOISE;
pub(crate) use input::Input;
pub(crate) use llc::{RunChoice, RunLines};
pub(crate) use llvm::LlvmRequest;
pub(crate) use reproducer::Reproducer;
pub(crate) use rules::{NO_RULES, Rules};
pub(crate) use source::Source;
pub(crate) use target::{TargetChoice, TargetFile, builtin_target, builtin_targets};
pub(crate) use translate::Build;

use crate::problem::Problem;
use input::Content;

/// What to compile, and how.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) input: Input,
    /// `None` leaves the choice to the IR's triple.
    pub(crate) target: Option<TargetChoice>,
    /// As llc's `-mattr` takes them.
    pub(crate) features: String,
    pub(crate) optimize: bool,
    /// The combines and patterns to do without.
    pub(crate) disabled_rules: Vec<Name>,
    pub(crate) llvm: LlvmRequest,
    /// Whether C or Rust is also compiled with line tables, for someone who will look at it.
    pub(crate) wants_lines: bool,
}

/// Is told of each file just before it is read, so that no later change to it can be missed.
pub(crate) type OnRead<'a> = &'a mut dyn FnMut(&Path);

pub(crate) type OnProgress<'a> = &'a mut dyn FnMut(Partial);

/// What a slow producer has recorded so far.
pub(crate) struct Partial {
    /// Where it has got to, in a few words.
    pub(crate) place: String,
    pub(crate) trace: FunctionTrace,
    /// Whether the trace has all its stages, and only waits to be confirmed.
    pub(crate) is_complete: bool,
}

/// A position in [`Overview::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FunctionIndex(pub(crate) usize);

/// What is known about a program before anything is compiled.
pub(crate) struct Overview {
    pub(crate) file: String,
    pub(crate) target: String,
    pub(crate) functions: Vec<Name>,
    /// Something that the user may not expect, in a line.
    pub(crate) note: Option<String>,
}

/// One reading of the user's files. Any method may be slow, and may be called from any thread.
///
/// `Err` is always bad input. A backend that fails still gives a trace.
pub(crate) trait Program: Any + Send + Sync {
    fn overview(&self) -> &Overview;

    /// Looks for bad input in a function, without compiling it.
    fn check(&self, function: FunctionIndex) -> Result<(), Problem>;

    /// Whether the backend is known to fail on a function. A slow producer need not find out.
    /// Once `interest` is gone, any answer will do.
    fn fails(&self, function: FunctionIndex, interest: &Interest) -> Result<bool, Problem>;

    /// Compiles a function and records it. Once `interest` is gone, any trace will do.
    fn trace(&self, function: FunctionIndex, interest: &Interest)
    -> Result<FunctionTrace, Problem>;

    /// Runs a function's code against its IR. `trace` is its own, and did not fail. Once
    /// `interest` is gone, any judgement will do.
    fn judge(
        &self,
        _function: FunctionIndex,
        _trace: &FunctionTrace,
        _consent: Consent,
        _interest: &Interest,
    ) -> Judgement {
        Judgement::NotRun(LACKS_MODULE.to_owned())
    }

    /// Runs the machine code or the assembly that `trace` has at `moment`, or says why it cannot.
    fn execute(
        &self,
        _function: FunctionIndex,
        _trace: &FunctionTrace,
        _moment: Moment,
        _inputs: &Inputs,
        _interest: &Interest,
    ) -> Result<Execution, String> {
        Err(LACKS_MODULE.to_owned())
    }

    /// Refuses code that can be looked at, but would not do what its IR means.
    fn require_runnable(&self) -> Result<(), Problem> {
        Ok(())
    }

    /// Runs a function's final code, with all that it calls.
    fn run(&self, _call: Call<'_>) -> Result<Ending, Problem> {
        let problem = Problem::new("only the built-in backend's code can be run as a program");
        Err(problem.with_help("`dagdbg check` runs an llc's code against its IR"))
    }

    /// A function's assembly, or `None` if the backend fails on it.
    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem>;

    /// The assembly that goes before the functions.
    fn preamble(&self) -> String {
        String::new()
    }

    /// The assembly that goes after them.
    fn data(&self) -> Result<String, Problem>;

    /// Like [`trace`](Self::trace), with the explanations that take extra work to get.
    fn explained_trace(
        &self,
        function: FunctionIndex,
        interest: &Interest,
    ) -> Result<FunctionTrace, Problem> {
        self.trace(function, interest)
    }

    /// Like [`explained_trace`](Self::explained_trace), for someone who watches.
    fn trace_with_progress(
        &self,
        function: FunctionIndex,
        interest: &Interest,
        _on_progress: OnProgress<'_>,
    ) -> Result<FunctionTrace, Problem> {
        self.explained_trace(function, interest)
    }

    /// Compiles all of the program at once, if the assembly of its parts would not add up.
    fn assemble(&self, _interest: &Interest) -> Result<Option<Assembled>, Problem> {
        Ok(None)
    }

    /// Whether the input is the IR itself, rather than what it was made from, or a record of a run.
    fn has_source(&self) -> bool {
        true
    }

    /// Whether it gives the same traces after the user's files, or their compiler, have changed.
    fn is_self_contained(&self) -> bool {
        false
    }

    /// The functions that are sure to compile as those at the same positions of `earlier` do.
    fn unchanged_since(&self, _earlier: &dyn Program) -> BTreeSet<FunctionIndex> {
        BTreeSet::new()
    }

    /// Takes over what `earlier` has found out about them, so that a save costs only its change.
    fn learn_from(&self, _earlier: &dyn Program) {}

    /// The likely mistakes in the user's description of the target, each with its place.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// The rules that it can run without.
    fn rules(&self) -> Rules<'_> {
        Rules::None
    }

    /// What there is to choose from, if it is not the built-in targets.
    fn run_lines(&self) -> Option<&RunLines> {
        None
    }

    /// What compiles it, unless it is only the record of a run.
    fn compiler(&self) -> Option<&dyn Compiler> {
        None
    }

    /// Writes the input for a [`debugger`](Self::debugger), and gives the command that starts it.
    fn debugger_command(
        &self,
        _function: FunctionIndex,
        _stop: &Maker,
    ) -> Result<Reproducer, Problem> {
        Err(Problem::new(NO_DEBUGGER))
    }

    /// A debugger that runs the compiler up to a call that the function's trace tells of.
    fn debugger(&self, _function: FunctionIndex, _stop: &Maker) -> Result<Debugger, Problem> {
        Err(Problem::new(NO_DEBUGGER))
    }
}

pub(crate) const NO_DEBUGGER: &str = "only a run with --llc has a compiler to stop in";

/// Stands between the machine and the version in the [`Overview::target`] of an llc.
const BY_LLC: &str = " · llc ";

const LACKS_MODULE: &str = "a log or a saved run does not hold the module that its code needs";

/// A run of a program that the user has asked for.
pub(crate) struct Call<'c> {
    pub(crate) function: FunctionIndex,
    /// As the user wrote them.
    pub(crate) arguments: Option<&'c str>,
    /// How many instructions may run.
    pub(crate) limit: u64,
    pub(crate) output: &'c mut dyn io::Write,
}

/// How a [`Call`] ended.
pub(crate) enum Ending {
    /// With this value, which is empty for `void`.
    Returned(String),
    Crashed(Problem),
    NotCompiled(Problem),
    /// Its output could not be written.
    Silenced(io::Error),
}

/// Whether the user has asked for code to be run. Opening a file starts no emulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Consent {
    /// Only dagdbg's own simulator may run it.
    Simulate,
    /// Other programs may too. Every function is asked about, so code that the simulator has run
    /// need only be sampled.
    Sample,
    /// They are to run this function.
    Emulate,
}

/// What the runs of a request can do. The debugger asks this, and never who makes them.
#[derive(Clone, Copy)]
pub(crate) struct Abilities {
    /// A run takes long enough that someone may want to stop it.
    pub(crate) is_slow: bool,
    pub(crate) takes_builtin_targets: bool,
    /// There are instruction selectors besides SelectionDAG, which can be switched off.
    pub(crate) has_selectors: bool,
    pub(crate) has_debugger: bool,
}

impl Request {
    pub(crate) fn abilities(&self) -> Abilities {
        let drives_llc = self.llvm.program.is_some();
        Abilities {
            is_slow: drives_llc,
            takes_builtin_targets: !drives_llc,
            has_selectors: drives_llc,
            has_debugger: drives_llc,
        }
    }
}

/// A debugger that waits for a terminal.
pub(crate) struct Debugger {
    pub(crate) command: Command,
    /// What to say if there is no such program.
    pub(crate) if_missing: &'static str,
    /// Holds the compiler's input.
    _folder: Scratch,
}

/// Tells slow work whether anyone still waits for it.
#[derive(Clone, Default)]
pub(crate) struct Interest {
    cancel: Cancel,
}

pub(crate) fn load(request: &Request, on_read: OnRead<'_>) -> Result<Arc<dyn Program>, Problem> {
    load_while(request, &Interest::default(), on_read)
}

/// Like [`load`], but once `interest` is gone, any problem will do.
pub(crate) fn load_while(
    request: &Request,
    interest: &Interest,
    on_read: OnRead<'_>,
) -> Result<Arc<dyn Program>, Problem> {
    let llvm = &request.llvm;
    let program: Arc<dyn Program> = match (request.input.read(on_read)?, &llvm.program) {
        (Content::Saved(run), _) => Arc::new(saved::Saved::new(run, request)),
        (Content::Log(log), _) => {
            let name = request.input.name();
            Arc::new(log::LogFile::load(&name, log, llvm, on_read)?)
        }
        (Content::Code(code), Some(llc)) => {
            Arc::new(llc::Driven::load(code, llc, request, interest, on_read)?)
        }
        (Content::Code(_), None) if llvm.isel_table.is_some() => {
            return Err(Problem::new("--isel-table is for a log, or for --llc"));
        }
        (Content::Code(code), None) => {
            Arc::new(builtin::Builtin::load(code, request, interest, on_read)?)
        }
    };
    rules::check(&request.disabled_rules, program.rules())?;
    Ok(program)
}

/// Several notes as one.
pub(crate) fn join_notes(notes: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let notes = notes.into_iter().flatten();
    notes.reduce(|first, second| format!("{first}; {second}"))
}

/// The first bad input in any function. Once `interest` is gone, it looks no further.
pub(crate) fn check_all(program: &dyn Program, interest: &Interest) -> Result<(), Problem> {
    let functions = program.overview().indices().collect::<Vec<_>>();
    let wanted = functions.into_par_iter().filter(|_| !interest.is_gone());
    let problems = wanted.map(|index| program.check(index));
    problems.find_first(Result::is_err).unwrap_or(Ok(()))
}

impl Overview {
    pub(crate) fn indices(&self) -> impl Iterator<Item = FunctionIndex> + use<> {
        (0..self.functions.len()).map(FunctionIndex)
    }

    pub(crate) fn name(&self, function: FunctionIndex) -> &Name {
        &self.functions[function.0]
    }

    /// The version of the llc that makes the traces, or that made them before they were saved.
    pub(crate) fn llc_version(&self) -> Option<&str> {
        Some(self.target.split_once(BY_LLC)?.1)
    }

    /// The function of this name, with or without its `@`.
    pub(crate) fn find(&self, name: &str) -> Result<FunctionIndex, Problem> {
        let position = |name: &str| self.functions.iter().position(|other| other == name);
        position(name)
            .or_else(|| position(name.strip_prefix('@')?))
            .map(FunctionIndex)
            .ok_or_else(|| Problem::unknown("function", name, &self.functions))
    }

    /// Why a function did not compile, if it did not.
    pub(crate) fn failure(&self, trace: &FunctionTrace) -> Option<Problem> {
        let failure = trace.failure.as_ref()?;
        Some(Problem::of_failure(&self.file, trace, failure))
    }

    /// Fails if there is nothing to show.
    pub(crate) fn require_functions(&self) -> Result<(), Problem> {
        if self.functions.is_empty() {
            return Err(Problem::new(format!("{} defines no function", self.file)));
        }
        Ok(())
    }
}

impl Interest {
    pub(crate) fn withdraw(&self) {
        self.cancel.cancel();
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.cancel.is_cancelled()
    }

    pub(crate) fn cancel(&self) -> &Cancel {
        &self.cancel
    }
}
