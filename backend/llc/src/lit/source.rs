//! Descriptions of texts that a script would make. Nothing is read or run until one is needed.

use std::fmt;
use std::sync::Arc;

use super::Unsupported;
use super::sed::Sed;
use crate::driver::Setting;

/// A script can double a text with each command, so the work to make one has a limit.
const MAX_STEPS: usize = 64;

/// A text, or what keeps it from being made.
pub(super) type Made = Result<Arc<Source>, Unsupported>;

#[derive(Debug, PartialEq)]
pub(super) enum Source {
    /// The test itself.
    Test,
    /// A file, by its path from the test's folder.
    File(String),
    Literal(String),
    Joined(Vec<Arc<Source>>),
    /// What `split-file` writes under a name.
    Part(Arc<Source>, String),
    Edited(Arc<Source>, Sed),
    /// What one of LLVM's tools writes.
    Output(Call),
}

/// A call of one of LLVM's tools.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Call {
    pub(super) tool: Tool,
    pub(super) options: Vec<Argument>,
    /// The options that could run a program, or write a file.
    pub(super) left_out: Vec<Setting>,
    pub(super) inputs: Vec<Arc<Source>>,
    /// Whether the input comes through standard input. Its name ends up in the assembly.
    pub(super) reads_stdin: bool,
}

/// A call of FileCheck.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Check {
    pub(super) directives: Arc<Source>,
    pub(super) options: Vec<Setting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
    Llc,
    Opt,
    Link,
    Extract,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Argument {
    Plain(Setting),
    /// An option that only reads, and the path from the test's folder that it names.
    Beside(String, String),
    /// An option that only reads, and the text that the script would have put in its file.
    Reads(String, Arc<Source>),
}

impl Source {
    pub(super) fn made(self) -> Made {
        match self.steps() > MAX_STEPS {
            true => Err(Unsupported(format!(
                "over {MAX_STEPS} steps to make a file"
            ))),
            false => Ok(Arc::new(self)),
        }
    }

    fn steps(&self) -> usize {
        let sum = |sources: &[Arc<Self>]| sources.iter().map(|it| it.steps()).sum::<usize>();
        1 + match self {
            Self::Test | Self::File(_) | Self::Literal(_) => 0,
            Self::Joined(sources) => sum(sources),
            Self::Part(source, _) | Self::Edited(source, _) => source.steps(),
            Self::Output(call) => {
                let attached = call.options.iter().map(|option| match option {
                    Argument::Reads(_, source) => source.steps(),
                    Argument::Plain(_) | Argument::Beside(..) => 0,
                });
                sum(&call.inputs) + attached.sum::<usize>()
            }
        }
    }

    /// Whether each line of the text has the number that it has in the test.
    pub(super) fn keeps_lines(&self) -> bool {
        match self {
            Self::Test => true,
            Self::Part(source, _) => source.keeps_lines(),
            Self::Edited(source, sed) => sed.keeps_lines() && source.keeps_lines(),
            Self::File(_) | Self::Literal(_) | Self::Joined(_) | Self::Output(_) => false,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test => write!(formatter, "the file"),
            Self::File(path) => write!(formatter, "{path}"),
            Self::Literal(_) => write!(formatter, "the output of echo"),
            Self::Joined(_) => write!(formatter, "the output of cat"),
            Self::Part(_, name) => write!(formatter, "part {name}"),
            Self::Edited(_, sed) => write!(formatter, "the output of sed {sed}"),
            Self::Output(call) => write!(formatter, "the output of {}", call.tool.name()),
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = self.options.iter().map(|option| match option {
            Argument::Plain(setting) => setting.to_string(),
            Argument::Beside(name, path) => format!("-{name}={path}"),
            Argument::Reads(name, _) => format!("-{name}=…"),
        });
        let inputs = self.inputs.iter().filter(|input| ***input != Source::Test);
        let words = options.chain(inputs.map(|input| format!("(on {input})")));
        write!(formatter, "{}", Vec::from_iter(words).join(" "))
    }
}

impl Tool {
    /// A version may follow the name, as in `llc-22`. A folder before it does not count.
    pub(super) fn named(program: &str) -> Option<Self> {
        let name = program.rsplit('/').next()?;
        let name = name.trim_end_matches(|end: char| end.is_ascii_digit() || end == '-');
        [Self::Llc, Self::Opt, Self::Link, Self::Extract]
            .into_iter()
            .find(|tool| tool.name() == name)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Llc => "llc",
            Self::Opt => "opt",
            Self::Link => "llvm-link",
            Self::Extract => "llvm-extract",
        }
    }
}
