//! Gives a trace the source location of each line of its IR.

use std::sync::{Arc, OnceLock};

use dagdbg_ir::{DebugInfo, DebugPlace};
use dagdbg_trace::{FunctionTrace, Listing, SourceFile, SourcePlace, Sources, StageName, State};

pub(super) struct Locator {
    text: Arc<str>,
    /// The same program, compiled once more with line tables. The backend never sees it, so those
    /// cannot change the code.
    twin: Option<Arc<str>>,
    info: OnceLock<Option<DebugInfo>>,
}

impl Locator {
    pub(super) fn new(text: Arc<str>, twin: Option<Arc<str>>) -> Self {
        Self {
            text,
            twin,
            info: OnceLock::new(),
        }
    }

    pub(super) fn locate(&self, mut trace: FunctionTrace) -> FunctionTrace {
        trace.sources = self.sources(&trace);
        trace
    }

    fn sources(&self, trace: &FunctionTrace) -> Option<Sources> {
        let read = || DebugInfo::read(&self.text).or_else(|| DebugInfo::read(self.twin.as_ref()?));
        let info = self.info.get_or_init(read).as_ref()?;
        let State::Ir(listing) = &trace.stage(&StageName::IR)?.state else {
            return None;
        };
        let mut sources = Sources {
            files: Vec::new(),
            places: vec![Vec::new(); trace.ir()?.lines.len()],
        };
        for (line, position) in same_lines(info, listing)?.into_iter().zip(0..) {
            let places = info
                .places(line)
                .into_iter()
                .map(|it| place(it, &mut sources.files))
                .collect();
            let own = listing
                .counterpart(position)
                .and_then(|it| sources.places.get_mut(it.0 as usize));
            if let Some(own) = own {
                *own = places;
            }
        }
        (!sources.files.is_empty()).then_some(sources)
    }
}

/// The lines of a function in the text that has the locations, if they are the same instructions.
fn same_lines<'i>(info: &'i DebugInfo, listing: &Listing) -> Option<Vec<&'i str>> {
    let lines = info.lines_from_definition(listing.lines.first()?)?;
    let lines = Vec::from_iter(lines.take(listing.lines.len()));
    let mut pairs = lines.iter().zip(&listing.lines);
    pairs
        .all(|(a, b)| first_words(a).eq(first_words(b)))
        .then_some(lines)
}

/// The result and the opcode of an instruction. What follows may have other numbers in each text.
fn first_words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split([' ', '\t', ',']).filter(|it| !it.is_empty());
    words
        .take_while(|it| !it.starts_with(['!', '#', ';', '@']))
        .take(3)
}

fn place(place: DebugPlace, files: &mut Vec<SourceFile>) -> SourcePlace {
    let position = files.iter().position(|it| it.name == place.file.name);
    let position = position.unwrap_or_else(|| {
        files.push(SourceFile {
            name: place.file.name.into(),
            folder: place.file.folder.into(),
            checksum: place.file.checksum.unwrap_or_default().into(),
        });
        files.len() - 1
    });
    SourcePlace {
        file: files[position].name.clone(),
        line: place.line,
        column: place.column,
        function: place.function.into(),
    }
}
