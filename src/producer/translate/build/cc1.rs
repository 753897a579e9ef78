//! Has a command for clang make IR.
//!
//! clang's driver says what `clang -cc1` it would run, and that call has every default spelled out.
//! So it gives the very IR that the backend would get, and all the options for llc.

use dagdbg_llc::tool::Output;

use super::options::{self, Sorted};
use super::{Command, Origin, Original, file_name};
use crate::problem::Problem;
use crate::producer::translate::diagnostic::{self, Frontend};
use crate::producer::translate::{Ir, Translator, clang};
use crate::producer::{OnRead, join_notes};

const FOR_IR: [&str; 5] = ["-emit-llvm", "-o", "-", "-H", "-w"];

/// The call, and the options that it has lost on the way.
struct Call<'a> {
    original: Original,
    command: &'a Command,
    unknown: Vec<String>,
}

impl Translator<'_> {
    pub(in crate::producer::translate) fn follow_clang(
        &self,
        command: &Command,
        on_read: OnRead<'_>,
    ) -> Result<Ir, Problem> {
        let program = match command.own_program() {
            Some(program) => program,
            None => self.find_clang(&command.name())?,
        };
        let mut call = Call {
            original: Original::new(Frontend::Clang, program, command)?,
            command,
            unknown: Vec::new(),
        };
        let Sorted { passed, left_out } = self.arguments_of(command);
        let (mut arguments, action) = match options::is_for_cc1(&passed) {
            true => (passed, action(&command.arguments)),
            false => self.ask_driver(&mut call, passed)?,
        };
        // clang takes its options from the file that such a word names, wherever the word stands.
        let response_file = arguments.iter().find(|it| it.starts_with('@'));
        if let Some(word) = response_file.filter(|_| command.origin != Origin::User) {
            return Err(
                Problem::new(format!("clang would read options from `{word}`"))
                    .with_help("rename the file, or type the command after --from"),
            );
        }
        let run = || call.run(self, &mut arguments, &FOR_IR);
        let output = clang::watching_headers(run, &command.folder, on_read)?;
        if !output.status.success() {
            return Err(call.failure(&output));
        }
        let note = notes(&left_out, &call.unknown);
        let mut ir = Ir::translated(&command.name(), output.printed, note)?;
        ir.options = options::for_llc(&arguments, &ir.file.text);
        arguments.extend([action, "-o", "-"].map(str::to_owned));
        call.original.arguments = arguments;
        ir.original = Some(call.original);
        Ok(ir)
    }

    fn arguments_of(&self, command: &Command) -> Sorted {
        let arguments = options::without_output(&command.arguments);
        let mut sorted = match command.origin {
            Origin::User => Sorted {
                passed: arguments,
                left_out: Vec::new(),
            },
            Origin::Script(_) | Origin::Database => {
                let source = &command.source;
                let mut sorted = options::vet(&arguments, source, self.llc, &self.interest.cancel);
                // Otherwise a name such as `@a.c` would be an option.
                let start = if source.starts_with(['-', '@']) {
                    "./"
                } else {
                    ""
                };
                sorted.passed.push(format!("{start}{source}"));
                sorted
            }
        };
        if command.own_program().is_none() && !options::is_for_cc1(&sorted.passed) {
            sorted
                .passed
                .splice(..0, implied_by(file_name(&command.program)));
        }
        sorted
    }

    fn ask_driver(
        &self,
        call: &mut Call<'_>,
        mut arguments: Vec<String>,
    ) -> Result<(Vec<String>, &'static str), Problem> {
        let wants_text = call.command.arguments.iter().any(|it| it == "-S");
        let last = if wants_text { "-S" } else { "-c" };
        let output = call.run(self, &mut arguments, &["-###", last])?;
        let lines = output.messages.lines().filter(|it| it.starts_with(" \""));
        let calls = lines.filter_map(shlex::split);
        let calls = Vec::from_iter(calls.filter(|it| it.get(1).is_some_and(|it| it == "-cc1")));
        match &calls[..] {
            _ if !output.status.success() || output.messages.contains(": error: ") => {
                Err(call.failure(&output))
            }
            [words] => Ok((options::without_output(&words[1..]), action(words))),
            _ => Err(
                Problem::new(format!("the command has {} compiles, not one", calls.len()))
                    .with_help("give it one source file and one target"),
            ),
        }
    }
}

impl Call<'_> {
    /// The command may be for gcc or for another clang, so what this one does not know is dropped.
    fn run(
        &mut self,
        translator: &Translator<'_>,
        arguments: &mut Vec<String>,
        more: &[&str],
    ) -> Result<Output, Problem> {
        loop {
            let all = arguments
                .iter()
                .cloned()
                .chain(more.iter().map(|it| (*it).to_owned()));
            let output = self
                .original
                .run(&Vec::from_iter(all), translator.interest)?;
            let lines = output.messages.lines();
            let complaints = lines.filter_map(|it| it.split_once("error: unknown argument"));
            let unknown = Vec::from_iter(complaints.filter_map(|it| it.1.split('\'').nth(1)));
            let is_foreign = self.command.own_program().is_none();
            let before = self.unknown.len();
            let dropped =
                arguments.extract_if(.., |it| is_foreign && unknown.contains(&it.as_str()));
            self.unknown.extend(dropped);
            if self.unknown.len() == before {
                return Ok(output);
            }
        }
    }

    fn failure(&self, output: &Output) -> Problem {
        let Command { folder, .. } = self.command;
        diagnostic::failure(Frontend::Clang, &self.command.name(), folder, output)
    }
}

/// What a call of `clang -cc1` makes.
fn action(arguments: &[String]) -> &'static str {
    let mut actions = ["-S", "-emit-llvm", "-emit-llvm-bc"].into_iter();
    let found = actions.find(|action| arguments.iter().any(|it| it == action));
    found.unwrap_or("-emit-obj")
}

/// What a compiler's name says, as in `arm-none-eabi-g++`.
fn implied_by(program: &str) -> Vec<String> {
    let name = program.trim_end_matches(|it: char| it.is_ascii_digit() || "-.".contains(it));
    let triple = name
        .rsplit_once('-')
        .filter(|(triple, _)| triple.contains('-'));
    let target = triple.map(|(triple, _)| format!("--target={triple}"));
    let mode = name.ends_with("++").then(|| "--driver-mode=g++".to_owned());
    mode.into_iter().chain(target).collect()
}

fn notes(left_out: &[String], unknown: &[String]) -> Option<String> {
    let note = |options: &[String], why| {
        (!options.is_empty()).then(|| format!("left out {}, {why}", options.join(" ")))
    };
    join_notes([
        note(
            left_out,
            "since a file's options may not run or write anything; \
            to keep them, type the command after --from",
        ),
        note(unknown, "which this clang does not know"),
    ])
}
