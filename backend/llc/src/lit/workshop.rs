//! Makes the input and the options that a RUN line describes.

use std::path::{Path, PathBuf};

use super::source::{Argument, Call, Source, Tool};
use super::{FileCheck, RunLine, Unsupported, split_file, vetting};
use crate::driver::{Launch, Options, Scratch, Setting, tool};
use crate::{Cancel, Compilation, Error, Llc, Module};

/// No text that a script makes or reads may be longer.
const MAX_SIZE: usize = 256 << 20;

/// A lit test, and all that is needed to follow its RUN lines.
pub struct Test<'a> {
    /// Its text.
    pub text: &'a str,
    /// Where it is. Its lines may name files beside it.
    pub path: &'a Path,
    /// The llc that its lines mean. The other tools are those of the same LLVM.
    pub llc: &'a Llc,
    /// Stops the tools.
    pub cancel: &'a Cancel,
    /// Reads another file as text.
    pub read: &'a mut dyn FnMut(&Path) -> Result<String, String>,
}

struct Workshop<'a, 't> {
    test: &'a mut Test<'t>,
    line: u32,
    scratch: Scratch,
    left_out: Vec<String>,
}

impl Test<'_> {
    /// What llc compiles under a RUN line, with the options that the user typed added to the line's.
    pub fn compilation(&mut self, line: &RunLine, typed: &[String]) -> Result<Compilation, Error> {
        let mut workshop = Workshop {
            test: self,
            line: line.line,
            scratch: Scratch::new()?,
            left_out: Vec::new(),
        };
        let call = match &line.call {
            Ok(call) => call,
            Err(Unsupported(what)) => return Err(workshop.refusal(format!("it needs {what}"))),
        };
        let input = &call.inputs[0];
        let module = Module::new(workshop.text(input)?);
        let mut options = workshop.options(call)?;
        let typed = Options::parse(typed);
        let catalog = workshop.test.llc.catalog(workshop.test.cancel);
        let is_confined = vetting::needs_confining(&options, &typed, catalog);
        options.add(typed);
        let mut checks = Vec::new();
        for check in &line.checks {
            checks.push(FileCheck {
                directives: workshop.text(&check.directives)?,
                options: check.options.clone(),
            });
        }
        Ok(Compilation {
            module,
            options,
            checks,
            reads_stdin: call.reads_stdin,
            is_confined,
            made_by: (**input != Source::Test).then(|| input.to_string()),
            keeps_lines: input.keeps_lines(),
            left_out: workshop.left_out,
            _attachments: Some(workshop.scratch),
        })
    }
}

impl Workshop<'_, '_> {
    fn refusal(&self, reason: String) -> Error {
        let line = self.line;
        Error::RunLine { line, reason }
    }

    fn text(&mut self, source: &Source) -> Result<String, Error> {
        let text = match source {
            Source::Test => Some(self.test.text.to_owned()),
            Source::File(path) => Some(self.read(path)?),
            Source::Literal(text) => Some(text.clone()),
            Source::Joined(sources) => {
                let texts = sources.iter().map(|source| self.text(source));
                Some(texts.collect::<Result<String, _>>()?)
            }
            Source::Part(whole, name) => {
                let part = split_file::part(&self.text(whole)?, name);
                Some(part.ok_or_else(|| self.refusal(format!("the file has no part `{name}`")))?)
            }
            Source::Edited(source, sed) => sed.apply(&self.text(source)?, MAX_SIZE),
            Source::Output(call) => Some(self.run(call)?),
        };
        let too_long = || self.refusal(format!("{source} is over {} MB", MAX_SIZE >> 20));
        text.filter(|text| text.len() <= MAX_SIZE)
            .ok_or_else(too_long)
    }

    fn beside(&self, path: &str) -> PathBuf {
        let path = self.test.path.with_file_name(path);
        std::path::absolute(&path).unwrap_or(path)
    }

    /// A device or a pipe could keep us waiting for ever.
    fn read(&mut self, name: &str) -> Result<String, Error> {
        let path = self.beside(name);
        if path.exists() && !path.is_file() {
            return Err(self.refusal(format!("`{name}` is not a regular file")));
        }
        (self.test.read)(&path).map_err(|reason| self.refusal(reason))
    }

    fn options(&mut self, call: &Call) -> Result<Options, Error> {
        self.left_out
            .extend(call.left_out.iter().map(Setting::to_string));
        let mut settings = Vec::new();
        for argument in &call.options {
            let naming = |name, path: PathBuf| Setting::new(name, &path.to_string_lossy());
            settings.push(match argument {
                Argument::Plain(setting) => setting.clone(),
                Argument::Beside(name, path) => naming(name, self.beside(path)),
                Argument::Reads(name, source) => naming(name, self.attach(source)?),
            });
        }
        Ok(settings.into_iter().collect())
    }

    fn attach(&mut self, source: &Source) -> Result<PathBuf, Error> {
        let text = self.text(source)?;
        self.scratch.add(&text)
    }

    fn run(&mut self, call: &Call) -> Result<String, Error> {
        let name = call.tool.name();
        let program = match call.tool {
            Tool::Llc => self.test.llc.files().next().map(Path::to_owned),
            _ => tool::find(name, Some(self.test.llc)).into_iter().next(),
        };
        let missing = || {
            self.refusal(format!(
                "it needs {name}, which is not beside llc or on the PATH"
            ))
        };
        let mut launch = Launch::new(program.ok_or_else(missing)?);
        launch.arguments(self.options(call)?.into_words());
        if call.tool != Tool::Llc {
            // Bitcode keeps the order of each value's uses, and that order can change the code.
            launch.arguments(["-S", "-preserve-ll-uselistorder"]);
        }
        for input in &call.inputs {
            match call.inputs.len() {
                1 => launch.input(self.text(input)?.as_bytes())?.arguments(["-"]),
                _ => launch.arguments([self.attach(input)?]),
            };
        }
        launch
            .arguments(["-o", "-"])
            .confine_to(self.scratch.path());
        let output = tool::run(launch, self.test.cancel)?;
        match output.status.success() {
            true => output.text(),
            false => Err(self.refusal(format!("{name} failed: {}", output.complaint()))),
        }
    }
}
