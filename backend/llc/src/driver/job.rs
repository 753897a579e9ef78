//! One module, one llc and one set of options.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use dagdbg_trace::{FunctionTrace, Name};
use rustc_hash::FxHashMap;

use super::files::Files;
use super::recorder::{Recorded, Recorder};
use super::reference::{Expected, Findings, Reference};
use super::{Assembled, Cancel, Compilation, Llc, Options, Progress, binary, output, whole};
use crate::input::Extent;
use crate::{Error, IselTable, Module};

/// Compiles a module's functions.
#[derive(Debug)]
pub struct Job {
    /// The compiler.
    pub llc: Arc<Llc>,
    /// Its input and its options.
    pub compilation: Compilation,
    /// What the module's file is called, which llc writes into the assembly.
    pub file_name: String,
    /// How long a run may take. Without one, it may take as long as it keeps finishing stages.
    pub timeout: Option<Duration>,
    /// Whether a crash's backtrace gets its names, which takes llc longer than a small compile.
    pub(super) symbolizes: bool,
    reference: Reference,
    /// How much of the module each function turned out to need.
    extents: Mutex<FxHashMap<Name, Extent>>,
}

/// A run of llc that makes the same calls as a function's recording did, and logs nothing.
pub struct Rerun {
    /// The module that was recorded.
    pub text: String,
    /// Whether a script starts the real llc.
    pub is_wrapped: bool,
    /// Whether some options come from a RUN line, and so are not the user's own.
    pub is_confined: bool,
    /// The first is a program that a debugger can load.
    words: Vec<String>,
}

impl Job {
    /// A job without a timeout.
    pub fn new(llc: Arc<Llc>, compilation: Compilation) -> Self {
        Self {
            llc,
            compilation,
            file_name: "input".to_owned(),
            timeout: None,
            symbolizes: true,
            reference: Reference::default(),
            extents: Mutex::default(),
        }
    }

    /// The same job, for someone who will not read the backtrace of a crash.
    pub fn without_backtraces(self) -> Self {
        Self {
            symbolizes: false,
            ..self
        }
    }

    /// llc's input.
    pub fn module(&self) -> &Module {
        &self.compilation.module
    }

    /// The triple or architecture that llc will compile for.
    pub fn target(&self) -> String {
        self.compilation.target(&self.llc)
    }

    /// Records all that this llc can tell about one function, with a call of `on_progress` now and
    /// then. A crash or a loop is a trace with a failure. `table` explains failed matches.
    ///
    /// Recording is much faster without the other functions, so that is tried first. The result
    /// counts only if the whole module gives the same code; otherwise more of the module is kept.
    pub fn record(
        &self,
        function: &str,
        table: Option<&IselTable>,
        cancel: &Cancel,
        mut on_progress: impl FnMut(Progress<'_>),
    ) -> Result<FunctionTrace, Error> {
        let mut recorder = Recorder::new(self, function, table, cancel);
        if self.module().functions().len() == 1 {
            let whole = Extent::Without(Vec::new());
            return Ok(recorder.record(&whole, &mut on_progress)?.trace());
        }

        let alone = recorder.record(&Extent::Alone, &mut on_progress);
        if let (Ok(alone), false) = (&alone, self.reference.is_ready_for(function)) {
            on_progress(Progress::stand_in(alone));
        }
        let findings = self.reference.findings(self, function, cancel)?;
        let expected = findings.expected(self, function);
        recorder.others_take(findings.duration);
        let recorded = match alone {
            Ok(alone) if expected.is_met_by(&alone) => alone,
            _ => self.record_more(&recorder, &findings, &mut on_progress)?,
        };
        self.extents()
            .insert(function.into(), recorded.extent.clone());
        let mut trace = match expected {
            Expected::Output(Some(part)) => recorded.with_output(part).trace(),
            _ => recorded.trace(),
        };
        trace
            .notes
            .extend(note_on_failing(&findings, function, &expected));
        Ok(trace)
    }

    fn record_more<'a>(
        &self,
        recorder: &Recorder<'a>,
        findings: &Findings,
        on_progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<Recorded<'a>, Error> {
        let function = recorder.function;
        let expected = findings.expected(self, function);
        let (with_callees, whole) = self.larger_extents(function, findings);
        if matches!(expected, Expected::Unknown) {
            return recorder.record(&with_callees, on_progress);
        }
        let length = |extent| self.module().cut(extent, function).text.len();
        let is_between = ![length(&Extent::Alone), length(&whole)].contains(&length(&with_callees));
        match is_between.then(|| recorder.record(&with_callees, on_progress)) {
            Some(Ok(recorded)) if expected.is_met_by(&recorded) => Ok(recorded),
            _ => recorder.record(&whole, on_progress),
        }
    }

    /// The module with only the function's callees, and with all that llc does not fail on.
    fn larger_extents(&self, function: &str, findings: &Findings) -> (Extent, Extent) {
        let callees = self.module().callees(function);
        let others = self.module().functions().into_iter();
        let uncalled = others.filter(|name| !callees.contains(name));
        let failing = findings.failing.clone();
        let left_out = uncalled.chain(failing.clone()).collect();
        (Extent::Without(left_out), Extent::Without(failing))
    }

    /// Compiles the whole module without recording it. That is fast, and finds the function that
    /// llc fails on.
    pub fn assemble(&self, cancel: &Cancel) -> Result<Assembled, Error> {
        let options = &self.compilation.options;
        match options.has("asm-verbose") {
            true => self.compile(self.module().text(), options.clone(), cancel),
            false => self.reference.whole(self, cancel),
        }
    }

    pub(super) fn compile(
        &self,
        text: &str,
        mut options: Options,
        cancel: &Cancel,
    ) -> Result<Assembled, Error> {
        let files = Files::new(self, text)?;
        if text.len() > whole::LARGE
            && self.timeout.is_none()
            && let Some(assembled) = whole::run_quietly(&files, options.clone(), cancel)?
        {
            return Ok(assembled);
        }
        options.suggest(whole::NAMES_FUNCTIONS);
        let failure = whole::run(files.launch(options)?, self.timeout, cancel);
        let failure = failure.map_err(|error| files.in_users_terms(error))?;
        Ok(failure.unwrap_or_else(|| Assembled::Text(files.output())))
    }

    fn extents(&self) -> MutexGuard<'_, FxHashMap<Name, Extent>> {
        self.extents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How much of the module `function` needs. Until a recording has confirmed less, that is all.
    pub(super) fn extent(&self, function: &str) -> Extent {
        let confirmed = self.extents().get(function).cloned();
        confirmed.unwrap_or(Extent::Without(Vec::new()))
    }

    /// The smallest module tried that gives `function` the code that the whole one gives it. Each
    /// line has the number that it has in the whole.
    pub fn module_for(&self, function: &str) -> String {
        self.module().cut(&self.extent(function), function).text
    }

    /// The run in which the routes of a function's makers hold. With several functions, that is
    /// known only once [`record`](Self::record) has returned.
    pub fn rerun(&self, function: &str) -> Option<Rerun> {
        let extent = match self.module().functions().len() {
            1 => Extent::Without(Vec::new()),
            _ => self.extents().get(function)?.clone(),
        };
        let mut words = Vec::new();
        let is_wrapped = binary::is_script(&self.llc.file);
        if is_wrapped {
            words.extend(["/bin/sh", "-c", r#"exec "$0" "$@""#].map(str::to_owned));
        }
        words.push(self.llc.file.to_string_lossy().into_owned());
        words.extend(self.compilation.options.clone().into_words());
        let text = self.module().cut(&extent, function).without_gaps();
        Some(Rerun {
            text,
            is_wrapped,
            is_confined: self.compilation.is_confined,
            words,
        })
    }
}

impl Rerun {
    /// The command's words, with `input` as the file that holds the text.
    pub fn command(&self, input: &Path) -> Vec<String> {
        let files = [&input.to_string_lossy(), "-o", "/dev/null"].map(str::to_owned);
        [&self.words[..], &files].concat()
    }
}

impl Expected<'_> {
    fn is_met_by(&self, recorded: &Recorded<'_>) -> bool {
        match (self, recorded.output()) {
            (Self::Fails, _) => recorded.has_failed(),
            (Self::Output(Some(part)), Some(own)) => output::have_same_code(part, own),
            (Self::Output(_) | Self::Unknown, _) => false,
        }
    }
}

fn note_on_failing(findings: &Findings, function: &str, expected: &Expected<'_>) -> Option<String> {
    let earlier: Vec<&Name> = (findings.failing.iter())
        .take_while(|name| *name != function)
        .collect();
    let first = earlier.first()?;
    Some(match (expected, earlier.len() - 1) {
        (Expected::Unknown, _) => format!(
            "llc fails on `{first}` and many others, so this function was compiled with only \
             those that it calls"
        ),
        (_, 0) => format!("llc fails on `{first}`, so the module was compiled without its body"),
        (_, more) => format!(
            "llc fails on `{first}` and {more} more, so the module was compiled without their bodies"
        ),
    })
}
