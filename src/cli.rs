//! The command line. Its doc comments are the `--help` text.

mod llc;
mod llc_spelling;
mod runs;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::Resettable;
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;

pub(crate) use runs::{DiffArgs, RecordArgs, ReduceArgs};

const AFTER_HELP: &str = "llc's spellings work too: -mtriple=, -march=, -mattr=, -O0, \
    -filter-view-dags= and the -view-*-dags flags.";

/// Step through LLVM's SelectionDAG backend, from IR to assembly.
///
/// Opens FILE in the debugger and follows it as it changes. Without FILE, offers the built-in
/// examples. When the output is not a terminal, acts as `dump`.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) debug: DebugArgs,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print every stage, or the one given
    #[command(after_help = AFTER_HELP)]
    Dump(DumpArgs),
    /// Compile to assembly
    Asm(AsmArgs),
    /// Run the code against its IR, and report the first step that changes what it does
    Check(CheckArgs),
    /// Run `main`, or the function given, on the simulator
    Run(RunArgs),
    /// Compare two runs, stage by stage
    #[command(mut_arg("file", |file| file.index(1)))]
    #[command(mut_arg("options", |options| options.index(3)))]
    Diff(DiffArgs),
    /// Save a run, to open it without the compiler or the source
    Record(RecordArgs),
    /// Shrink a failure, wrong code or a difference to a lit test
    Reduce(ReduceArgs),
    /// Print a node's history, and how it was selected
    Explain(ExplainArgs),
    /// List the built-in targets, or start and check one of your own
    #[command(subcommand)]
    Target(TargetCommand),
    /// Print a completion script for a shell
    Completions { shell: Shell },
    /// Write the man pages into a folder
    Man { folder: PathBuf },
}

#[derive(Args)]
pub(crate) struct DebugArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    #[command(flatten)]
    pub(crate) place: PlaceArgs,
    /// dark, light, colorblind, ansi, mono, or a theme file [default: to suit the terminal]
    #[arg(long, value_name = "NAME|FILE")]
    pub(crate) theme: Option<String>,
    /// Don't reload when a file changes
    #[arg(long)]
    pub(crate) no_watch: bool,
}

#[derive(Args)]
pub(crate) struct DumpArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    #[command(flatten)]
    pub(crate) place: PlaceArgs,
    /// How to print
    #[arg(long, value_enum, default_value_t = DumpFormat::Text)]
    pub(crate) format: DumpFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum DumpFormat {
    /// LLVM's dump format
    Text,
    /// One JSON object
    Json,
    /// Graphviz
    Dot,
}

#[derive(Args)]
pub(crate) struct AsmArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    /// Write to this file [default: standard output]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    /// Only this block: its label, or bb.N
    #[arg(short, long, value_name = "NAME")]
    pub(crate) block: Option<String>,
}

#[derive(Args)]
#[command(mut_arg("function", |function| function.help("The function to run [default: main]")))]
#[command(mut_arg("options", |options| options))]
pub(crate) struct RunArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    /// The function's arguments, as in '1, -2, 0x10'
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true)]
    pub(crate) args: Option<String>,
    /// Stop after so many instructions
    #[arg(long, value_name = "N", default_value_t = 2_000_000_000)]
    pub(crate) limit: u64,
}

#[derive(Args)]
// An example leaves NODE in the place of FILE, and the options for llc must come after both.
#[command(mut_arg("example", |example| example.conflicts_with(Resettable::Reset)))]
#[command(mut_arg("options", |options| options))]
pub(crate) struct ExplainArgs {
    #[command(flatten)]
    pub(crate) compile: CompileArgs,
    /// A node's id, such as t14, or the name of a value of the IR, such as %sum
    pub(crate) node: Option<String>,
    /// The node's block: its label, or bb.N
    #[arg(short, long, value_name = "NAME")]
    pub(crate) block: Option<String>,
}

#[derive(Subcommand)]
pub(crate) enum TargetCommand {
    /// List the built-in targets
    List,
    /// Write NAME.td, a copy of a built-in target that is yours to edit
    New {
        /// The new target's name
        name: String,
        /// The built-in target to copy, or `empty` for a skeleton
        #[arg(long, value_name = "TARGET", default_value = "myriscvx")]
        from: String,
    },
    /// Read a target's description and report what is wrong with it
    Check(DescriptionArgs),
    /// Compile and run a ladder of small programs, and open the debugger on the first that fails
    Test {
        #[command(flatten)]
        description: DescriptionArgs,
        /// Only report; do not open the debugger
        #[arg(long)]
        no_debugger: bool,
        /// Print the IR of this rung, and run nothing
        #[arg(long, value_name = "RUNG")]
        print: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct DescriptionArgs {
    /// The description
    #[arg(value_name = "FILE.td", value_hint = ValueHint::FilePath)]
    pub(crate) file: PathBuf,
    /// Also look here for the files that it includes; can be repeated
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(crate) include: Vec<PathBuf>,
}

/// What to compile, and how.
#[derive(Args)]
pub(crate) struct CompileArgs {
    /// LLVM IR, bitcode, C, Rust, a crash script of clang, a log of llc, a saved run, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub(crate) file: Option<PathBuf>,
    /// Compile as this does: a command for clang or rustc, a crash script, or FILE's entry in a
    /// compile_commands.json
    #[arg(long, value_name = "COMMAND|FILE", conflicts_with = "example")]
    pub(crate) from: Option<String>,
    /// A built-in example, in place of FILE
    #[arg(long, value_name = "NAME", conflicts_with = "file")]
    pub(crate) example: Option<String>,
    /// A built-in target or your own [default: from the triple, else riscv32]
    #[arg(short, long, value_name = "NAME|FILE.td", value_hint = ValueHint::FilePath)]
    #[arg(overrides_with = "target")]
    pub(crate) target: Option<String>,
    /// Also look here for the files that your own target includes; can be repeated
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(crate) include: Vec<PathBuf>,
    /// The function to show
    #[arg(short, long, value_name = "NAME")]
    pub(crate) function: Option<String>,
    /// Features to switch on or off, as in +m,-c
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    pub(crate) mattr: Vec<String>,
    /// 0 keeps only the rewrites that correctness needs; 1, 2 and 3 are alike [default: 2]
    #[arg(short = 'O', value_name = "LEVEL", overrides_with = "level")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=3))]
    pub(crate) level: Option<u8>,
    /// Run without this combine, pattern or pass, named as in its steps; can be repeated
    #[arg(long, value_name = "NAME")]
    pub(crate) disable_rule: Vec<String>,
    /// How many functions to compile at once [default: one per core]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    #[arg(long, hide = true, overrides_with = "mtriple")]
    pub(crate) mtriple: Option<String>,
    #[arg(long, hide = true, overrides_with = "march")]
    pub(crate) march: Option<String>,
    #[command(flatten)]
    pub(crate) llc: llc::LlcArgs,
}

/// Where in a function's run to look.
#[derive(Args)]
pub(crate) struct PlaceArgs {
    /// Only the DAGs of this block: its label, or bb.N
    #[arg(short, long, value_name = "NAME")]
    pub(crate) block: Option<String>,
    /// The stage to show: its name, or a unique prefix
    #[arg(short, long, value_name = "NAME")]
    pub(crate) stage: Option<String>,
}

/// Reads the process's arguments, or ends it with a usage message.
pub(crate) fn parse() -> Cli {
    Cli::parse_from(llc_spelling::translate(std::env::args_os()))
}
