//! Logs that someone already has.

mod crash;
mod index;
mod reader;
mod recording;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::os::unix::fs::FileExt;
use std::path::Path;

use dagdbg_trace::{FunctionTrace, Name};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub(crate) use reader::Reader;
pub(crate) use recording::Ending;

use crate::IselTable;
use crate::dag::Report;
use crate::syntax::heading::Heading;
use crate::syntax::node::split_label;
use crate::syntax::text::{clean, read_line};
use index::Entry;

const BUFFER_SIZE: usize = 256 << 10;

/// What llc or clang printed. Opening it only finds where each function's lines are; they are read
/// when its trace is asked for.
#[derive(Debug)]
pub struct Log {
    file: File,
    entries: Vec<Entry>,
}

impl Log {
    /// Whether text that starts with `start` is a log, and not a program.
    pub fn is_log(start: &[u8]) -> bool {
        let mut text = Vec::new();
        // What could be decoded is enough to go by.
        let _ = decoded(start).read_to_end(&mut text);
        text.split(|&byte| byte == b'\n').any(|line| {
            let line = clean(line);
            match Heading::parse(&line) {
                Some(Heading::Ir(_) | Heading::Assembly(_)) => false,
                Some(_) => true,
                None => {
                    let is_comment = line.trim_start().starts_with([';', '#', '/', '*']);
                    let is_node = split_label(&line).is_some() || Report::parse(&line).is_some();
                    !is_comment
                        && (is_node
                            || line.starts_with("Args: ")
                            || line.contains("Cannot select: "))
                }
            }
        })
    }

    /// Indexes the file at `path`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let mut mark = [0; 2];
        let can_seek = file.metadata()?.is_file() && file.read_at(&mut mark, 0).is_ok();
        if can_seek && !matches!(mark, [0xff, 0xfe] | [0xfe, 0xff]) {
            Self::index(file)
        } else {
            Self::read(file)
        }
    }

    /// Indexes a stream, which is kept in a temporary file and not in memory.
    pub fn read(input: impl Read) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut decoded(input), &mut file)?;
        file.rewind()?;
        Self::index(file)
    }

    fn index(file: File) -> io::Result<Self> {
        let entries = index::scan(BufReader::with_capacity(BUFFER_SIZE, &file))?;
        Ok(Self { file, entries })
    }

    /// The functions that reached the backend, in order. A log that names none has one without a
    /// name.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &Name> {
        self.entries.iter().map(|entry| &entry.name)
    }

    /// The position of the function that a fatal error names or interrupts.
    pub fn failed_function(&self) -> Option<usize> {
        self.entries.iter().position(|entry| entry.has_failed)
    }

    /// Reads the function at this position of [`functions`](Self::functions). `table` explains
    /// its failed matches.
    pub fn trace(&self, function: usize, table: Option<&IselTable>) -> io::Result<FunctionTrace> {
        let entry = self.entries.get(function).ok_or(io::ErrorKind::NotFound)?;
        let mut reader = Reader::new(entry.name.clone());
        let mut line = Vec::new();
        for range in &entry.ranges {
            let part = FileAt(&self.file, range.start).take(range.end - range.start);
            let mut part = BufReader::new(part);
            while read_line(&mut part, &mut line)? {
                reader.line(&clean(&line));
            }
        }
        Ok(reader.finish(Ending::EndOfLog, table))
    }
}

/// UTF-16, as PowerShell writes it, becomes UTF-8. Anything else passes unchanged.
fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .build(input)
}

/// Reads from an offset of its own, so that several threads can share the file.
struct FileAt<'a>(&'a File, u64);

impl Read for FileAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read_at(buffer, self.1)?;
        self.1 += length as u64;
        Ok(length)
    }
}
