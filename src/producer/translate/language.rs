//! Telling C, Rust and bitcode from IR.

use std::path::Path;

/// Plain, and in the wrapper that Apple's targets use.
const BITCODE_STARTS: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];

const IR_STARTS: [&str; 5] = [";", "define ", "declare ", "target ", "source_filename "];

/// Neither IR nor machine IR starts with these. The latter's comments start with `# `.
const C_STARTS: [&str; 6] = ["//", "/*", "#include", "#define", "#if", "#pragma"];
const C_WORDS: [&str; 17] = [
    "char", "const", "double", "enum", "extern", "float", "inline", "int", "long", "short",
    "signed", "static", "struct", "typedef", "union", "unsigned", "void",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::producer) enum Language {
    Bitcode,
    C,
    Cpp,
    Rust,
}

impl Language {
    /// The language of the file that starts with these bytes, unless that is IR.
    pub(in crate::producer) fn of(path: &Path, start: &[u8]) -> Option<Self> {
        if BITCODE_STARTS.iter().any(|magic| start.starts_with(magic)) {
            return Some(Self::Bitcode);
        }
        let text = String::from_utf8_lossy(start);
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
        // A slip in a `.ll` file should get the IR reader's message, and not clang's.
        if starts_with_any(&IR_STARTS) || path.extension().is_some_and(|it| it == "ll") {
            return None;
        }
        let first_word = text.split([' ', '\t', '\r', '\n', '*']).next()?;
        let looks_like_c = starts_with_any(&C_STARTS) || C_WORDS.contains(&first_word);
        Self::named_by(path).or(looks_like_c.then_some(Self::C))
    }

    pub(in crate::producer) fn named_by(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "c" | "i" => Some(Self::C),
            "c++" | "cc" | "cpp" | "cxx" | "ii" => Some(Self::Cpp),
            "rs" | "RS" => Some(Self::Rust),
            _ => None,
        }
    }
}
