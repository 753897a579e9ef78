//! A module's object file, linked with the driver, a harness and the helpers that it needs.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dagdbg_check::{Addresses, Reference};
use dagdbg_ir::{GlobalId, Module};
use dagdbg_llc::Cancel;
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use rustc_hash::FxHashMap;

use crate::driver;
use crate::harness::Harness;
use crate::helpers;
use crate::linker::{Descriptors, LinkError};
use crate::machine::Platform;
use crate::runner::Binary;
use crate::toolchain::Toolchain;

/// A helper may need others in turn, and each link tells only what is missing so far.
const MAX_LINKS: usize = 6;

/// The most memory that a module's variables may take.
const MAX_DATA: u64 = 256 << 20;

pub(crate) struct Executable {
    pub(crate) binary: Binary,
    /// The symbols that nothing but helpers, or stand-ins for missing ones, defines.
    pub(crate) supplied: Vec<String>,
    pub(crate) writable: Vec<Range<u64>>,
    descriptors: Descriptors,
}

impl Executable {
    /// The objects of the driver, its guard and the harness.
    pub(crate) fn own_objects(
        tools: &Toolchain,
        harness: &Harness,
        cancel: &Cancel,
    ) -> Result<[PathBuf; 3], String> {
        let (machine, settings) = (&tools.machine, &tools.settings);
        Ok([
            tools.compile_driver(&driver::text(machine, settings), "-O0", cancel)?,
            tools.compile_driver(&driver::guard(machine, settings), "-O1", cancel)?,
            tools.compile_harness(&harness.text, cancel)?,
        ])
    }

    /// The helpers are compiled with `level`, an option such as `-O0`.
    pub(crate) fn link(
        tools: &Toolchain,
        object: &Path,
        harness: &Harness,
        level: &str,
        cancel: &Cancel,
    ) -> Result<Self, String> {
        let [driver, guard, harness] = Self::own_objects(tools, harness, cancel)?;
        let (mut supplied, mut library) = (Vec::new(), None::<PathBuf>);
        for _ in 0..MAX_LINKS {
            let mut objects = vec![object, &driver, &guard, &harness];
            objects.extend(library.as_deref());
            match tools.linker.link(&objects, &tools.scratch, cancel) {
                Ok(path) => return Self::read(tools, path, supplied, cancel),
                Err(LinkError::Other(reason)) => return Err(reason),
                Err(LinkError::Undefined(mut names)) => {
                    names.sort();
                    names.dedup();
                    supplied.extend(names);
                }
            }
            let text = tools.helpers.text(&supplied, &tools.settings);
            library = Some(tools.compile_helpers(&text, level, cancel)?);
        }
        Err("its helpers need ever more helpers".to_owned())
    }

    fn read(
        tools: &Toolchain,
        path: PathBuf,
        supplied: Vec<String>,
        cancel: &Cancel,
    ) -> Result<Self, String> {
        let memory = tools.machine.memory();
        if matches!(tools.machine.platform, Platform::WebAssembly) {
            let mut symbols = tools.runner.exports(&path, cancel)?;
            // llc renames a `main` without parameters, and puts one with two in its place.
            if let Some(original) = symbols.remove("__original_main") {
                symbols.insert("main".to_owned(), original);
            }
            let writable = Vec::from_iter(Some(0..memory.arena.end));
            return Ok(Self {
                binary: Binary { path, symbols },
                supplied,
                writable,
                descriptors: Descriptors::default(),
            });
        }
        let bytes = std::fs::read(&path).map_err(|error| error.to_string())?;
        let file = object::File::parse(&*bytes).map_err(|error| error.to_string())?;
        let mut writable = Vec::from_iter(Some(memory.arena.clone()));
        for section in file
            .sections()
            .filter(|it| it.address() != 0 && it.name() != Ok(driver::SECTION))
        {
            let range = section.address()..section.address() + section.size();
            let is_in_the_way = range.end > memory.values.start && range.start < memory.arena.end;
            if is_in_the_way || section.size() > MAX_DATA {
                return Err("the module does not fit in memory beside dagdbg's harness".to_owned());
            }
            let is_data = matches!(
                section.kind(),
                SectionKind::Data | SectionKind::UninitializedData
            );
            writable.extend(is_data.then_some(range));
        }
        let mut symbols = FxHashMap::default();
        // The module's object is linked first, so its local symbols come before any namesakes.
        for symbol in file.symbols().filter(|it| {
            !it.is_undefined() && !matches!(it.kind(), SymbolKind::Tls | SymbolKind::File)
        }) {
            if let Ok(name) = symbol.name() {
                symbols
                    .entry(tools.machine.name_of_symbol(name))
                    .or_insert(symbol.address());
            }
        }
        let entry = symbols
            .get(driver::ENTRY)
            .ok_or("the linker left out its symbols")?;
        tools.linker.adapt(&path, &file, &bytes, *entry)?;
        Ok(Self {
            binary: Binary { path, symbols },
            supplied,
            writable,
            descriptors: Descriptors::of(&file),
        })
    }

    /// Where the instructions start of the function that has this address.
    pub(crate) fn code_of(&self, function: u64) -> u64 {
        const THUMB_BIT: u64 = 1;
        self.descriptors
            .code_of(function)
            .unwrap_or(function & !THUMB_BIT)
    }

    pub(crate) fn address(&self, module: &Module, id: GlobalId) -> Option<u64> {
        let name = module.global(id).name.text()?;
        let symbols = &self.binary.symbols;
        // Where symbols have no prefix, the byte 1 that would keep it away changes nothing.
        let bare = || symbols.get(name.strip_prefix('\u{1}')?);
        let own = symbols.get(&helpers::set_apart(name));
        own.or(symbols.get(name)).or_else(bare).copied()
    }

    /// The module's IR, with everything where it is here.
    pub(crate) fn reference(
        &self,
        module: &Arc<Module>,
        tools: &Toolchain,
    ) -> Result<Reference, String> {
        let globals = module
            .globals()
            .filter_map(|(id, _)| Some((id, self.address(module, id)?)));
        let addresses = Addresses {
            globals: globals.collect(),
            arena: tools.machine.memory().arena,
        };
        Reference::new(module.clone(), tools.layout.clone(), Some(addresses))
    }
}
