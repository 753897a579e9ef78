//! The producer that runs the user's llc.

mod blame;
mod debugger;
mod run_lines;
mod running;
mod varying;
mod what_if;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use dagdbg_check::{Execution, Inputs, Judgement};
use dagdbg_llc::{Assembled, Compilation, IselTable, Job, Llc};
use dagdbg_trace::{FunctionTrace, Maker, Moment};

pub(crate) use run_lines::{RunChoice, RunLines};

use what_if::{Variant, Variants};

use super::architecture::with_architecture;
use super::input::Code;
use super::sources::Locator;
use super::translate::{Ir, Machine, Original, Translator};
use super::{
    BY_LLC, Compiler, Consent, Debugger, FunctionIndex, Interest, LlvmRequest, OnProgress, OnRead,
    Overview, Partial, Program, Reproducer, Request, Rules, join_notes, llvm,
};
use crate::problem::Problem;
use crate::text::TextFile;

pub(super) struct Driven {
    overview: Overview,
    /// What llc reads.
    file: TextFile,
    is_source: bool,
    locator: Locator,
    variants: Variants,
    run_lines: RunLines,
    /// The compile that the IR was taken from.
    original: Option<Original>,
    /// The table, or why the one in llc's build cannot be used. It can be 60 MB, so it is read
    /// off the interface's thread, when the first trace needs it.
    table: OnceLock<Result<Option<IselTable>, String>>,
}

impl Driven {
    pub(super) fn load(
        code: Code,
        program: &Path,
        request: &Request,
        interest: &Interest,
        on_read: OnRead<'_>,
    ) -> Result<Self, Problem> {
        let llc = Llc::probe(program, &interest.cancel).map_err(|error| {
            let may_pass = llvm::may_be_linking(&error);
            llvm::problem(error, None).passing_if(may_pass)
        })?;
        llc.files().for_each(&mut *on_read);
        let translator = Translator {
            llc: Some(&llc),
            optimize: request.optimize,
            wants_lines: request.wants_lines,
            interest,
        };
        let (disabled, request) = (request.disabled_rules.clone(), &request.llvm);
        let ir = translator.ir(code, |_| Ok(machine(&llc, &request.options)), on_read)?;

        // A string in a C program, or in bitcode, is no RUN line.
        let choice = match (ir.is_source, request.run_line) {
            (false, RunChoice::First) => RunChoice::None,
            (_, choice) => choice,
        };
        let run_lines = RunLines::choose(&ir.file, &llc, choice, interest)?;
        let compilation = match ir.options.is_empty() {
            true => run_lines.compilation(&ir.file, &llc, request, interest, on_read)?,
            false => carried_over(&ir, &llc, request),
        };
        let file = input_file(&ir.file, &compilation);
        let overview = Overview {
            file: file.name.clone(),
            target: format!("{}{BY_LLC}{}", compilation.target(&llc), llc.version()),
            functions: compilation.module.functions(),
            note: join_notes([
                ir.note,
                run_lines.note(&compilation),
                host_note(&ir.file, choice, &run_lines, &compilation),
            ]),
        };
        let is_source = ir.is_source && compilation.keeps_lines;
        let mut job = Job::new(Arc::new(llc), compilation);
        (job.file_name, job.timeout) = (ir.file.name, request.timeout);
        let table = request.given_table(on_read)?;
        Ok(Self {
            overview,
            locator: Locator::new(file.text.clone(), ir.twin),
            file,
            is_source,
            variants: Variants::new(job, disabled),
            run_lines,
            original: ir.original,
            table: table.map(|it| Ok(Some(it)).into()).unwrap_or_default(),
        })
    }

    fn variant(
        &self,
        function: FunctionIndex,
        interest: &Interest,
    ) -> Result<Arc<Variant>, Problem> {
        let variant = self
            .variants
            .of(self.overview.name(function), &interest.cancel);
        variant.map_err(|error| llvm::problem(error, Some(&self.file)))
    }

    fn record(
        &self,
        function: FunctionIndex,
        interest: &Interest,
        on_progress: impl FnMut(dagdbg_llc::Progress<'_>),
    ) -> Result<FunctionTrace, Problem> {
        let variant = self.variant(function, interest)?;
        let job = &variant.job;
        let opened = self.table.get_or_init(|| {
            let found = job.llc.isel_table(&job.target());
            let opened = found.map(|path| IselTable::open(&path)).transpose();
            opened.map_err(|error| error.to_string())
        });
        let table = opened.as_ref().ok().and_then(Option::as_ref);
        let name = self.overview.name(function);
        let trace = job.record(name, table, &interest.cancel, on_progress);
        let mut trace = trace.map_err(|error| llvm::problem(error, Some(&self.file)))?;
        trace.notes.extend(variant.note.clone());
        trace.notes.extend(opened.as_ref().err().cloned());
        Ok(self.locator.locate(with_architecture(trace)))
    }
}

impl Program for Driven {
    fn overview(&self) -> &Overview {
        &self.overview
    }

    /// Only llc knows what it can read, and it says so when it runs.
    fn check(&self, _: FunctionIndex) -> Result<(), Problem> {
        Ok(())
    }

    fn fails(&self, _: FunctionIndex, _: &Interest) -> Result<bool, Problem> {
        Ok(false)
    }

    fn trace(
        &self,
        function: FunctionIndex,
        interest: &Interest,
    ) -> Result<FunctionTrace, Problem> {
        self.record(function, interest, |_| {})
    }

    fn trace_with_progress(
        &self,
        function: FunctionIndex,
        interest: &Interest,
        on_progress: OnProgress<'_>,
    ) -> Result<FunctionTrace, Problem> {
        self.record(function, interest, |progress| {
            on_progress(Partial {
                place: progress.place(),
                is_complete: progress.is_complete(),
                trace: self.locator.locate(with_architecture(progress.trace())),
            });
        })
    }

    fn judge(
        &self,
        _: FunctionIndex,
        trace: &FunctionTrace,
        consent: Consent,
        interest: &Interest,
    ) -> Judgement {
        match consent {
            Consent::Simulate => {
                Judgement::NotRun("llc's code is run only when that is asked for".to_owned())
            }
            Consent::Sample | Consent::Emulate => {
                match self.variants.of(&trace.name, &interest.cancel) {
                    Ok(it) => it.linked.judge(&it.job, trace, interest),
                    Err(error) => Judgement::NotRun(error.to_string()),
                }
            }
        }
    }

    fn execute(
        &self,
        _: FunctionIndex,
        trace: &FunctionTrace,
        moment: Moment,
        inputs: &Inputs,
        interest: &Interest,
    ) -> Result<Execution, String> {
        let variant = self.variants.of(&trace.name, &interest.cancel);
        let variant = variant.map_err(|error| error.to_string())?;
        variant
            .linked
            .execute(&variant.job, trace, moment, inputs, interest)
    }

    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem> {
        llvm::assembly(&self.trace(function, &Interest::default())?)
    }

    fn data(&self) -> Result<String, Problem> {
        Ok(String::new())
    }

    fn assemble(&self, interest: &Interest) -> Result<Option<Assembled>, Problem> {
        let variant = match Vec::from_iter(self.overview.indices())[..] {
            [function] => self.variant(function, interest)?,
            _ if self.variants.disabled.is_empty() => self.variants.plain.clone(),
            _ => {
                let problem =
                    Problem::new("llc can do without a rule in only one function at a time");
                return Err(problem.with_help("choose one with -f"));
            }
        };
        let assembled = variant.job.assemble(&interest.cancel);
        assembled
            .map(Some)
            .map_err(|error| llvm::problem(error, Some(&self.file)))
    }

    fn has_source(&self) -> bool {
        self.is_source
    }

    fn rules(&self) -> Rules<'_> {
        Rules::OfRun
    }

    fn run_lines(&self) -> Option<&RunLines> {
        Some(&self.run_lines)
    }

    fn compiler(&self) -> Option<&dyn Compiler> {
        Some(self)
    }

    fn debugger_command(
        &self,
        function: FunctionIndex,
        stop: &Maker,
    ) -> Result<Reproducer, Problem> {
        let variant = self.variant(function, &Interest::default())?;
        debugger::write(&variant.job, self.overview.name(function), stop)
    }

    fn debugger(&self, function: FunctionIndex, stop: &Maker) -> Result<Debugger, Problem> {
        let variant = self.variant(function, &Interest::default())?;
        debugger::prepare(&variant.job, self.overview.name(function), stop)
    }
}

/// The compile with the options of the command that made the IR. The user's add to them.
fn carried_over(ir: &Ir, llc: &Llc, request: &LlvmRequest) -> Compilation {
    let (text, typed) = (ir.file.text.to_string(), request.typed_options());
    match ir.original.as_ref().is_none_or(Original::is_trusted) {
        true => Compilation::new(text, &[&ir.options[..], &typed].concat()),
        false => Compilation::vetted(text, &ir.options, &typed, llc),
    }
}

/// A text whose lines are not those of the user's file must not go by that name alone.
fn input_file(test: &TextFile, compilation: &Compilation) -> TextFile {
    let Some(made_by) = &compilation.made_by else {
        return test.clone();
    };
    TextFile {
        name: match compilation.keeps_lines {
            true => test.name.clone(),
            false => format!("{} ({made_by})", test.name),
        },
        text: compilation.module.text().into(),
    }
}

/// Someone who opens a test expects its target, so they are told when it has none for llc.
fn host_note(
    test: &TextFile,
    choice: RunChoice,
    run_lines: &RunLines,
    compilation: &Compilation,
) -> Option<String> {
    let lacks_line = choice == RunChoice::First && run_lines.all.is_empty();
    (lacks_line && !compilation.names_target() && test.text.contains("RUN:"))
        .then(|| "no RUN line calls llc, so this is llc's default target".to_owned())
}

/// What llc would compile for, given IR without a triple.
fn machine(llc: &Llc, options: &[String]) -> Machine {
    let target = Compilation::new(String::new(), options).target(llc);
    // Only these two of `-march`'s names start no triple.
    let triple = match target.as_str() {
        "x86" => "i386".to_owned(),
        "x86-64" => "x86_64".to_owned(),
        _ => target,
    };
    Machine {
        triple,
        options: &[],
        is_chosen: true,
    }
}
