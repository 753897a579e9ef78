//! What a program's file says about its code: symbols, and lines of source.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use dagdbg_trace::{Location, Stack, StackFrame};
use object::read::elf::{ElfFile64, Sym};
use object::{Endianness, Object, ObjectSection, ObjectSegment, ReadCache};
use rustc_hash::FxHashMap;

use super::hooks::{self, Site};
use crate::names;

/// The files that have been read, which serve every run of one build.
#[derive(Debug, Default)]
pub(crate) struct Binaries(Mutex<FxHashMap<PathBuf, Option<Arc<Binary>>>>);

#[derive(Debug)]
pub(crate) struct Binary {
    path: PathBuf,
    /// The address of the file's first byte.
    pub(super) base: u64,
    /// The tables that say how to unwind each function, with their addresses.
    pub(super) unwinding: [Option<Section>; 2],
    /// By rising address.
    functions: Vec<Function>,
    names: Vec<u8>,
    sites: OnceLock<Vec<Site>>,
    has_lines: bool,
    /// The frames that each address turned out to stand for.
    lines: Mutex<FxHashMap<u64, Vec<StackFrame>>>,
}

type Section = (Range<u64>, Arc<[u8]>);

#[derive(Debug)]
struct Function {
    addresses: Range<u64>,
    /// Where its symbol starts among the names.
    name: usize,
}

/// A stack whose lines have not been looked up, since that can take seconds in a debug build.
#[derive(Clone, Debug)]
pub(crate) struct Backtrace {
    /// Each frame's file, and an address in it.
    places: Vec<Option<(Arc<Binary>, u64)>>,
    /// What the symbols alone tell.
    pub(crate) brief: Arc<Stack>,
}

impl Binaries {
    /// `None` if it is no 64-bit ELF file.
    pub(super) fn get(&self, path: &Path) -> Option<Arc<Binary>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || Binary::read(path).map(Arc::new);
        known.entry(path.to_owned()).or_insert_with(read).clone()
    }
}

impl Binary {
    fn read(path: &Path) -> Option<Self> {
        let cache = ReadCache::new(File::open(path).ok()?);
        let file = ElfFile64::<Endianness, _>::parse(&cache).ok()?;
        let tables = [file.elf_symbol_table(), file.elf_dynamic_symbol_table()];
        let table = tables.into_iter().find(|it| !it.is_empty())?;
        let order = file.endian();
        let symbols = table
            .iter()
            .filter(|it| it.st_type() == object::elf::STT_FUNC && !it.is_undefined(order));
        let mut functions = Vec::from_iter(symbols.map(|it| Function {
            addresses: it.st_value(order)..it.st_value(order).saturating_add(it.st_size(order)),
            name: it.st_name(order) as usize,
        }));
        functions.sort_unstable_by_key(|it| it.addresses.start);
        let section = |name| {
            let section = file.section_by_name(name)?;
            Some((
                section.address()..section.address() + section.size(),
                section.data().ok()?.into(),
            ))
        };
        Some(Self {
            path: path.to_owned(),
            base: file
                .segments()
                .map(|it| it.address().saturating_sub(it.file_range().0))
                .min()?,
            unwinding: [".eh_frame", ".eh_frame_hdr"].map(section),
            functions,
            names: file
                .section_by_index(table.string_section())
                .ok()?
                .data()
                .ok()?
                .to_vec(),
            sites: OnceLock::new(),
            has_lines: file.section_by_name(".debug_line").is_some(),
            lines: Mutex::default(),
        })
    }

    fn name(&self, function: &Function) -> &[u8] {
        let rest = self.names.get(function.name..).unwrap_or_default();
        &rest[..memchr::memchr(0, rest).unwrap_or_default()]
    }

    /// Each function's symbol and address.
    pub(super) fn symbols(&self) -> impl Iterator<Item = (&[u8], u64)> {
        self.functions
            .iter()
            .map(|it| (self.name(it), it.addresses.start))
    }

    pub(super) fn sites(&self) -> &[Site] {
        self.sites.get_or_init(|| hooks::among(self.symbols()))
    }

    /// The function that has an address, if its symbol is there.
    fn frame(&self, address: u64) -> StackFrame {
        let later = self
            .functions
            .partition_point(|it| it.addresses.start <= address);
        let function = self.functions[..later]
            .last()
            .filter(|it| it.addresses.contains(&address));
        StackFrame {
            function: function.map(|it| names::readable(&String::from_utf8_lossy(self.name(it)))),
            location: None,
        }
    }

    /// The functions that were inlined at an address, and then the one that has it.
    fn frames(&self, address: u64, loader: &addr2line::Loader) -> Option<Vec<StackFrame>> {
        let (mut found, mut frames) = (loader.find_frames(address).ok()?, Vec::new());
        while let Some(frame) = found.next().ok()? {
            let name = frame.function.as_ref().and_then(|it| it.raw_name().ok());
            let place = frame.location.and_then(|it| it.file.zip(it.line));
            frames.push(StackFrame {
                function: name.map(|it| names::readable(&it)),
                location: place.map(|(file, line)| Location {
                    file: file.into(),
                    line,
                }),
            });
        }
        // Line tables alone name a function without its class, which its symbol has.
        let (outermost, own) = (frames.last_mut()?, self.frame(address).function);
        if outermost.function.is_none() || own.as_ref().is_some_and(|it| it.contains("::")) {
            outermost.function = own;
        }
        Some(frames)
    }
}

impl Backtrace {
    pub(super) fn new(places: Vec<Option<(Arc<Binary>, u64)>>) -> Self {
        let frames = places.iter().map(|place| match place {
            Some((binary, address)) => binary.frame(*address),
            None => names::UNNAMED,
        });
        Self {
            brief: names::trimmed(frames).into(),
            places,
        }
    }

    /// The stack of each, with files, lines and inlined functions where the program has them.
    pub(crate) fn with_lines(all: &[Self]) -> Vec<Arc<Stack>> {
        let mut loaders = FxHashMap::default();
        let mut frames_at = |binary: &Binary, address: u64| {
            let mut known = binary.lines.lock().unwrap_or_else(PoisonError::into_inner);
            let look_up = || {
                let open = || {
                    binary
                        .has_lines
                        .then(|| addr2line::Loader::new(&binary.path).ok())?
                };
                let loader = loaders.entry(binary.path.clone()).or_insert_with(open);
                let frames = loader.as_ref().and_then(|it| binary.frames(address, it));
                frames.unwrap_or_else(|| vec![binary.frame(address)])
            };
            known.entry(address).or_insert_with(look_up).clone()
        };
        let mut stack = |backtrace: &Self| {
            let frames = backtrace.places.iter().flat_map(|place| match place {
                Some((binary, address)) => frames_at(binary, *address),
                None => vec![names::UNNAMED],
            });
            Arc::new(names::trimmed(frames))
        };
        all.iter().map(&mut stack).collect()
    }
}
