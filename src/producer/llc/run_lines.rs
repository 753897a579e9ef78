//! Which of a test's RUN lines llc follows, and what the user is told about it.

use std::path::Path;

use dagdbg_llc::{Compilation, Error, Llc, RunLine, Test};

use crate::files;
use crate::problem::Problem;
use crate::producer::{Interest, LlvmRequest, OnRead, join_notes, llvm};
use crate::text::TextFile;

/// Which RUN line the user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RunChoice {
    /// The first, if there is one.
    #[default]
    First,
    /// A position among the file's calls of llc.
    At(usize),
    None,
}

#[derive(Default)]
pub(crate) struct RunLines {
    pub(crate) all: Vec<RunLine>,
    pub(crate) chosen: Option<usize>,
}

impl RunLines {
    pub(crate) const NONE: &Self = &Self {
        all: Vec::new(),
        chosen: None,
    };

    pub(super) fn choose(
        file: &TextFile,
        llc: &Llc,
        choice: RunChoice,
        interest: &Interest,
    ) -> Result<Self, Problem> {
        let all = RunLine::find_all(&file.text, llc, &interest.cancel);
        let chosen = match choice {
            RunChoice::At(position) if position >= all.len() => {
                let (name, number, count) = (&file.name, position + 1, all.len());
                let message = format!("there is no RUN line {number}: {name} has {count} for llc");
                return Err(Problem::new(message));
            }
            RunChoice::At(position) => Some(position),
            RunChoice::First => (!all.is_empty()).then_some(0),
            RunChoice::None => None,
        };
        Ok(Self { all, chosen })
    }

    /// What the chosen line compiles, with the options that the user typed added to its own.
    pub(super) fn compilation(
        &self,
        file: &TextFile,
        llc: &Llc,
        request: &LlvmRequest,
        interest: &Interest,
        on_read: OnRead<'_>,
    ) -> Result<Compilation, Problem> {
        let typed = request.typed_options();
        let Some(position) = self.chosen else {
            return Ok(Compilation::new(file.text.to_string(), &typed));
        };
        let mut test = Test {
            text: &file.text,
            path: Path::new(&file.name),
            llc,
            cancel: &interest.cancel,
            read: &mut |path| {
                on_read(path);
                let read = files::read(path).map(|file| file.text.to_string());
                read.map_err(|problem| problem.summary().0.to_owned())
            },
        };
        let compilation = test.compilation(&self.all[position], &typed);
        compilation.map_err(|error| self.problem(error, file))
    }

    fn problem(&self, error: Error, file: &TextFile) -> Problem {
        let Error::RunLine { line, .. } = error else {
            return llvm::problem(error, None);
        };
        let help = "`--run none` compiles the file with only the options that you give";
        Problem::new(error.to_string())
            .at_line(file, line as usize)
            .with_help(match self.all.len() {
                1 => help.to_owned(),
                count => format!("`--run N` picks another of the {count} lines, and {help}"),
            })
    }

    pub(super) fn note(&self, compilation: &Compilation) -> Option<String> {
        let (number, count) = (self.chosen? + 1, self.all.len());
        let line = match &compilation.made_by {
            Some(input) => Some(format!("RUN line {number} of {count}, on {input}")),
            None => (count > 1).then(|| format!("RUN line {number} of {count}")),
        };
        let left_out = (!compilation.left_out.is_empty()).then(|| {
            format!(
                "left out {}, since a file's options may not run or write anything; \
                 give those that you trust after --",
                compilation.left_out.join(" ")
            )
        });
        join_notes([line, left_out])
    }
}
