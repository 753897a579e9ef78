//! One module, one llc and one set of options.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use dagdbg_trace::{FunctionTrace, Stage, StageName, State};

use super::files::Files;
use super::options::Options;
use super::session::{Outcome, Session};
use super::{Assembled, Cancel, Llc, Progress, gdb, whole};
use crate::log::{Ending, Reader};
use crate::syntax::text::clean;
use crate::{Error, IselTable, Module};

/// The debug output that holds the DAGs, the rewrites, the selection attempts and the schedule.
const DEBUG_TYPES: &str = "-debug-only=isel,isel-dump,dagcombine,legalize-types,\
    legalizevectorops,legalizedag,selectiondag,pre-RA-sched";

/// How to compile a module's functions.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Job<'a> {
    /// The compiler.
    pub llc: &'a Llc,
    /// Its input.
    pub module: &'a Module,
    /// What the module's file is called, which llc writes into the assembly.
    pub file_name: &'a str,
    /// Its options. Those that choose the output file and its type are ignored.
    pub options: &'a [String],
    /// How long a run may take. Without one, it may take as long as it keeps finishing stages.
    pub timeout: Option<Duration>,
    /// Explains failed matches.
    pub table: Option<&'a IselTable>,
}

impl<'a> Job<'a> {
    /// A job without a timeout or a table.
    pub fn new(llc: &'a Llc, module: &'a Module, options: &'a [String]) -> Self {
        Self {
            llc,
            module,
            file_name: "input",
            options,
            timeout: None,
            table: None,
        }
    }

    /// The triple or architecture that llc will compile for.
    pub fn target(&self) -> String {
        let options = Options::new(self.options);
        let given = options.value("march").or(options.value("mtriple"));
        let target = given
            .or(self.module.triple())
            .unwrap_or(&self.llc.default_triple);
        clean(target.as_bytes()).into_owned()
    }

    /// Compiles one function and records all that this llc can tell, with a call of `on_progress`
    /// now and then. A crash or a loop is a trace with a failure.
    pub fn record(
        &self,
        function: &str,
        cancel: &Cancel,
        mut on_progress: impl FnMut(Progress<'_>),
    ) -> Result<FunctionTrace, Error> {
        let cut = self.module.cut(function);
        let files = Files::new(self, &cut.text)?;
        let arguments = files.arguments(self.logging_options(function, cut.has_others));
        let mut run = |command, translator| {
            let reader = self.reader(function, cut.has_others);
            let outcome =
                Session::new(self, reader, translator).run(command, cancel, &mut on_progress);
            outcome.map_err(|error| files.in_users_terms(error, self.file_name))
        };

        if self.needs_gdb() && self.llc.gdb_obstacle.get().is_none() {
            let obstacle = match gdb::command(&self.llc.file, &arguments, files.folder()) {
                Ok(command) => {
                    let mut outcome = run(command, Some(gdb::Translator::default()))?;
                    match outcome.gdb_obstacle.take() {
                        Some(obstacle) => obstacle,
                        None => return Ok(self.finish(outcome, &files)),
                    }
                }
                Err(obstacle) => obstacle,
            };
            self.llc.gdb_obstacle.get_or_init(|| obstacle);
        }
        Ok(self.finish(run(self.command(&arguments), None)?, &files))
    }

    /// Compiles the whole module without recording it. That is fast, and finds the function that
    /// llc fails on.
    pub fn assemble(&self, cancel: &Cancel) -> Result<Assembled, Error> {
        let files = Files::new(self, self.module.text())?;
        let mut options = self.selector_options();
        options.suggest(whole::NAMES_FUNCTIONS);
        let command = self.command(&files.arguments(options));
        let failure = whole::run(command, self.timeout, cancel);
        let failure = failure.map_err(|error| files.in_users_terms(error, self.file_name))?;
        Ok(failure.unwrap_or_else(|| Assembled::Text(files.output())))
    }

    /// The command that [`record`](Self::record) runs, for a shell, with `input` as the file that
    /// holds the function's [reproducer](Module::reproducer).
    pub fn command_line(&self, function: &str, input: &Path) -> String {
        let options = self.logging_options(function, self.module.cut(function).has_others);
        let mut words = vec![self.llc.program.to_string_lossy().into_owned()];
        words.extend(options.into_words());
        words.extend([&input.to_string_lossy(), "-o", "-"].map(str::to_owned));
        Vec::from_iter(words.iter().map(|word| quote(word))).join(" ")
    }

    fn is_machine_ir(&self) -> bool {
        self.module.extension() == "mir"
    }

    fn needs_gdb(&self) -> bool {
        !self.llc.has_assertions && !self.is_machine_ir()
    }

    /// The other two selectors build no DAG, so they are off unless the user names one.
    fn selector_options(&self) -> Options {
        let mut options = Options::new(self.options);
        if !options.has("fast-isel") && !options.has("global-isel") && !self.is_machine_ir() {
            options.push("-fast-isel=false");
            options.push("-global-isel=false");
        }
        options
    }

    fn logging_options(&self, function: &str, has_others: bool) -> Options {
        let mut options = self.selector_options();
        // The assembly's comments say where functions and blocks begin.
        options.remove("asm-verbose");
        if self.is_machine_ir() {
            options.suggest("-print-before-all");
            options.suggest("-print-after-all");
            return options;
        }
        // `-print-changed` is far faster: it leaves out the IR passes and the many machine passes
        // that change nothing, and it writes each dump at once.
        match self.llc.major_version() >= 17 && !options.has("print-after-all") {
            true => options.suggest("-print-changed"),
            false => options.suggest("-print-after-all"),
        }
        options.suggest("-print-isel-input");
        options.suggest("-dag-dump-verbose");
        if self.llc.has_assertions && !options.has("debug") {
            options.push(DEBUG_TYPES);
        }
        // Without the filter, each pass over the module prints all its globals. A numbered
        // function has no name to filter by.
        let is_plain = |character: char| character.is_ascii_graphic() && character != ',';
        if !has_others && function.chars().all(is_plain) && function.parse::<u32>().is_err() {
            options.suggest(&format!("-filter-print-funcs={function}"));
        }
        options
    }

    fn command(&self, arguments: &[OsString]) -> Command {
        let mut command = Command::new(&self.llc.file);
        command.args(arguments);
        command
    }

    fn reader(&self, function: &str, has_others: bool) -> Reader {
        let mut reader = Reader::new(function.into());
        if has_others {
            reader.be_selective();
        }
        if let Some(source) = self.module.source(function) {
            reader.recording.set_source(source);
        }
        reader
    }

    fn finish(&self, outcome: Outcome, files: &Files) -> FunctionTrace {
        let Outcome {
            mut reader, ending, ..
        } = outcome;
        if ending == Ending::Success {
            reader.end_section();
            files
                .output()
                .lines()
                .for_each(|line| reader.line(&clean(line.as_bytes())));
        }
        let mut trace = reader.finish(ending, self.table);
        self.label(&mut trace);
        let has_dags = trace
            .stages
            .iter()
            .any(|stage| matches!(stage.state, State::Dags(_)));
        if let Some(obstacle) = self.llc.gdb_obstacle.get().filter(|_| self.needs_gdb()) {
            trace.notes.push(format!(
                "No DAGs: this llc has no assertions, and {obstacle}"
            ));
        } else if !has_dags && !self.is_machine_ir() && trace.failure.is_none() {
            trace
                .notes
                .push("No DAGs: with these options, llc built none for this function".to_owned());
        }
        trace
    }

    /// Fills in what the log does not say.
    pub(super) fn label(&self, trace: &mut FunctionTrace) {
        if self.is_machine_ir() {
            name_input_stage(trace);
        }
        trace.target.name = self.target().into();
        let options = Options::new(self.options);
        let features = options.value("mattr").unwrap_or_default().split(',');
        let enabled = features.filter(|feature| !feature.is_empty() && !feature.starts_with('-'));
        trace.target.features = enabled
            .map(|feature| feature.trim_start_matches('+').into())
            .collect();
    }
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

fn quote(word: &str) -> String {
    let is_safe =
        |character: char| character.is_ascii_alphanumeric() || "-_=+,./:@".contains(character);
    if !word.is_empty() && word.chars().all(is_safe) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
