//! The figures of `docs/figures.md`, which also gives the method.

mod commands;
mod debugger;
mod inputs;
mod measure;
mod screen;

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use tempfile::TempDir;

use measure::Cost;

/// The program's own, for the figure that is taken in this process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures dagdbg beside llc, and prints a table in Markdown.
#[derive(Parser)]
struct Options {
    /// A large file of IR for riscv32, such as SQLite
    large: PathBuf,
    /// What to measure [default: everything]
    parts: Vec<Part>,
    /// The llc to compare with
    #[arg(long, default_value = "llc-22")]
    llc: PathBuf,
    /// The llvm-reduce to compare with
    #[arg(long, default_value = "llvm-reduce-22")]
    llvm_reduce: PathBuf,
    /// The dagdbg to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_dagdbg"))]
    dagdbg: PathBuf,
    /// How often to run each long command
    #[arg(long, default_value_t = 5)]
    runs: usize,
    /// cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Asm,
    Recording,
    Record,
    Run,
    Check,
    Reduce,
    NamedSteps,

    OneFunction,
    Small,
    Save,
    Keys,
    Lists,

    Log,
    Scaling,
    Day,
}

struct Bench {
    options: Options,
    scratch: TempDir,
    llc_on_large: OnceCell<Cost>,
}

fn main() {
    let bench = Bench {
        options: Options::parse(),
        scratch: TempDir::new().unwrap(),
        llc_on_large: OnceCell::new(),
    };
    let parts = match bench.options.parts.as_slice() {
        [] => Part::value_variants(),
        chosen => chosen,
    };
    println!("| Work | Result | Measured |\n|---|---|---|");
    for part in parts {
        match part {
            Part::Asm => commands::asm(&bench),
            Part::Recording => commands::recording(&bench),
            Part::Record => commands::record(&bench),
            Part::Run => commands::run(&bench),
            Part::Check => commands::check(&bench),
            Part::NamedSteps => commands::named_steps(&bench),
            Part::Reduce => commands::reduce(&bench),
            Part::OneFunction => {
                commands::one_function(&bench);
                debugger::first_frame(&bench);
            }
            Part::Small => commands::small(&bench),
            Part::Save => debugger::saves(&bench),
            Part::Keys => debugger::keys(&bench),
            Part::Lists => debugger::lists(&bench),
            Part::Log => debugger::log(&bench),
            Part::Scaling => commands::scaling(&bench),
            Part::Day => debugger::day_of_saves(&bench),
        }
    }
}

impl Bench {
    fn large(&self) -> &str {
        self.options.large.to_str().expect("the path is UTF-8")
    }

    fn path(&self, name: &str) -> String {
        self.scratch.path().join(name).display().to_string()
    }

    fn write(&self, name: &str, text: &str) -> String {
        let path = self.path(name);
        fs::write(&path, text).unwrap();
        path
    }

    fn dagdbg<const N: usize>(&self, commands: [&[&str]; N]) -> [Cost; N] {
        let commands = commands.map(|arguments| (&*self.options.dagdbg, arguments));
        Cost::in_turns(commands, self.options.runs)
    }

    fn llc_arguments(&self) -> [&str; 4] {
        ["-O2", self.large(), "-o", "-"]
    }

    fn llc_on_large(&self) -> Cost {
        let llc = (&*self.options.llc, &self.llc_arguments()[..]);
        *self
            .llc_on_large
            .get_or_init(|| Cost::in_turns([llc], self.options.runs)[0])
    }
}

fn row(work: &str, result: f64, unit: &str, measured: &str) {
    let decimals = if result < 2.0 { 2 } else { 1 };
    println!("| {work} | {result:.decimals$} {unit} | {measured} |");
}
