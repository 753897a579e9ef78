//! Names of values, blocks, globals and types.

use std::borrow::Cow;
use std::fmt::{self, Write};

use smol_str::SmolStr;

/// What follows a `%` or an `@`. Displays as in the IR, quoted if need be, without the sigil.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    /// A name such as `%x` or `%"a b"`, with its quotes and escapes resolved.
    Text(SmolStr),
    /// The number of something unnamed, such as `%5`.
    Number(u32),
}

impl Name {
    /// The name, or `None` for a number.
    pub fn text(&self) -> Option<&str> {
        match self {
            Name::Text(text) => Some(text),
            Name::Number(_) => None,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Text(text) => f.write_str(&quote_name(text)),
            Name::Number(number) => write!(f, "{number}"),
        }
    }
}

/// Quotes and escapes a name when LLVM would. The result is always printable ASCII.
pub fn quote_name(name: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    if starts_well && name.bytes().all(is_plain) {
        return Cow::Borrowed(name);
    }
    let mut quoted = String::from('"');
    for byte in name.bytes() {
        match byte {
            b'\\' => quoted.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => quoted.push(char::from(byte)),
            _ => write!(quoted, "\\{byte:02X}").expect("a string accepts any write"),
        }
    }
    quoted.push('"');
    Cow::Owned(quoted)
}
