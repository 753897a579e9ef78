//! Programs and libraries as files.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub(super) fn is_script(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = File::open(path).and_then(|file| file.read_exact_at(&mut start, 0));
    read.is_ok() && start == *b"#!"
}

/// Whether a linker is visibly not done with the file: it is empty, its start is still blank, or
/// it ends before the table of sections that an ELF file ends with.
pub(super) fn is_unfinished(path: &Path) -> bool {
    let Ok(file) = File::open(path) else {
        return false;
    };
    let mut header = [0; 64];
    let Ok(length) = file.read_at(&mut header, 0) else {
        return false;
    };
    match header {
        [0, 0, 0, 0, ..] => true,
        [0x7f, b'E', b'L', b'F', ..] if length < header.len() => true,
        // 64 bits, little-endian.
        [0x7f, b'E', b'L', b'F', 2, 1, ..] => {
            let field = |start: usize, size: usize| {
                header[start..start + size]
                    .iter()
                    .rfold(0, |value, &byte| value << 8 | u64::from(byte))
            };
            let (table, entry_size, entries) = (field(0x28, 8), field(0x3a, 2), field(0x3c, 2));
            file.metadata()
                .is_ok_and(|file| file.len() < table.saturating_add(entry_size * entries))
        }
        _ => false,
    }
}

/// Reads a line of the dynamic loader's list: `libLLVM.so => /usr/lib/libLLVM.so (0x7f…)`.
pub(super) fn llvm_library(line: &str) -> Option<PathBuf> {
    let (name, rest) = line.split_once(" => ")?;
    let (path, _) = rest.rsplit_once(" (")?;
    name.contains("LLVM").then(|| path.into())
}
