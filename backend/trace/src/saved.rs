//! A run in a file.
//!
//! The file starts with the line `dagdbg run 2`, which ends in the format's version. Its
//! [parts](packing) are the [`Contents`], then two for each function, with its target and with the
//! rest of its trace. The target's part is empty if it would repeat the one before. So a function
//! can be read without the others.
//!
//! Version 1 has one part for each function, which includes the target.

mod check;
mod columns;
mod machine;
mod mirror;
mod node;
mod packing;
mod schema;
mod tables;
mod vocabulary;

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{FunctionTrace, Name};
use mirror::Mirror;
use packing::{PackedFile, Part, SIGNATURE, VERSION};
pub use packing::{pack_json, unpack_json};
use tables::{Reader, StoredFunction, Writer};

/// A saved run, whose functions are unpacked on demand.
#[derive(Debug)]
pub struct SavedRun {
    file: PackedFile,
    contents: Contents,
    parts: Vec<Parts>,
}

/// Where in the file a function is.
#[derive(Debug)]
struct Parts {
    target: Option<Range<usize>>,
    trace: Range<usize>,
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

/// A function's parts of a file.
#[derive(Debug)]
pub struct PackedTrace {
    target: Part,
    rest: Part,
}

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
        let (mut parts, empty) = (vec![&contents], Part::default());
        let mut last_target = None;
        for PackedTrace { target, rest } in traces {
            let is_repeated = last_target.replace(target) == Some(target);
            parts.extend([if is_repeated { &empty } else { target }, rest]);
        }
        packing::write(parts)
    }

    /// Reads a file's contents, and sees that all its parts are there.
    pub fn open(bytes: Vec<u8>) -> Result<Self> {
        let mut file = PackedFile::open(bytes)?;
        let contents: schema::Contents = unpack(file.next_part()?, &file)?;
        let contents: Contents = contents.restore(&Reader::default())?;
        let (mut parts, mut target) = (Vec::new(), None);
        for _ in &contents.functions {
            if file.version > 1 {
                target = Some(file.next_part()?)
                    .filter(|it| !it.is_empty())
                    .or(target);
            }
            parts.push(Parts {
                target: target.clone(),
                trace: file.next_part()?,
            });
        }
        if file.has_more() {
            return Err(damaged("something follows its last function"));
        }
        Ok(Self {
            file,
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
        let Parts { target, trace } = &self.parts[function];
        let mut stored: StoredFunction = unpack(trace.clone(), &self.file)?;
        if let Some(target) = target {
            *stored.target() = Some(unpack(target.clone(), &self.file)?);
        }
        let trace = stored.restore(self.file.version)?;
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
        let mut stored = StoredFunction::store(trace);
        Ok(Self {
            target: pack(&stored.target().take())?,
            rest: pack(&stored)?,
        })
    }
}

fn damaged(what: impl ToString) -> SavedRunError {
    SavedRunError::Damaged(what.to_string())
}

fn pack(stored: &impl Serialize) -> Result<Part> {
    Part::new(&serde_json::to_vec(stored).expect("the schema has no maps"))
}

fn unpack<T: DeserializeOwned>(part: Range<usize>, file: &PackedFile) -> Result<T> {
    serde_json::from_slice(&file.json(part)?).map_err(damaged)
}
