//! A run in a file.
//!
//! The file starts with the line `dagdbg run 2`, which ends in the format's version. Parts follow:
//! the [`Contents`], then one for each function. A part is its length, as eight bytes with the
//! lowest first, and that many bytes of zlib, which hold the JSON that [`schema`] describes. So a
//! function can be read without the others, and zlib's checksum tells of any damage to it.

mod check;
mod machine;
mod mirror;
mod node;
mod schema;
mod tables;

use std::io::{self, BufWriter, Read};
use std::ops::Range;

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{FunctionTrace, Name};
use mirror::Mirror;
use tables::{Reader, StoredFunction, Writer};

const SIGNATURE: &str = "dagdbg run ";
const VERSION: u32 = 2;
/// Compressing is most of the work of saving, so this favours speed.
const COMPRESSION: Compression = Compression::new(2);
/// How much JSON is compressed at a time.
const CHUNK_BYTES: usize = 1 << 16;
/// Keeps a small file from filling the memory.
const MAX_PART_BYTES: u64 = 1 << 30;

/// A saved run, whose functions are unpacked on demand.
#[derive(Debug)]
pub struct SavedRun {
    bytes: Vec<u8>,
    version: u32,
    contents: Contents,
    parts: Vec<Range<usize>>,
}

/// What a saved run has besides its traces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents {
    /// The name of the file that was compiled.
    pub file: String,
    /// What it was compiled for.
    pub target: String,
    /// Something about the run that the user may not expect.
    pub note: Option<String>,
    /// The functions, in order.
    pub functions: Vec<SavedFunction>,
    /// The assembly that no trace holds.
    pub assembly: ModuleAssembly,
}

/// What is known about a function before it is unpacked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedFunction {
    /// Its name.
    pub name: Name,
    /// Whether its trace ends in a failure.
    pub fails: bool,
}

/// How to get the assembly of a whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleAssembly {
    /// It is that of the functions, and then this.
    Data(String),
    /// It is this.
    Whole(String),
    /// The compiler failed on the file as a whole.
    Failed {
        /// The function that it was working on.
        function: Option<String>,
        /// What it said.
        message: String,
    },
    /// There is none, for this reason.
    Refused(String),
}

/// A function's part of a file.
#[derive(Debug)]
pub struct PackedTrace(Vec<u8>);

/// Why a run cannot be saved or opened. It displays as the rest of a sentence about the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SavedRunError {
    /// A later release wrote it, in this version of the format.
    #[error("is in version {0} of the format, and this dagdbg reads only up to version {VERSION}")]
    Newer(u32),
    /// Its end is missing.
    #[error("is cut short")]
    Cut,
    /// It is not as it was written. This is what gave it away.
    #[error("is damaged: {0}")]
    Damaged(String),
    /// A part is larger than any reader accepts.
    #[error("has a part of more than 1 GiB")]
    TooLarge,
}

type Result<T> = std::result::Result<T, SavedRunError>;

impl SavedRun {
    /// Whether a file that starts with these bytes is a saved run, of any version.
    pub fn is_saved_run(start: &[u8]) -> bool {
        start.starts_with(SIGNATURE.as_bytes())
    }

    /// The file for a run, which needs one trace for each function of its contents.
    pub fn write(contents: &Contents, traces: &[PackedTrace]) -> Result<Vec<u8>> {
        let contents = pack(&schema::Contents::store(contents, &mut Writer::default()))?;
        let mut bytes = format!("{SIGNATURE}{VERSION}\n").into_bytes();
        for part in std::iter::once(&contents).chain(traces.iter().map(|trace| &trace.0)) {
            bytes.extend((part.len() as u64).to_le_bytes());
            bytes.extend(part);
        }
        Ok(bytes)
    }

    /// Reads a file's contents, and sees that all its parts are there.
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let (version, start) = first_line(&bytes)?;
        let first = part_at(&bytes, start)?;
        let mut end = first.end;
        let contents: Contents =
            unpack::<schema::Contents>(&bytes[first])?.restore(&Reader::default())?;
        let mut parts = Vec::new();
        for _ in &contents.functions {
            let part = part_at(&bytes, end)?;
            end = part.end;
            parts.push(part);
        }
        if end != bytes.len() {
            return Err(damaged("something follows its last function"));
        }
        Ok(Self {
            bytes,
            version,
            contents,
            parts,
        })
    }

    /// What the run has besides its traces.
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// Unpacks a function. It panics on a position that the contents do not have.
    pub fn trace(&self, function: usize) -> Result<FunctionTrace> {
        let part = &self.bytes[self.parts[function].clone()];
        let trace = unpack::<StoredFunction>(part)?.restore(self.version)?;
        if trace.name != self.contents.functions[function].name {
            return Err(damaged("a function is not the one that the contents name"));
        }
        check::positions(&trace)?;
        Ok(trace)
    }
}

impl PackedTrace {
    /// Packs a trace.
    pub fn new(trace: &FunctionTrace) -> Result<Self> {
        pack(&StoredFunction::store(trace)).map(Self)
    }
}

fn damaged(what: impl ToString) -> SavedRunError {
    SavedRunError::Damaged(what.to_string())
}

/// The version, and where the parts begin.
fn first_line(bytes: &[u8]) -> Result<(u32, usize)> {
    let end = bytes.iter().position(|&byte| byte == b'\n');
    let line = &bytes[..end.ok_or(SavedRunError::Cut)?];
    if line.ends_with(b"\r") {
        return Err(damaged("its line ends were changed, as if it were text"));
    }
    let version = || {
        str::from_utf8(line)
            .ok()?
            .strip_prefix(SIGNATURE)?
            .parse()
            .ok()
    };
    match version() {
        Some(version @ 1..=VERSION) => Ok((version, line.len() + 1)),
        Some(version) if version > VERSION => Err(SavedRunError::Newer(version)),
        _ => Err(damaged("its first line names no version")),
    }
}

fn part_at(bytes: &[u8], position: usize) -> Result<Range<usize>> {
    let (length, rest) = bytes[position..]
        .split_first_chunk()
        .ok_or(SavedRunError::Cut)?;
    let start = position + length.len();
    match usize::try_from(u64::from_le_bytes(*length)) {
        Ok(length) if length <= rest.len() => Ok(start..start + length),
        _ => Err(SavedRunError::Cut),
    }
}

fn pack(stored: &impl Serialize) -> Result<Vec<u8>> {
    let encoder = compress(stored).expect("memory takes any bytes, and the schema has no maps");
    match encoder.total_in() {
        ..=MAX_PART_BYTES => Ok(encoder.finish().expect("memory takes any bytes")),
        _ => Err(SavedRunError::TooLarge),
    }
}

fn compress(stored: &impl Serialize) -> io::Result<ZlibEncoder<Vec<u8>>> {
    let encoder = ZlibEncoder::new(Vec::new(), COMPRESSION);
    let mut json = BufWriter::with_capacity(CHUNK_BYTES, encoder);
    serde_json::to_writer(&mut json, stored)?;
    Ok(json.into_inner()?)
}

fn unpack<T: DeserializeOwned>(part: &[u8]) -> Result<T> {
    let mut json = Vec::new();
    let mut decoder = ZlibDecoder::new(part).take(MAX_PART_BYTES + 1);
    match decoder.read_to_end(&mut json) {
        Ok(_) if decoder.limit() == 0 => Err(SavedRunError::TooLarge),
        Ok(_) => serde_json::from_slice(&json).map_err(damaged),
        Err(_) => Err(damaged("a part does not match its checksum")),
    }
}
