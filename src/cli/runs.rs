//! The options that save, compare and reduce runs. The doc comments are the `--help` text.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, ValueHint};

use super::{CompileArgs, llc_spelling};
use crate::problem::Problem;

#[derive(Args)]
pub(crate) struct RecordArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "RUN", value_hint = ValueHint::FilePath)]
    pub(crate) output: PathBuf,
}

#[derive(Args)]
pub(crate) struct DiffArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    /// What to compare FILE with
    // Its place is given, so that llc's options stay the last.
    #[arg(index = 2, value_name = "FILE2", value_hint = ValueHint::FilePath)]
    pub(crate) second: Option<PathBuf>,
    /// Options that the second run has in place of the first's, as in '-t msp430' or '--llc llc'
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    #[arg(required_unless_present = "second")]
    pub(crate) against: Option<String>,
    /// Compare only this stage: its name, or a unique prefix
    #[arg(short, long, value_name = "NAME")]
    pub(crate) stage: Option<String>,
    /// dark, light, colorblind, ansi, mono, or a theme file [default: to suit the terminal]
    #[arg(long, value_name = "NAME|FILE")]
    pub(crate) theme: Option<String>,
}

#[derive(Args)]
pub(crate) struct ReduceArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    /// The test to write [default: standard output]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,
    /// Keep the difference from a second run, which has these options in place of the first's
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    pub(crate) against: Option<String>,
    /// Keep this rule, or this C++ function of llc, at work
    #[arg(long, value_name = "NAME", conflicts_with = "against")]
    pub(crate) fires: Option<String>,
}

#[derive(Parser)]
#[command(
    no_binary_name = true,
    args_override_self = true,
    disable_help_flag = true
)]
struct Against {
    #[command(flatten)]
    compile: CompileArgs,
}

impl CompileArgs {
    /// How a second run is compiled: like this one, but for what `--against` says.
    pub(crate) fn against(&self, options: &str) -> Result<Self, Problem> {
        let first = self;
        let mut second = self.parse_against(options)?;
        let names_input =
            second.file.is_some() || second.example.is_some() || second.from.is_some();
        if names_input || second.function.is_some() || second.jobs.is_some() {
            let problem = Problem::new("--against takes only options that say how to compile");
            return Err(problem.with_help("give files, --function and --jobs outside it"));
        }
        if second.target.is_none() && second.march.is_none() && second.mtriple.is_none() {
            second.target.clone_from(&first.target);
            second.march.clone_from(&first.march);
            second.mtriple.clone_from(&first.mtriple);
        }
        if second.mattr.is_empty() {
            second.mattr.clone_from(&first.mattr);
        }
        second.level = second.level.or(first.level);
        let (llc, first) = (&mut second.llc, &first.llc);
        if llc.options.is_empty() && llc.run.is_none() {
            llc.options.clone_from(&first.options);
        }
        llc.run = llc.run.or(first.run);
        llc.selection_dag |= first.selection_dag;
        llc.timeout = llc.timeout.or(first.timeout);
        // A table fits only the llc that it was built into.
        if llc.isel_table.is_none() && llc.llc == first.llc {
            llc.isel_table.clone_from(&first.isel_table);
        }
        Ok(second)
    }

    fn parse_against(&self, options: &str) -> Result<Self, Problem> {
        let given = shlex::split(options)
            .ok_or_else(|| Problem::new("in --against: missing closing quote"))?;
        let mut words: Vec<OsString> = Vec::new();
        if let Some(llc) = &self.llc.llc {
            words.extend(["--llc".into(), llc.into()]);
        }
        words.extend(llc_spelling::translate(given.into_iter().map(Into::into)));
        let against = Against::try_parse_from(words).map_err(|error| {
            let text = error.to_string();
            let complaint = text.split("\n\n").next().unwrap_or_default();
            let words: Vec<_> = complaint.split_whitespace().skip(1).collect();
            Problem::new(format!("in --against: {}", words.join(" ")))
        })?;
        Ok(against.compile)
    }
}
