//! Compiling Rust to IR.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use dagdbg_llc::{Launch, Scratch, tool};

use super::build::{Command, Origin, Original};
use super::diagnostic::{self, Frontend};
use super::{Foreign, Ir, Machine, Translator};
use crate::files;
use crate::problem::Problem;
use crate::producer::{OnRead, llvm};

/// They choose what is written and where, which is for us to say.
const OURS: [&str; 6] = [
    "--emit",
    "--out-dir",
    "-o",
    "--error-format",
    "--json",
    "--color",
];
const OUR_SETTINGS: [&str; 2] = ["incremental", "codegen-units"];

/// Without `link-dead-code`, a small function is left to its callers and has no IR.
const FOR_FILE: [&str; 4] = [
    "--edition=2021",
    "--crate-name=input",
    "-Cpanic=abort",
    "-Clink-dead-code",
];

/// The host's stack needs them, and that of the target which stands in for it does not.
const HOST_PROBES: &str = r#" "probe-stack"="inline-asm""#;

impl Translator<'_> {
    /// For a file by itself, which is taken for a library.
    pub(super) fn compile_rust(
        &self,
        source: &Foreign,
        machine: &Machine,
        on_read: OnRead<'_>,
    ) -> Result<Ir, Problem> {
        let name = source.name();
        let rustc = tool::locate("rustc".as_ref())
            .ok_or_else(|| Problem::new(format!("{name} needs rustc, which is not on the PATH")))?;
        // A `rust-toolchain.toml` in the folder that rustup runs in can name any program.
        let elsewhere = Scratch::new().map_err(|error| llvm::problem(error, None))?;
        let path = match &source.piped {
            Some(bytes) => elsewhere.add(bytes).map_err(|it| llvm::problem(it, None))?,
            None => std::path::absolute(&source.path).unwrap_or_default(),
        };
        let level = if self.optimize { 2 } else { 0 };
        let mut arguments = Vec::from(FOR_FILE.map(str::to_owned));
        arguments.extend([
            "--crate-type=lib".to_owned(),
            format!("-Copt-level={level}"),
        ]);
        arguments.extend(
            self.wants_lines
                .then(|| "-Cdebuginfo=line-tables-only".to_owned()),
        );
        let target = self.target_for(machine, &rustc, elsewhere.path())?;
        let is_for_host = target.is_none();
        arguments.extend(target);
        arguments.push(path.display().to_string());
        let command = Command {
            program: rustc.display().to_string(),
            arguments,
            folder: elsewhere.path().to_owned(),
            source: path.display().to_string(),
            origin: Origin::User,
        };
        let mut ir = self.follow_rustc(&command, &name, on_read)?;
        ir.original = None;
        if is_for_host {
            ir.file.text = ir.file.text.replace(HOST_PROBES, "").into();
        }
        Ok(ir)
    }

    /// The option for an installed target of the machine's architecture. Without one, it is for
    /// the host, unless the user has chosen the machine.
    fn target_for(
        &self,
        machine: &Machine,
        rustc: &Path,
        folder: &Path,
    ) -> Result<Option<String>, Problem> {
        let architecture = match machine.triple.split('-').next().unwrap_or_default() {
            "arm64" => "aarch64",
            "i386" => "i686",
            other => other,
        };
        let mut launch = Launch::new(rustc);
        launch.arguments(["--print=sysroot"]).start_in(folder);
        let root = tool::run(launch, &self.interest.cancel).and_then(tool::Output::text);
        let root = root.map_err(|error| llvm::problem(error, None))?;
        let folders = fs::read_dir(Path::new(root.trim()).join("lib/rustlib"));
        let names = folders
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.file_name());
        let names = names.filter_map(|it| it.into_string().ok());
        let fitting = names.filter(|it| it.starts_with(architecture));
        let shared = |name: &str| {
            name.split('-')
                .filter(|it| machine.triple.contains(it))
                .count()
        };
        match fitting.min_by_key(|it| (Reverse(shared(it)), it.clone())) {
            Some(target) => Ok(Some(format!("--target={target}"))),
            None if !machine.is_chosen => Ok(None),
            None => Err(
                Problem::new(format!("rustc has no library for {architecture}")).with_help(
                    "`rustup target list` has the targets, and `rustup target add` installs one",
                ),
            ),
        }
    }

    pub(super) fn follow_rustc(
        &self,
        command: &Command,
        name: &str,
        on_read: OnRead<'_>,
    ) -> Result<Ir, Problem> {
        let program = command.own_program().unwrap_or_default();
        let mut original = Original::new(Frontend::Rustc, program, command)?;
        let folder = original.scratch.path().to_owned();
        let (mut arguments, settings) = without_output(&command.arguments);
        arguments.extend(["-Ccodegen-units=1", "--error-format=short"].map(str::to_owned));
        arguments.push(format!("--out-dir={}", folder.display()));
        let emitting = |kinds| [&arguments[..], &[format!("--emit={kinds}")]].concat();
        let output = original.run(&emitting("llvm-ir,dep-info"), self.interest)?;
        let listing = written(&folder, "d").and_then(|it| fs::read_to_string(it).ok());
        for module in listing.iter().flat_map(|it| modules(it)) {
            on_read(&command.folder.join(module));
        }
        let path = written(&folder, "ll").filter(|_| output.status.success());
        let path = path
            .ok_or_else(|| diagnostic::failure(Frontend::Rustc, name, &command.folder, &output))?;
        let file = File::open(&path).map_err(|error| files::cannot_read(name, &error))?;
        let mut ir = Ir::translated(name, file, None)?;
        ir.options = for_llc(&settings, &ir.file.text);
        original.arguments = emitting("obj");
        ir.original = Some(original);
        Ok(ir)
    }
}

/// The arguments less those that say what to write, and the settings after `-C` among them.
fn without_output(arguments: &[String]) -> (Vec<String>, Vec<String>) {
    let (mut kept, mut settings) = (Vec::new(), Vec::new());
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        let setting = match word {
            "-O" => Some("opt-level=3"),
            "-C" | "--codegen" => words.next(),
            _ => word.strip_prefix("-C").or(word.strip_prefix("--codegen=")),
        };
        let is_in =
            |list: &[&str], text: &str| list.contains(&text.split('=').next().unwrap_or(text));
        match setting {
            Some(setting) if is_in(&OUR_SETTINGS, setting) => {}
            Some(setting) => settings.push(setting.to_owned()),
            None if OURS.contains(&word) => drop(words.next()),
            None if is_in(&OURS, word) => {}
            None => kept.push(word.to_owned()),
        }
    }
    kept.extend(settings.iter().map(|it| format!("-C{it}")));
    (kept, settings)
}

/// The processor, its features and the code model are in the IR.
fn for_llc(settings: &[String], ir: &str) -> Vec<String> {
    let (mut level, mut options) = ("0", Vec::new());
    for (name, value) in settings.iter().filter_map(|it| it.split_once('=')) {
        match (name, value) {
            ("opt-level", "s" | "z") => level = "2",
            ("opt-level", _) => level = value,
            ("llvm-args", _) => options.extend(value.split_whitespace().map(str::to_owned)),
            _ => {}
        }
    }
    options.extend(
        ir.contains("\"PIC Level\"")
            .then(|| "-relocation-model=pic".to_owned()),
    );
    options.insert(0, format!("-O{level}"));
    options
}

fn written(folder: &Path, extension: &str) -> Option<PathBuf> {
    let mut paths = fs::read_dir(folder).ok()?.flatten().map(|it| it.path());
    paths.find(|path| path.extension().is_some_and(|it| it == extension))
}

/// A list of dependencies ends with a rule without prerequisites for each source file.
fn modules(listing: &str) -> impl Iterator<Item = String> {
    let paths = listing.lines().filter_map(|it| it.strip_suffix(':'));
    paths.map(|it| it.replace("\\ ", " "))
}
