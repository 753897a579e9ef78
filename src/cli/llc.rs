//! The options for a real llc and for its logs. The doc comments are the `--help` text.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};

const HEADING: &str = "Your own LLVM";

#[derive(Args)]
pub(crate) struct LlcArgs {
    /// Compile with this llc, and not with the built-in backend
    #[arg(long, value_name = "PATH", value_hint = ValueHint::CommandName)]
    #[arg(help_heading = HEADING)]
    pub(crate) llc: Option<PathBuf>,
    /// Take llc's options from the Nth RUN line of FILE [default: the first, if none are given]
    #[arg(long, value_name = "N", requires = "llc")]
    #[arg(help_heading = HEADING)]
    pub(crate) run: Option<NonZeroUsize>,
    /// Stop llc after this long [default: when it has finished no stage for 10 s]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "llc")]
    #[arg(help_heading = HEADING)]
    pub(crate) timeout: Option<Duration>,
    /// The <Target>GenDAGISel.inc that explains failed matches [default: the one in llc's build]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(help_heading = HEADING)]
    pub(crate) isel_table: Option<PathBuf>,
    /// Options for llc
    #[arg(last = true, value_name = "LLC_OPTIONS", requires = "llc")]
    #[arg(help_heading = HEADING)]
    pub(crate) options: Vec<String>,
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
