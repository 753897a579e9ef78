//! The names that C++ and Rust functions have in their source.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};
use dagdbg_trace::Name;

/// A short symbol can stand for a name of any length.
const MAX_BYTES: usize = 1024;

/// The name itself, unless it is a mangled one.
pub(crate) fn demangled(name: &Name) -> Name {
    // Both libraries also take plain words, such as `f`, which is C++'s `float`.
    if !name.starts_with('_') {
        return name.clone();
    }
    let readable = rust(name).or_else(|| cpp(name));
    readable.map_or_else(|| name.clone(), Name::from)
}

fn rust(name: &str) -> Option<String> {
    let symbol = rustc_demangle::try_demangle(name).ok()?;
    // The alternate form leaves the hash out.
    bounded(|text| write!(text, "{symbol:#}"))
}

fn cpp(name: &str) -> Option<String> {
    let symbol = Symbol::new(name).ok()?;
    let options = DemangleOptions::new().no_return_type();
    bounded(|text| symbol.structured_demangle(text, &options))
}

/// What is written, cut short if it is too long.
fn bounded(write: impl FnOnce(&mut Bounded) -> fmt::Result) -> Option<String> {
    let mut text = Bounded(String::new());
    match write(&mut text) {
        Ok(()) => Some(text.0),
        Err(_) => (text.0.len() > MAX_BYTES).then(|| text.0 + "…"),
    }
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() > MAX_BYTES {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}
