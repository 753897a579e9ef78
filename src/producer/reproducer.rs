//! A file with which someone else can repeat a function's run, and the command for it.

use std::path::{Path, PathBuf};

use dagdbg_llc::Module;

use crate::files;
use crate::problem::Problem;

/// A mangled name can be longer than a file's may be.
const MAX_NAME_LENGTH: usize = 60;

pub(crate) struct Reproducer {
    pub(crate) path: PathBuf,
    /// For a shell.
    pub(crate) command: String,
}

/// Writes `module` into the current folder, named after the user's file and the function. A file
/// that is there may have been worked on by now, so it is never replaced.
pub(crate) fn create(file: &str, function: &str, module: &str) -> Result<PathBuf, Problem> {
    let extension = match Module::is_machine_ir(module) {
        true => "mir",
        false => "ll",
    };
    let mut number = 1;
    loop {
        let path = path(file, function, number).with_added_extension(extension);
        match std::fs::read(&path) {
            Ok(old) if old == module.as_bytes() => return Ok(path),
            Ok(_) => number += 1,
            Err(_) => return files::create(&path, module).map(|()| path),
        }
    }
}

/// `stem.function`, with a number from the second on.
fn path(file: &str, function: &str, number: u32) -> PathBuf {
    let plain = |text: &str| -> String {
        let is_plain = |it: &char| it.is_ascii_alphanumeric() || "_-".contains(*it);
        let characters = text.trim_start_matches('-').chars().filter(is_plain);
        characters.take(MAX_NAME_LENGTH).collect()
    };
    let stem = Path::new(file).file_stem().unwrap_or_default();
    let (stem, function) = (plain(&stem.to_string_lossy()), plain(function));
    match number {
        1 => format!("{stem}.{function}").into(),
        _ => format!("{stem}.{function}-{number}").into(),
    }
}

pub(crate) fn for_shell(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| quote(word))).join(" ")
}

/// `shlex` would put quotes around every option that has a `=` or a comma.
fn quote(word: &str) -> String {
    let is_safe = |it: char| it.is_ascii_alphanumeric() || "-_=+,./:@".contains(it);
    if !word.is_empty() && word.chars().all(is_safe) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
