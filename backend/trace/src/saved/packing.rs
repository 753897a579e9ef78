//! A file as a list of parts, each of which holds JSON.
//!
//! After the first line come the [vocabulary](super::vocabulary) and the parts. Each is its length,
//! as eight bytes with the lowest first, and that many bytes of zlib, whose checksum tells of any
//! damage. A part has two zlib streams: the positions of its phrases, and its [`columns`].
//!
//! Version 1 has no vocabulary, and a part's one stream is plain JSON.

use std::io::{self, Read, Write};
use std::ops::Range;

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;

use super::vocabulary::{Gathering, Vocabulary};
use super::{Result, SavedRunError, columns, damaged};

pub(super) const SIGNATURE: &str = "dagdbg run ";
pub(super) const VERSION: u32 = 2;

/// Keeps a small file from filling the memory.
const MAX_BYTES: usize = 1 << 30;

/// JSON that is packed as far as it can be without the other parts. The default is an empty part.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Part {
    phrases: Vec<u8>,
    columns: Vec<u8>,
}

/// A file whose parts are unpacked on demand.
#[derive(Debug)]
pub(super) struct PackedFile {
    pub(super) version: u32,
    bytes: Vec<u8>,
    vocabulary: Vocabulary,
    /// Where the parts that have not been found yet begin.
    position: usize,
}

/// A saved run whose parts hold this JSON.
pub fn pack_json(parts: &[Vec<u8>]) -> Result<Vec<u8>> {
    let parts: Result<Vec<_>> = parts.iter().map(|json| Part::new(json)).collect();
    write(&parts?)
}

/// The JSON of each part of a saved run in which none is empty.
pub fn unpack_json(bytes: Vec<u8>) -> Result<Vec<Vec<u8>>> {
    let mut file = PackedFile::open(bytes)?;
    let mut parts = Vec::new();
    while file.has_more() {
        let part = file.next_part()?;
        parts.push(file.json(part)?);
    }
    Ok(parts)
}

impl Part {
    pub(super) fn new(json: &[u8]) -> Result<Self> {
        let (phrases, streams) = columns::split(within_limit(json)?);
        Ok(Self {
            phrases,
            columns: compress(&streams)?,
        })
    }
}

pub(super) fn write<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Result<Vec<u8>> {
    let mut vocabulary = Gathering::default();
    let mut body = Vec::new();
    for Part { phrases, columns } in parts {
        match phrases.is_empty() {
            true => append(&mut body, &[]),
            false => append(
                &mut body,
                &[&compress(&[vocabulary.add(phrases)])?, columns],
            ),
        }
    }
    let mut bytes = format!("{SIGNATURE}{VERSION}\n").into_bytes();
    append(&mut bytes, &[&compress(&[vocabulary.text])?]);
    bytes.extend(body);
    Ok(bytes)
}

fn append(bytes: &mut Vec<u8>, pieces: &[&[u8]]) {
    let part = pieces.concat();
    bytes.extend((part.len() as u64).to_le_bytes());
    bytes.extend(part);
}

impl PackedFile {
    pub(super) fn open(bytes: Vec<u8>) -> Result<Self> {
        let (version, position) = first_line(&bytes)?;
        let mut file = Self {
            version,
            bytes,
            vocabulary: Vocabulary::default(),
            position,
        };
        if version > 1 {
            let part = file.next_part()?;
            file.vocabulary = Vocabulary::new(decompress(&mut &file.bytes[part])?);
        }
        Ok(file)
    }

    pub(super) fn has_more(&self) -> bool {
        self.position < self.bytes.len()
    }

    /// Where the next part is.
    pub(super) fn next_part(&mut self) -> Result<Range<usize>> {
        let (length, rest) = self.bytes[self.position..]
            .split_first_chunk()
            .ok_or(SavedRunError::Cut)?;
        let start = self.position + length.len();
        let length = usize::try_from(u64::from_le_bytes(*length)).ok();
        let length = length.filter(|length| *length <= rest.len());
        self.position = start + length.ok_or(SavedRunError::Cut)?;
        Ok(start..self.position)
    }

    pub(super) fn json(&self, part: Range<usize>) -> Result<Vec<u8>> {
        let mut part = &self.bytes[part];
        if self.version == 1 {
            return decompress(&mut part);
        }
        let (positions, streams) = (decompress(&mut part)?, decompress(&mut part)?);
        let json = columns::join(self.vocabulary.phrases(&positions), &streams, MAX_BYTES);
        within_limit(json.ok_or_else(|| damaged("the streams of a part do not fit together"))?)
    }
}

/// The version, and where the line ends.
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

fn compress(streams: &[Vec<u8>]) -> Result<Vec<u8>> {
    if streams.iter().map(Vec::len).sum::<usize>() > MAX_BYTES {
        return Err(SavedRunError::TooLarge);
    }
    Ok(deflate(streams).expect("memory takes any bytes"))
}

fn deflate(streams: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    for stream in streams {
        encoder.write_all(stream)?;
        // This starts a new Huffman code, as the streams have little in common.
        encoder.flush()?;
    }
    encoder.finish()
}

/// Takes one zlib stream off the front of `packed`.
fn decompress(packed: &mut &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut decoder = ZlibDecoder::new(packed).take(MAX_BYTES as u64 + 1);
    match decoder.read_to_end(&mut bytes) {
        Ok(_) => within_limit(bytes),
        Err(_) => Err(damaged("a part does not match its checksum")),
    }
}

fn within_limit<Bytes: AsRef<[u8]>>(bytes: Bytes) -> Result<Bytes> {
    match bytes.as_ref().len() {
        ..=MAX_BYTES => Ok(bytes),
        _ => Err(SavedRunError::TooLarge),
    }
}
