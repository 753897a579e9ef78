//! Records as bytes, which are much quicker to read than their description.
//!
//! The form is for one build of this crate, and is no file format.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::names::Names;
use crate::{Location, Record, RecordId, Records, Value};

/// Most of the text is the names of classes and fields. Each is stored, and allocated, only once.
#[derive(Serialize, Deserialize)]
struct Packed {
    words: Vec<Arc<str>>,
    records: Vec<PackedRecord>,
    by_name: Names<Arc<str>, RecordId>,
    by_class: FxHashMap<Arc<str>, Vec<RecordId>>,
}

/// A position in [`Packed::words`].
type Word = usize;

#[derive(Serialize, Deserialize)]
struct PackedRecord {
    name: Arc<str>,
    is_anonymous: bool,
    location: (Word, u32, u32),
    classes: Vec<Word>,
    fields: Vec<(Word, Value)>,
}

impl Records {
    /// What [`Self::from_bytes`] reads.
    pub fn into_bytes(self) -> Vec<u8> {
        let (mut words, mut positions) = (Vec::new(), FxHashMap::default());
        let mut word = |text: Arc<str>| {
            *positions.entry(text).or_insert_with_key(|text| {
                words.push(text.clone());
                words.len() - 1
            })
        };
        let pack = |record: Record| {
            let Location { file, line, column } = record.location;
            let fields = record.fields.into_iter();
            PackedRecord {
                name: record.name,
                is_anonymous: record.is_anonymous,
                location: (word(file), line, column),
                classes: record.classes.into_iter().map(&mut word).collect(),
                fields: fields.map(|(name, value)| (word(name), value)).collect(),
            }
        };
        let packed = Packed {
            records: self.all.into_iter().map(pack).collect(),
            words,
            by_name: self.by_name,
            by_class: self.by_class,
        };
        postcard::to_allocvec(&packed).expect("records hold only plain data")
    }

    /// The records again. It panics on bytes that [`Self::into_bytes`] did not make.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let packed: Packed = postcard::from_bytes(bytes).expect("these are packed records");
        let text = |word: Word| packed.words[word].clone();
        let unpack = |record: PackedRecord| {
            let (file, line, column) = record.location;
            let fields = record.fields.into_iter();
            Record {
                name: record.name,
                is_anonymous: record.is_anonymous,
                location: Location {
                    file: text(file),
                    line,
                    column,
                },
                classes: record.classes.into_iter().map(text).collect(),
                fields: fields.map(|(name, value)| (text(name), value)).collect(),
            }
        };
        Self {
            all: packed.records.into_iter().map(unpack).collect(),
            by_name: packed.by_name,
            by_class: packed.by_class,
        }
    }
}
