//! A compile as a build does it: a command line, a crash script, or an entry of a database.

mod cc1;
mod options;
mod original;

use std::io::Read;
use std::path::{Path, PathBuf};

use dagdbg_llc::{Cancel, Launch, tool};
use serde::Deserialize;

pub(in crate::producer) use original::Original;

use super::Language;
use crate::files;
use crate::problem::{Position, Problem};
use crate::producer::OnRead;

const DATABASE: &str = "compile_commands.json";
const SCRIPT_START: &str = "# Crash reproducer for ";

/// They start the compiler that follows them.
const LAUNCHERS: [&str; 5] = ["ccache", "distcc", "env", "icecc", "sccache"];

/// Where a compiler's command comes from. A file is read anew at each load.
#[derive(Clone, Debug)]
pub(crate) enum Build {
    Typed(Vec<String>),
    Script(PathBuf),
    Entry { database: PathBuf, source: PathBuf },
}

/// One run of a compiler.
pub(in crate::producer) struct Command {
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    /// Where it runs.
    pub(super) folder: PathBuf,
    /// From that folder.
    pub(super) source: String,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Only then is it trusted.
    User,
    /// With the version of the clang that crashed.
    Script(Option<u32>),
    Database,
}

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

impl Build {
    /// Reads the value of `--from`. `source` is FILE.
    pub(crate) fn parse(text: &str, source: Option<&Path>) -> Result<Self, Problem> {
        let path = Path::new(text);
        let is_database =
            path.is_dir() || text.to_lowercase().ends_with(".json") && !text.contains(" -");
        match source.map(Path::to_owned) {
            Some(source) if is_database => Ok(Self::Entry {
                database: if path.is_dir() {
                    path.join(DATABASE)
                } else {
                    path.to_owned()
                },
                source,
            }),
            None if is_database => Err(Problem::new("name the FILE whose entry is to be used")
                .with_help(format!("as in `dagdbg src/main.c --from {text}`"))),
            Some(_) => Err(
                Problem::new(format!("FILE goes with --from only for a {DATABASE}"))
                    .with_help("a command and a crash script name their own source"),
            ),
            None if Self::is_script(path) => Ok(Self::Script(path.to_owned())),
            None => Ok(Self::Typed(words(text, "--from")?)),
        }
    }

    /// Whether it is the `.sh` that a crash of clang leaves.
    pub(crate) fn is_script(path: &Path) -> bool {
        let mut start = Vec::new();
        let file = path.is_file().then(|| files::open(path).ok()).flatten();
        let text = file.and_then(|it| dagdbg_llc::decoded(it).ok());
        text.is_some_and(|it| it.take(256).read_to_end(&mut start).is_ok())
            && (dagdbg_llc::undecorated(&String::from_utf8_lossy(&start)).collect::<String>())
                .lines()
                .any(|line| line.trim_start().starts_with(SCRIPT_START))
    }

    pub(in crate::producer) fn name(&self) -> String {
        match self {
            Self::Typed(words) => source_among(words)
                .or(words.first())
                .cloned()
                .unwrap_or_default(),
            Self::Script(path) | Self::Entry { source: path, .. } => path.display().to_string(),
        }
    }

    pub(in crate::producer) fn read(&self, on_read: OnRead<'_>) -> Result<Command, Problem> {
        let command = match self {
            Self::Typed(words) => typed(words)?,
            Self::Script(path) => {
                on_read(path);
                script(path)?
            }
            Self::Entry { database, source } => {
                on_read(database);
                entry(database, source)?
            }
        };
        let source = command.folder.join(&command.source);
        on_read(&source);
        // A device or a pipe could keep the compiler waiting for ever.
        if source.exists() && !source.is_file() {
            return Err(Problem::new(format!(
                "{} is not a regular file",
                source.display()
            )));
        }
        files::open(&source).map(|_| command)
    }

    /// The llc of the same LLVM as the command's compiler, or else any.
    pub(crate) fn llc(&self) -> Result<PathBuf, Problem> {
        let command = self.read(&mut |_| {})?;
        let beside = command.own_program().and_then(|it| {
            let llc = it.canonicalize().ok()?.with_file_name("llc");
            llc.is_file().then_some(llc)
        });
        let namesake = || {
            let name = PathBuf::from(format!("llc-{}", command.llvm_version()?));
            tool::locate(&name).and(Some(name))
        };
        let any = || tool::find("llc", None).into_iter().next();
        beside.or_else(namesake).or_else(any).ok_or_else(|| {
            Problem::new("there is no llc beside the compiler or on the PATH")
                .with_help("name one with --llc, or a target of the built-in backend with --target")
        })
    }
}

impl Command {
    fn new(words: &[String], folder: PathBuf, source: &str, origin: Origin) -> Option<Self> {
        let is_prefix = |it: &&String| it.contains('=') || LAUNCHERS.contains(&file_name(it));
        let start = words.iter().take_while(is_prefix).count();
        let (program, arguments) = words[start..].split_first()?;
        Some(Self {
            program: program.clone(),
            arguments: arguments.to_vec(),
            folder,
            source: source.to_owned(),
            origin,
        })
    }

    pub(super) fn is_rustc(&self) -> bool {
        self.origin == Origin::User && file_name(&self.program).starts_with("rustc")
    }

    /// The program that it names, if that may be run and is one of LLVM's compilers.
    pub(super) fn own_program(&self) -> Option<PathBuf> {
        let is_clang = self.origin == Origin::User && file_name(&self.program).contains("clang");
        let path = match self.program.contains('/') {
            true => self.folder.join(&self.program),
            false => self.program.clone().into(),
        };
        (is_clang || self.is_rustc()).then(|| tool::locate(&path).unwrap_or(path))
    }

    fn llvm_version(&self) -> Option<u32> {
        let Some(program) = self.own_program() else {
            return match self.origin {
                Origin::Script(version) => version,
                _ => number_after(&self.program, "clang-")
                    .or(number_after(&self.program, "clang++-")),
            };
        };
        let mut launch = Launch::new(program);
        launch.arguments(["--version", "--verbose"]);
        let text = tool::run(launch, &Cancel::default()).ok()?.text().ok()?;
        number_after(&text, "LLVM version: ").or(number_after(&text, "clang version "))
    }

    /// The source, as a path from our own folder.
    pub(super) fn name(&self) -> String {
        self.folder.join(&self.source).display().to_string()
    }
}

/// Make and Ninja print a command after a `cd`, or between steps that do nothing.
fn typed(words: &[String]) -> Result<Command, Problem> {
    let mut folder = PathBuf::new();
    for step in words.split(|it| it == "&&" || it == ";") {
        match (step, source_among(step)) {
            ([cd, path], _) if cd == "cd" => folder.push(path),
            ([_, _, ..], Some(source)) => {
                if let Some(command) = Command::new(step, folder.clone(), source, Origin::User) {
                    return Ok(command);
                }
            }
            _ => {}
        }
    }
    Err(
        Problem::new("--from names no compiler with a C, C++ or Rust file").with_help(format!(
            "give a command such as 'clang -O2 -c f.c', a crash script, or a {DATABASE}"
        )),
    )
}

fn script(path: &Path) -> Result<Command, Problem> {
    let file = files::read(path)?;
    let is_command = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let lines = Vec::from_iter(file.text.lines());
    let position = lines.iter().position(|it| is_command(it)).unwrap_or(0);
    let command = shlex::split(lines.get(position).unwrap_or(&"")).and_then(|words| {
        let source = words
            .last()
            .filter(|_| words.get(1).is_some_and(|it| it == "-cc1"))?;
        let origin = Origin::Script(number_after(&file.text, "clang version "));
        // The two files travel together, so the folder that the script names may not be there.
        Command::new(&words, path.with_file_name(""), file_name(source), origin)
    });
    let problem = || Problem::new("expected a call of `clang -cc1`").at_line(&file, position + 1);
    command.ok_or_else(problem)
}

fn entry(database: &Path, source: &Path) -> Result<Command, Problem> {
    let file = files::read(database)?;
    let entries: Vec<Entry> = serde_json::from_str(&file.text).map_err(|error| {
        let (line, column, text) = (error.line(), error.column(), error.to_string());
        let message = text.split(" at line ").next().unwrap_or_default();
        Problem::new(message).at(
            &file,
            Position {
                line,
                column,
                length: 1,
            },
        )
    })?;
    files::open(source)?;
    let folder = |entry: &Entry| database.with_file_name("").join(&entry.directory);
    let is_it = |entry: &&Entry| {
        Path::new(&entry.file).file_name() == source.file_name()
            && files::is_same(&folder(entry).join(&entry.file), source)
    };
    let lacking = || {
        Problem::new(format!(
            "{} has no command for {}",
            file.name,
            source.display()
        ))
    };
    let entry = entries.iter().find(is_it).ok_or_else(lacking)?;
    let words = match (&entry.arguments, &entry.command) {
        (Some(arguments), _) => arguments.clone(),
        (None, command) => words(command.as_deref().unwrap_or_default(), &file.name)?,
    };
    Command::new(&words, folder(entry), &entry.file, Origin::Database).ok_or_else(lacking)
}

fn words(text: &str, place: &str) -> Result<Vec<String>, Problem> {
    shlex::split(text).ok_or_else(|| Problem::new(format!("in {place}: missing closing quote")))
}

fn source_among(words: &[String]) -> Option<&String> {
    let is_source = |it: &&String| {
        !it.starts_with('-') && Language::named_by(it.to_lowercase().as_ref()).is_some()
    };
    let outputs = Vec::from_iter(words.windows(2).filter(|it| it[0] == "-o").map(|it| &it[1]));
    words
        .iter()
        .filter(|it| !outputs.contains(it))
        .rfind(is_source)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn number_after(text: &str, words: &str) -> Option<u32> {
    let (_, rest) = text.split_once(words)?;
    rest.split(|it: char| !it.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
