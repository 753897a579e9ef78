//! The options for a real llc and for its logs. The doc comments are the `--help` text.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};

use crate::producer::RunChoice;

const HEADING: &str = "Your own LLVM";

#[derive(Args)]
pub(crate) struct LlcArgs {
    /// Compile with this llc, and not with the built-in backend
    #[arg(long, value_name = "PATH", value_hint = ValueHint::CommandName)]
    #[arg(help_heading = HEADING)]
    pub(crate) llc: Option<PathBuf>,
    /// Follow the Nth RUN line of FILE, or none [default: the first]
    #[arg(long, value_name = "N|none", value_parser = run_choice)]
    #[arg(help_heading = HEADING)]
    pub(crate) run: Option<RunChoice>,
    /// Use SelectionDAG where llc would use FastISel or GlobalISel, which build no DAGs
    #[arg(long, help_heading = HEADING)]
    pub(crate) selection_dag: bool,
    /// Stop llc after this long [default: when it has finished no stage for 10 s]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    #[arg(help_heading = HEADING)]
    pub(crate) timeout: Option<Duration>,
    /// The <Target>GenDAGISel.inc that explains failed matches [default: the one in llc's build]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = HEADING)]
    pub(crate) isel_table: Option<PathBuf>,
    /// Options for llc, which add to those of the RUN line
    #[arg(last = true, value_name = "LLC_OPTIONS")]
    #[arg(help_heading = HEADING)]
    pub(crate) options: Vec<String>,
}

impl LlcArgs {
    /// The first option that is given and means nothing without an llc.
    pub(crate) fn first_for_llc(&self) -> Option<&'static str> {
        let options = [
            (self.run.is_some(), "--run"),
            (self.selection_dag, "--selection-dag"),
            (self.timeout.is_some(), "--timeout"),
            (!self.options.is_empty(), "what follows --"),
        ];
        Some(options.into_iter().find(|(is_given, _)| *is_given)?.1)
    }
}

fn run_choice(text: &str) -> Result<RunChoice, &'static str> {
    match text.parse::<NonZeroUsize>() {
        Ok(number) => Ok(RunChoice::At(number.get() - 1)),
        Err(_) if text == "none" => Ok(RunChoice::None),
        Err(_) => Err("expected a number from 1, or `none`"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a number of seconds above zero")
}
