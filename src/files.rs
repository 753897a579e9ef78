//! The one place where the user's files are read and written.

mod text;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::problem::Problem;
use crate::text::TextFile;

/// Keeps an endless stream from filling the memory.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) fn read(path: &Path) -> Result<TextFile, Problem> {
    let (name, file) = (path.display().to_string(), open(path)?);
    let size = file.metadata().map_or(0, |it| it.len());
    let bytes = read_sized(&name, file, size)?;
    text::read(name, &bytes)
}

pub(crate) fn open(path: &Path) -> Result<File, Problem> {
    File::open(path).map_err(|error| cannot_read(&path.display().to_string(), &error))
}

pub(crate) fn read_bytes(name: &str, reader: impl Read) -> Result<Vec<u8>, Problem> {
    read_sized(name, reader, 0)
}

fn read_sized(name: &str, reader: impl Read, least_size: u64) -> Result<Vec<u8>, Problem> {
    if least_size <= MAX_BYTES {
        let mut bytes = Vec::with_capacity(least_size as usize);
        let read = reader.take(MAX_BYTES + 1).read_to_end(&mut bytes);
        if read.map_err(|error| cannot_read(name, &error))? as u64 <= MAX_BYTES {
            return Ok(bytes);
        }
    }
    Err(Problem::new(format!("{name} is larger than 1 GiB")))
}

pub(crate) fn read_from(name: String, reader: impl Read) -> Result<TextFile, Problem> {
    let bytes = read_bytes(&name, reader)?;
    text::read(name, &bytes)
}

/// For a file that is only shown, so that no byte of it is an error.
pub(crate) fn decode(saved: &[u8]) -> String {
    let mut bytes = Vec::new();
    // Memory can always be read.
    let _ = dagdbg_llc::decoded(saved).and_then(|mut text| text.read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(crate) fn cannot_read(name: &str, error: &io::Error) -> Problem {
    Problem::io(format_args!("cannot read {name}"), error)
}

/// Whether two paths lead to one existing file.
pub(crate) fn is_same(first: &Path, second: &Path) -> bool {
    matches!((first.canonicalize(), second.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Writes a file whole or not at all.
pub(crate) fn replace(path: &Path, text: impl AsRef<[u8]>) -> Result<(), Problem> {
    let text = text.as_ref();
    let write = || {
        let old = fs::metadata(path).ok();
        // Renaming over a device such as /dev/null would remove it.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fs::write(path, text);
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let draft = draft(&path, text)?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(|error| cannot_write(path, &error))
}

/// Writes a file whole, unless it exists.
pub(crate) fn create(path: &Path, text: &str) -> Result<(), Problem> {
    let write = || Ok(draft(path, text)?.persist_noclobber(path).map(drop)?);
    write().map_err(|error: io::Error| match error.kind() {
        io::ErrorKind::AlreadyExists => Problem::new(format!("{} already exists", path.display())),
        _ => cannot_write(path, &error),
    })
}

/// A temporary file that one rename can turn into `path`.
fn draft(path: &Path, text: impl AsRef<[u8]>) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    // The library's own way of creating it would make it private to its owner.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(text.as_ref())?;
    Ok(draft)
}

pub(crate) fn cannot_write(path: &Path, error: &io::Error) -> Problem {
    Problem::io(format_args!("cannot write {}", path.display()), error)
}
