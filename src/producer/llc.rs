//! The producer that runs the user's llc.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use dagdbg_llc::{Assembled, IselTable, Job, Llc, Module, RunLine};
use dagdbg_trace::FunctionTrace;

use super::input::Code;
use super::translate::{Machine, Translator};
use super::{
    FunctionIndex, Interest, LlvmRequest, OnProgress, OnRead, Overview, Program, Reproducer,
    Request, RunLines, llvm,
};
use crate::console::printable;
use crate::files::{self, TextFile};
use crate::problem::Problem;

/// A mangled name can be longer than a file's may be.
const MAX_NAME_LENGTH: usize = 60;

pub(super) struct Driven {
    overview: Overview,
    file: TextFile,
    is_source: bool,
    llc: Llc,
    module: Module,
    options: Vec<String>,
    timeout: Option<Duration>,
    run_lines: Vec<RunLine>,
    run_line: Option<usize>,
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
            interest,
        };
        let request = &request.llvm;
        let ir = translator.ir(code, |_| Ok(machine(&llc, &request.options)), on_read)?;
        let file = ir.file;

        let module = Module::new(file.text.to_string());
        let run_lines = module.run_lines();
        let run_line = choose_run_line(&file, &run_lines, request)?;
        let from_file = run_line.map_or(&[][..], |position| &run_lines[position].options);
        let options = [from_file, &request.options].concat();
        let table = request.given_table(on_read)?;
        let target = Job::new(&llc, &module, &options).target();
        let overview = Overview {
            file: file.name.clone(),
            target: format!("{target} · llc {}", llc.version()),
            functions: module.functions(),
            note: run_line.and_then(|position| run_line_note(&run_lines, position)),
        };
        Ok(Self {
            overview,
            file,
            is_source: ir.is_source,
            llc,
            module,
            options,
            timeout: request.timeout,
            run_lines,
            run_line,
            table: table
                .map(|table| Ok(Some(table)).into())
                .unwrap_or_default(),
        })
    }

    fn job(&self) -> Job<'_> {
        let mut job = Job::new(&self.llc, &self.module, &self.options);
        job.file_name = &self.file.name;
        job.timeout = self.timeout;
        job
    }

    fn record(
        &self,
        function: FunctionIndex,
        interest: &Interest,
        on_progress: impl FnMut(dagdbg_llc::Progress<'_>),
    ) -> Result<FunctionTrace, Problem> {
        let mut job = self.job();
        let table = self.table.get_or_init(|| {
            let found = self.llc.isel_table(&job.target());
            found
                .map(|path| IselTable::open(&path))
                .transpose()
                .map_err(|error| error.to_string())
        });
        job.table = table.as_ref().ok().and_then(Option::as_ref);
        let trace = job.record(self.overview.name(function), &interest.cancel, on_progress);
        let mut trace = trace.map_err(|error| llvm::problem(error, Some(&self.file)))?;
        trace.notes.extend(table.as_ref().err().cloned());
        Ok(trace)
    }

    /// `stem.function.ll` in the current folder, with a number from the second on.
    fn reproducer_path(&self, function: &str, number: u32) -> PathBuf {
        let plain = |text: &str| -> String {
            let is_plain =
                |character: &char| character.is_ascii_alphanumeric() || "_-".contains(*character);
            text.trim_start_matches('-')
                .chars()
                .filter(is_plain)
                .take(MAX_NAME_LENGTH)
                .collect()
        };
        let stem = Path::new(&self.file.name).file_stem().unwrap_or_default();
        let number = if number > 1 {
            format!("-{number}")
        } else {
            String::new()
        };
        let (stem, function) = (plain(&stem.to_string_lossy()), plain(function));
        format!("{stem}.{function}{number}.{}", self.module.extension()).into()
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
            let stage = progress
                .stage()
                .map_or("IR passes".to_owned(), |stage| stage.to_string());
            let place = match progress.blocks() {
                0 | 1 => stage,
                blocks => format!("{blocks} blocks · {stage}"),
            };
            on_progress(place, progress.trace());
        })
    }

    fn assembly(&self, function: FunctionIndex) -> Result<Option<String>, Problem> {
        llvm::assembly(&self.trace(function, &Interest::default())?)
    }

    fn data(&self) -> Result<String, Problem> {
        Ok(String::new())
    }

    fn assemble(&self, interest: &Interest) -> Result<Option<Assembled>, Problem> {
        let assembled = self.job().assemble(&interest.cancel);
        assembled
            .map(Some)
            .map_err(|error| llvm::problem(error, Some(&self.file)))
    }

    fn has_source(&self) -> bool {
        self.is_source
    }

    fn run_lines(&self) -> Option<RunLines<'_>> {
        Some(RunLines {
            all: &self.run_lines,
            chosen: self.run_line,
        })
    }

    fn write_reproducer(&self, function: FunctionIndex) -> Option<Result<Reproducer, Problem>> {
        let name = self.overview.name(function);
        let module = self.module.reproducer(name);
        let comment = if self.module.extension() == "mir" {
            '#'
        } else {
            ';'
        };
        // A file that is there may have been reduced further by now, so it is never replaced.
        (1..).find_map(|number| {
            let path = self.reproducer_path(name, number);
            let command = self.job().command_line(name, &path);
            let text = format!(
                "{comment} {}\n{module}",
                printable(&command).replace('\n', " ")
            );
            let written = match std::fs::read(&path) {
                Ok(old) if old == text.as_bytes() => Ok(()),
                Ok(_) => return None,
                Err(_) => files::create(&path, &text),
            };
            Some(written.map(|()| Reproducer { path, command }))
        })
    }
}

/// What llc would compile for, given IR without a triple.
fn machine(llc: &Llc, options: &[String]) -> Machine {
    let target = Job::new(llc, &Module::new(String::new()), options).target();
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

/// Options on the command line take the place of the RUN lines, unless one is asked for.
fn choose_run_line(
    file: &TextFile,
    run_lines: &[RunLine],
    request: &LlvmRequest,
) -> Result<Option<usize>, Problem> {
    match request.run_line {
        Some(position) if position >= run_lines.len() => {
            let (name, number, count) = (&file.name, position + 1, run_lines.len());
            Err(Problem::new(format!(
                "there is no RUN line {number}: {name} has {count} for llc"
            )))
        }
        Some(position) => Ok(Some(position)),
        None => Ok((request.options.is_empty() && !run_lines.is_empty()).then_some(0)),
    }
}

fn run_line_note(run_lines: &[RunLine], position: usize) -> Option<String> {
    let (number, count) = (position + 1, run_lines.len());
    match run_lines[position].has_other_input {
        true => Some(format!(
            "RUN line {number} of {count}, without what it pipes into llc"
        )),
        false => (count > 1).then(|| format!("RUN line {number} of {count}")),
    }
}
