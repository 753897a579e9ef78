//! Writes the file with which someone else can repeat a function's run.

use std::path::{Path, PathBuf};

use dagdbg_llc::Job;

use crate::files;
use crate::problem::Problem;
use crate::producer::Reproducer;
use crate::text::printable;

/// A mangled name can be longer than a file's may be.
const MAX_NAME_LENGTH: usize = 60;

pub(super) fn write(job: &Job, function: &str) -> Result<Reproducer, Problem> {
    let reproducer = job.reproducer(function);
    let extension = job.module().extension();
    let comment = if extension == "mir" { '#' } else { ';' };
    // A file that is there may have been reduced further by now, so it is never replaced.
    let mut number = 1;
    loop {
        let path = path(&job.file_name, function, number).with_added_extension(extension);
        let command = for_shell(&reproducer.command(&path));
        let header = printable(&command).replace('\n', " ");
        let text = format!("{comment} {header}\n{}", reproducer.text);
        match std::fs::read(&path) {
            Ok(old) if old == text.as_bytes() => return Ok(Reproducer { path, command }),
            Ok(_) => number += 1,
            Err(_) => return files::create(&path, &text).map(|()| Reproducer { path, command }),
        }
    }
}

/// `stem.function` in the current folder, with a number from the second on.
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

pub(super) fn for_shell(words: &[String]) -> String {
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
