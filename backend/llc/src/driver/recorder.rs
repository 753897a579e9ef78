//! One run of llc that records one function.

use std::time::Duration;

use dagdbg_trace::{FunctionTrace, Stage, StageName, State};

use super::files::Files;
use super::session::{Outcome, STALL_LIMIT, Session};
use super::{Cancel, Job, Options, Progress, output};
use crate::input::{Cut, Extent};
use crate::log::{Ending, Reader, Recording};
use crate::tracer::{self, Request, Translator};
use crate::{Error, IselTable};

/// The debug output that holds the DAGs, the rewrites, the selection attempts, the schedule and the
/// allocator's decisions.
const DEBUG_TYPES: &str = "-debug-only=isel,isel-dump,dagcombine,legalize-types,\
    legalizevectorops,legalizedag,selectiondag,pre-RA-sched,regalloc";

/// The scheduler prints some hundred lines for each instruction, and more in a long block. It is
/// asked to only for a function of at most so many lines, that is compiled by itself.
const MAX_LINES_FOR_SCHEDULER: usize = 1000;

/// A call's mask says which registers it overwrites only if all that it keeps are listed. This many
/// are enough but for targets whose tuples run into thousands.
const WHOLE_MASKS: &str = "-print-regmask-num-regs=256";

/// llc cannot limit that output to one function, and it is some thousand times the size of the IR.
/// Among more IR than this, only the DAGs are asked for.
const MAX_SIZE_FOR_REWRITES: usize = 512 << 10;

const LOG_TOO_LONG: &str = "No single steps: this function's code depends on the rest of the module, \
    whose log would be too long";
const TOO_MANY_STEPS: &str = "This function has so many rewrites that the later ones have no names";

/// Each is an attribute, and after `-enable-` an option, that relaxes every operation on floats.
const FAST_MATH: [&str; 5] = [
    "unsafe-fp-math",
    "no-signed-zeros-fp-math",
    "no-nans-fp-math",
    "no-infs-fp-math",
    "approx-func-fp-math",
];

#[derive(Clone, Copy)]
pub(super) struct Recorder<'a> {
    pub(super) job: &'a Job,
    pub(super) function: &'a str,
    pub(super) cancel: &'a Cancel,
    table: Option<&'a IselTable>,
    /// How long llc may be busy with other functions.
    time_for_others: Duration,
}

pub(super) struct Recorded<'a> {
    recorder: Recorder<'a>,
    pub(super) extent: Extent,
    recording: Recording,
    ending: Ending,
    /// The function's part of llc's output.
    output: Option<String>,
    /// Why the tracer could not watch llc.
    obstacle: Option<String>,
    /// Why some or all single steps are missing.
    note_on_steps: Option<&'static str>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(
        job: &'a Job,
        function: &'a str,
        table: Option<&'a IselTable>,
        cancel: &'a Cancel,
    ) -> Self {
        Self {
            job,
            function,
            cancel,
            table,
            time_for_others: Duration::ZERO,
        }
    }

    /// Allows for a plain compile of the module taking this long, and for a slower one that logs.
    pub(super) fn others_take(&mut self, duration: Duration) {
        self.time_for_others = Duration::from_secs(4 * duration.as_secs());
    }

    pub(super) fn time_limit(&self) -> Duration {
        let stall_limit = STALL_LIMIT + self.time_for_others;
        self.job.timeout.unwrap_or(stall_limit)
    }

    pub(super) fn record(
        &self,
        extent: &Extent,
        on_progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<Recorded<'a>, Error> {
        let module = self.job.module();
        let cut = module.cut(extent, self.function);
        let files = Files::new(self.job, &cut.text)?;
        let is_stand_in = !matches!(extent, Extent::Without(names) if names.is_empty());
        let outcome = self.run(&cut, &files, is_stand_in, on_progress);
        let Outcome {
            reader,
            ending,
            translator,
        } = outcome.map_err(|it| files.in_users_terms(it))?;
        let obstacle = translator
            .obstacle
            .or(tracer::UNSUPPORTED.map(str::to_owned));
        let is_cut_off =
            obstacle.is_some() && self.job.llc.has_assertions && is_too_large_for_rewrites(&cut);
        let recorded = Recorded {
            recorder: *self,
            extent: extent.clone(),
            recording: reader.into_recording(),
            ending,
            output: None,
            note_on_steps: (is_cut_off.then_some(LOG_TOO_LONG))
                .or(translator.is_overwhelmed.then_some(TOO_MANY_STEPS)),
            obstacle,
        };
        Ok(match output::part(&files.output(), module, self.function) {
            Some(part) => recorded.with_output(part),
            None => recorded,
        })
    }

    fn run(
        &self,
        cut: &Cut,
        files: &Files<'_>,
        is_stand_in: bool,
        on_progress: &mut impl FnMut(Progress<'_>),
    ) -> Result<Outcome, Error> {
        let llc = &self.job.llc;
        let options = Self::logging_options(self.job, self.function, cut);
        let focus = cut
            .has_others
            .then(|| self.job.module().label(self.function).0);
        let request = tracer::UNSUPPORTED.is_none().then(|| Request {
            focus: focus.map(str::to_owned),
            logs_stages: llc.has_assertions,
            binaries: llc.binaries.clone(),
        });
        let translator = Translator::new(llc.has_assertions && !is_too_large_for_rewrites(cut));
        let session = Session::new(self, is_stand_in, self.reader(focus), translator);
        session.run(files.launch(options)?, request, on_progress)
    }

    fn is_machine_ir(&self) -> bool {
        self.job.module().extension() == "mir"
    }

    fn logging_options(job: &Job, function: &str, cut: &Cut) -> Options {
        let mut options = job.compilation.options.clone();
        // The assembly's comments say where functions and blocks begin.
        options.remove("asm-verbose");
        let is_machine_ir = job.module().extension() == "mir";
        // `-print-changed` is far faster: it leaves out the IR passes and the many machine passes
        // that change nothing, and it writes each dump at once. But what a pass over all functions
        // does, such as the outliner, shows only in the dump before the next pass.
        if is_machine_ir || cut.has_others {
            options.suggest("-print-before-all");
            options.suggest("-print-after-all");
        } else if job.llc.major_version() >= 17 && !options.has("print-after-all") {
            options.suggest("-print-changed");
        } else {
            options.suggest("-print-after-all");
        }
        // Without the filter, each pass over the module prints all its globals.
        let (label, _) = job.module().label(function);
        if !label.is_empty() && label.chars().all(|it| it.is_ascii_graphic() && it != ',') {
            options.suggest(&format!("-filter-print-funcs={label}"));
        }
        options.suggest(WHOLE_MASKS);
        if is_machine_ir {
            return options;
        }
        options.suggest("-print-isel-input");
        options.suggest("-dag-dump-verbose");
        if job.llc.has_assertions && !options.has("debug") {
            let lines = job.module().source(function).map_or(0, |it| it.lines.len());
            let fullest = format!("{DEBUG_TYPES},machine-scheduler");
            options.push(match job.llc.major_version() {
                _ if !cut.has_others && lines <= MAX_LINES_FOR_SCHEDULER => &fullest,
                _ if !is_too_large_for_rewrites(cut) => DEBUG_TYPES,
                ..18 => "-debug-only=isel",
                _ => "-debug-only=isel-dump",
            });
        }
        options
    }

    fn reader(&self, focus: Option<&str>) -> Reader {
        let mut reader = Reader::new(self.function.into());
        if let Some(name) = focus {
            reader.focus_on(name.into());
        }
        if let Some(source) = self.job.module().source(self.function) {
            reader.recording.set_source(source);
        }
        reader
    }

    /// Fills in what the log does not say.
    pub(super) fn label(&self, trace: &mut FunctionTrace) {
        if self.is_machine_ir() {
            name_input_stage(trace);
        }
        let is_enabled = |key: &&str| self.job.compilation.options.has(&format!("enable-{key}"));
        trace.target.allows_fast_math = FAST_MATH.iter().any(is_enabled)
            || self
                .job
                .module()
                .has_any_attribute(self.function, &FAST_MATH);
        trace.target.name = self.job.target().into();
        trace.target.features = self.job.compilation.features().map(Into::into).collect();
    }

    /// Says why some or all DAGs are missing, if they are.
    fn note_on_dags(
        &self,
        trace: &FunctionTrace,
        has_fast_isel: bool,
        obstacle: Option<&str>,
    ) -> Option<String> {
        const OFFER: &str = "--selection-dag, or S in the debugger, uses SelectionDAG instead";
        let has_dags = !trace.dags.is_empty();
        Some(match obstacle.filter(|_| !self.job.llc.has_assertions) {
            _ if self.is_machine_ir() => return None,
            _ if has_dags && has_fast_isel => {
                format!("Only what FastISel gave up on has DAGs; {OFFER}")
            }
            _ if has_dags => return None,
            _ if trace.stage(&StageName::new("irtranslator")).is_some() => {
                format!("No DAGs: GlobalISel compiled this function; {OFFER}")
            }
            _ if has_fast_isel => format!("No DAGs: FastISel selected this function; {OFFER}"),
            Some(obstacle) => format!(
                "No DAGs: this llc has no assertions, and {obstacle}, or build LLVM with -DLLVM_ENABLE_ASSERTIONS=ON"
            ),
            None if trace.failure.is_some() => return None,
            None => "No DAGs: llc built none for this function".to_owned(),
        })
    }
}

impl Recorded<'_> {
    pub(super) fn has_failed(&self) -> bool {
        self.ending != Ending::Success
    }

    pub(super) fn output(&self) -> Option<&str> {
        self.output.as_deref().filter(|_| !self.has_failed())
    }

    /// Takes this as the function's output. That of the whole module has the true label numbers.
    pub(super) fn with_output(mut self, part: &str) -> Self {
        if output::is_assembly(part) {
            self.recording.set_assembly(part);
        }
        self.output = Some(part.to_owned());
        self
    }

    pub(super) fn trace(&self) -> FunctionTrace {
        let mut trace = self
            .recording
            .trace(self.ending.clone(), self.recorder.table);
        self.recorder.label(&mut trace);
        let note = self.recorder.note_on_dags(
            &trace,
            self.recording.has_fast_isel(),
            self.obstacle.as_deref(),
        );
        trace.notes.extend(note);
        trace.notes.extend(self.note_on_steps.map(str::to_owned));
        trace
    }
}

fn is_too_large_for_rewrites(cut: &Cut) -> bool {
    cut.has_others && cut.text.len() > MAX_SIZE_FOR_REWRITES
}

/// The first dump of a `.mir` file is that file, whichever pass it was printed for.
fn name_input_stage(trace: &mut FunctionTrace) {
    let is_machine_code = |stage: &&mut Stage| matches!(stage.state, State::Machine(_));
    let Some(first) = trace.stages.iter_mut().find(is_machine_code) else {
        return;
    };
    let old_name = std::mem::replace(&mut first.name, StageName::new("mir"));
    first.title = Some("Reading machine IR".into());
    if let Some(failure) = trace
        .failure
        .as_mut()
        .filter(|failure| failure.stage == old_name)
    {
        failure.stage = first.name.clone();
    }
}
