//! The text of the source files that a trace's debug information names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use dagdbg_trace::{Name, SourceFile, State, Timeline};

use crate::files;

/// No source file is larger, and a trace may name any file at all.
const MAX_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub(crate) struct SourceTexts(Vec<SourceText>);

pub(crate) struct SourceText {
    pub(crate) name: Name,
    pub(crate) path: PathBuf,
    pub(crate) lines: Vec<String>,
    /// Whether it is known not to be what was compiled.
    pub(crate) has_changed: bool,
}

impl SourceTexts {
    /// Reads those that are where the compiler had them, or else beside `input`.
    pub(crate) fn read(timeline: &Timeline, input: &Path) -> Self {
        let named = named_files(timeline);
        Self(
            named
                .iter()
                .filter_map(|it| SourceText::read(it, input))
                .collect(),
        )
    }

    pub(crate) fn first(&self) -> Option<&SourceText> {
        self.0.first()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&SourceText> {
        self.0.iter().find(|it| it.name == name)
    }
}

/// A log has no list of files, but its instructions have locations.
fn named_files(timeline: &Timeline) -> Vec<SourceFile> {
    let trace = timeline.trace();
    if let Some(sources) = &trace.sources {
        return sources.files.clone();
    }
    let code = trace.stages.iter().find_map(|stage| match &stage.state {
        State::Machine(code) => Some(code),
        _ => None,
    });
    let instructions = code.into_iter().flat_map(|it| it.instructions());
    let names = instructions
        .flat_map(|(_, it)| it.source_places())
        .map(|it| it.file);
    let file = |name| SourceFile {
        name,
        folder: Name::default(),
        checksum: Name::default(),
    };
    BTreeSet::from_iter(names).into_iter().map(file).collect()
}

impl SourceText {
    fn read(file: &SourceFile, input: &Path) -> Option<Self> {
        let recorded = Path::new(file.folder.as_str()).join(file.name.as_str());
        let beside = input.with_file_name(recorded.file_name()?);
        // A pipe would keep us waiting, and the files of the kernel claim to be empty.
        let is_plain = |path: &PathBuf| {
            path.metadata()
                .is_ok_and(|it| it.is_file() && (1..=MAX_BYTES).contains(&it.len()))
        };
        let path = [recorded, beside].into_iter().find(is_plain)?;
        let bytes = files::read_bytes(&file.name, files::open(&path).ok()?).ok()?;
        let checksum = format!("{:x}", md5::compute(&bytes));
        Some(Self {
            name: file.name.clone(),
            lines: files::decode(&bytes).lines().map(str::to_owned).collect(),
            has_changed: !file.checksum.is_empty() && file.checksum != checksum,
            path,
        })
    }
}
