//! Logs that someone already has.

mod crash;
mod culprit;
mod index;
mod margin;
mod reader;
mod recognize;
mod recording;

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use dagdbg_trace::{FunctionTrace, Name};

pub(crate) use reader::{Reader, machine_lines, node_lines};
pub(crate) use recording::{Ending, Recording};

use crate::IselTable;
use crate::encoding::{decoded, needs_no_decoding};
use crate::syntax::text::{clean, read_line};
use index::{Entry, Index};

const BUFFER_SIZE: usize = 256 << 10;

/// The rest of a longer stream is left unread, so that it cannot fill the disk.
const MAX_STREAM_SIZE: u64 = 8 << 30;

/// A stage whose log has this many bytes is looked at for a loop.
const LONG_STAGE: u64 = 256 << 10;

/// What llc or clang printed. Opening it only finds where each function's lines are; they are read
/// when its trace is asked for.
#[derive(Debug)]
pub struct Log {
    file: File,
    entries: Vec<Entry>,
    is_cut_off: bool,
}

impl Log {
    /// Reads as much of `input` as it takes to tell a log from a program. Returns whether it is a
    /// log, and the bytes that were read.
    pub fn recognize(input: impl Read) -> io::Result<(bool, Vec<u8>)> {
        recognize::read_start(input)
    }

    /// Indexes the file at `path`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let can_seek = file.metadata()?.is_file();
        if can_seek && needs_no_decoding(FileAt(&file, 0)).unwrap_or(false) {
            Self::index(file)
        } else {
            Self::read(file)
        }
    }

    /// Indexes a stream, which is kept in a temporary file and not in memory. It is read to its
    /// end, or until it shows a loop that would never end.
    pub fn read(input: impl Read) -> io::Result<Self> {
        let file = tempfile::tempfile()?;
        let mut input = BufReader::new(decoded(input)?.take(MAX_STREAM_SIZE));
        let mut copy = BufWriter::new(&file);
        let mut index = Index::default();
        let mut line = Vec::new();
        let mut patience = LONG_STAGE;
        while read_line(&mut input, &mut line)? {
            copy.write_all(&line)?;
            index.line(&line);
            let stage = index.last_part();
            if stage.end - stage.start < LONG_STAGE {
                patience = LONG_STAGE;
            } else if stage.end - stage.start > patience {
                patience *= 4;
                copy.flush()?;
                let (reader, _) = read_parts(&file, Name::default(), &[stage])?;
                if reader.recording.is_looping() {
                    break;
                }
            }
        }
        copy.flush()?;
        drop(copy);
        let is_cut_off = input.get_ref().limit() == 0;
        let entries = index.finish();
        Ok(Self {
            file,
            entries,
            is_cut_off,
        })
    }

    fn index(file: File) -> io::Result<Self> {
        let mut input = BufReader::with_capacity(BUFFER_SIZE, &file);
        let mut index = Index::default();
        let mut line = Vec::new();
        while read_line(&mut input, &mut line)? {
            index.line(&line);
        }
        let entries = index.finish();
        Ok(Self {
            file,
            entries,
            is_cut_off: false,
        })
    }

    /// The functions that reached the backend, in order. A log that names none has one called
    /// `<unnamed>`.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &Name> {
        self.entries.iter().map(|entry| &entry.name)
    }

    /// The position of the function that the log ends with. If llc failed, it failed there.
    pub fn last_function(&self) -> usize {
        let end = |position: &usize| self.entries[*position].ranges.last().map(|range| range.end);
        (0..self.entries.len()).max_by_key(end).unwrap_or(0)
    }

    /// Reads the function at this position of [`functions`](Self::functions). `table` explains
    /// its failed matches.
    pub fn trace(&self, function: usize, table: Option<&IselTable>) -> io::Result<FunctionTrace> {
        let entry = self.entries.get(function).ok_or(io::ErrorKind::NotFound)?;
        let (reader, unread) = read_parts(&self.file, entry.name.clone(), &entry.ranges)?;
        let mut trace = reader.into_recording().trace(Ending::EndOfLog, table);
        trace.notes.extend(self.note_on_unread(&unread)?);
        if self.is_cut_off {
            let limit = MAX_STREAM_SIZE >> 30;
            trace.notes.push(format!(
                "Only the first {limit} GiB of this stream were read"
            ));
        }
        Ok(trace)
    }

    /// `offsets` are those of the lines' starts.
    fn note_on_unread(&self, offsets: &[u64]) -> io::Result<Option<String>> {
        const MAX_NAMED: usize = 8;
        let mut numbers = Vec::new();
        let (mut start, mut number) = (0, 1);
        for &offset in offsets.iter().take(MAX_NAMED) {
            let between = BufReader::new(FileAt(&self.file, start).take(offset - start));
            (start, number) = (offset, number + between.split(b'\n').count());
            numbers.push(number.to_string());
        }
        let lines = match offsets.len() {
            0 => return Ok(None),
            1 => format!("Line {}", numbers[0]),
            2..=MAX_NAMED => format!("Lines {}", numbers.join(", ")),
            count => format!(
                "Lines {} and {} more",
                numbers.join(", "),
                count - MAX_NAMED
            ),
        };
        Ok(Some(format!(
            "{lines} could not be read as part of a DAG, so nodes or operands may be missing"
        )))
    }
}

/// Also returns the offsets of the lines that stand within a DAG and could not be read.
fn read_parts(file: &File, function: Name, parts: &[Range<u64>]) -> io::Result<(Reader, Vec<u64>)> {
    let mut reader = Reader::new(function);
    let (mut line, mut unread) = (Vec::new(), Vec::new());
    for part in parts {
        let mut offset = part.start;
        let mut part = BufReader::new(FileAt(file, part.start).take(part.end - part.start));
        while read_line(&mut part, &mut line)? {
            reader.line(&clean(margin::strip(&line)));
            unread.extend(reader.has_skipped_line().then_some(offset));
            offset += line.len() as u64;
        }
    }
    Ok((reader, unread))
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
