//! `dagdbg target`.

mod ladder;

use std::path::Path;

use super::Outcome;
use crate::cli::{DescriptionArgs, TargetCommand};
use crate::problem::Problem;
use crate::producer::TargetFile;
use crate::{console, files, producer};

pub(super) fn run(command: TargetCommand) -> Result<Outcome, Problem> {
    let answer = match command {
        TargetCommand::List => list(),
        TargetCommand::New { name, from } => new(&name, &from)?,
        TargetCommand::Check(description) => check(&description.into())?,
        TargetCommand::Test {
            description,
            print: Some(rung),
            ..
        } => ladder::source(&description.into(), &rung)?,
        TargetCommand::Test {
            description,
            no_debugger,
            ..
        } => return ladder::climb(&description.into(), !no_debugger),
    };
    console::print(&answer)?;
    Ok(Outcome::Success)
}

impl From<DescriptionArgs> for TargetFile {
    fn from(arguments: DescriptionArgs) -> Self {
        Self {
            path: arguments.file,
            folders: arguments.include,
        }
    }
}

fn list() -> String {
    let targets = producer::builtin_targets().iter();
    targets
        .map(|target| format!("{:10}{}\n", target.name, target.summary))
        .collect()
}

fn new(name: &str, from: &str) -> Result<String, Problem> {
    let name = name.strip_suffix(".td").unwrap_or(name);
    // The name becomes that of a record in the description.
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_identifier {
        return Err(Problem::new(format!("`{name}` cannot name a target"))
            .with_help("start with a letter, and use only letters, digits and underscores"));
    }
    let file = format!("{name}.td");
    if from == "empty" {
        files::create(Path::new(&file), &producer::skeleton(name))?;
        return Ok(format!(
            "Wrote {file}, a skeleton. This says what to write next:\n\n    dagdbg target test {file}\n"
        ));
    }
    files::create(
        Path::new(&file),
        &producer::builtin_target(from)?.copy_as(name),
    )?;
    Ok(format!(
        "Wrote {file}, a copy of {from}. Edit it while this runs:\n\n    \
         dagdbg FILE.ll --target {file}\n"
    ))
}

fn check(file: &TargetFile) -> Result<String, Problem> {
    let target = file.load()?;
    let mut report = format!("{}: {}\n", target.name(), target.summary());
    for warning in target.warnings() {
        report += &format!("{warning}\n");
    }
    Ok(report)
}
