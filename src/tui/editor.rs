//! Running the user's editor on a line of a file.

use std::env;
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::terminal;
use crate::files;
use crate::problem::Problem;
use crate::producer::Source;
use crate::text::TextFile;

const FALLBACK: &str = "vi";
const READ_ONLY: u32 = 0o444;

#[derive(Clone, Debug)]
pub(super) struct Destination {
    pub(super) source: Source,
    pub(super) line: u32,
}

#[derive(Default)]
pub(super) struct Editor {
    /// They stay until the end, because an editor with its own window returns before it reads.
    copies: Vec<TempDir>,
}

impl Editor {
    /// Returns when the editor ends.
    pub(super) fn open(&mut self, destination: &Destination) -> Result<(), Problem> {
        let (program, options) = chosen_editor()?;
        let path = match &destination.source {
            Source::File(path) => existing(path)?,
            Source::Text(file) | Source::BuiltinDescription(file) => self
                .copy(file)
                .map_err(|error| Problem::io(format_args!("cannot copy {}", file.name), &error))?,
        };
        let mut command = Command::new(&program);
        command.args(options);
        command.args(position_arguments(&program, path, destination.line));
        match terminal::run(&mut command) {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(Problem::new(format!("{program} ended with {status}"))),
            Err(error) => {
                let action = format!("set $VISUAL or $EDITOR; cannot run {program}");
                Err(Problem::io(action, &error))
            }
        }
    }

    fn copy(&mut self, file: &TextFile) -> io::Result<PathBuf> {
        let folder = TempDir::with_prefix("dagdbg-read-only-")?;
        let name = Path::new(&file.name).file_name();
        let path = folder.path().join(name.unwrap_or("copy".as_ref()));
        fs::write(&path, &*file.text)?;
        fs::set_permissions(&path, Permissions::from_mode(READ_ONLY))?;
        self.copies.push(folder);
        Ok(path)
    }
}

/// The program and its options. They are split as a shell would, but no shell runs.
fn chosen_editor() -> Result<(String, Vec<String>), Problem> {
    for variable in ["VISUAL", "EDITOR"] {
        let words = shlex::split(&env::var(variable).unwrap_or_default()).ok_or_else(|| {
            Problem::new(format!("cannot read ${variable}: a quote is not closed"))
        })?;
        if let Some((program, options)) = words.split_first() {
            return Ok((program.clone(), options.to_vec()));
        }
    }
    Ok((FALLBACK.to_owned(), Vec::new()))
}

/// The path is absolute, so that no name can pass for an option.
fn existing(path: &Path) -> Result<PathBuf, Problem> {
    fs::metadata(path)
        .and_then(|_| path::absolute(path))
        .map_err(|error| files::cannot_read(&path.display().to_string(), &error))
}

fn position_arguments(program: &str, path: PathBuf, line: u32) -> Vec<OsString> {
    let mut joined = path.clone().into_os_string();
    joined.push(format!(":{line}"));
    match program.rsplit('/').next() {
        Some("code" | "code-insiders" | "codium" | "cursor") => vec!["--goto".into(), joined],
        Some("subl" | "zed" | "hx" | "helix") => vec![joined],
        _ => vec![format!("+{line}").into(), path.into()],
    }
}
