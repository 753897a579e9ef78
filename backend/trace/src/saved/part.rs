//! One part of a saved run: the JSON that [`schema`](super::schema) describes, sorted into
//! [`columns`], and compressed by zlib, whose checksum tells of any damage. Version 1 has no columns.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Result, SavedRunError, columns, damaged};

/// Keeps a small file from filling the memory.
const MAX_BYTES: usize = 1 << 30;

/// A part of a saved run that holds this JSON.
pub fn pack_json(json: &[u8]) -> Result<Vec<u8>> {
    let streams = columns::split(json);
    if json.len().max(streams.iter().map(Vec::len).sum()) > MAX_BYTES {
        return Err(SavedRunError::TooLarge);
    }
    Ok(compress(&streams).expect("memory takes any bytes"))
}

/// The JSON that a part of a saved run holds, in the current version of the format.
pub fn unpack_json(part: &[u8]) -> Result<Vec<u8>> {
    let json = columns::join(&decompress(part)?, MAX_BYTES);
    within_limit(json.ok_or_else(|| damaged("the streams of a part do not fit together"))?)
}

pub(super) fn pack(stored: &impl Serialize) -> Result<Vec<u8>> {
    pack_json(&serde_json::to_vec(stored).expect("the schema has no maps"))
}

pub(super) fn unpack<T: DeserializeOwned>(part: &[u8], version: u32) -> Result<T> {
    let json = match version {
        1 => decompress(part)?,
        _ => unpack_json(part)?,
    };
    serde_json::from_slice(&json).map_err(damaged)
}

fn compress(streams: &[Vec<u8>]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    for stream in streams {
        encoder.write_all(stream)?;
        // This starts a new Huffman code, as the streams have little in common.
        encoder.flush()?;
    }
    encoder.finish()
}

fn decompress(part: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut decoder = ZlibDecoder::new(part).take(MAX_BYTES as u64 + 1);
    match decoder.read_to_end(&mut bytes) {
        Ok(_) => within_limit(bytes),
        Err(_) => Err(damaged("a part does not match its checksum")),
    }
}

fn within_limit(bytes: Vec<u8>) -> Result<Vec<u8>> {
    match bytes.len() {
        ..=MAX_BYTES => Ok(bytes),
        _ => Err(SavedRunError::TooLarge),
    }
}
