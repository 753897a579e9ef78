//! The source locations in a module's metadata.
//!
//! This does not need the rest of the module to be readable, since a real llc may take IR that we
//! do not. Whatever cannot be read only gives no location.

use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::text::{Kind, unescape};
use crate::tokens;

/// Ends a chain of scopes or inlined calls that a damaged file has closed into a circle.
const MAX_DEPTH: usize = 256;

/// A module's text, with an index of its debug information.
pub struct DebugInfo {
    text: Arc<str>,
    /// The bytes of each numbered node's line.
    nodes: FxHashMap<u32, Range<usize>>,
    /// Where the definition of each function begins.
    definitions: FxHashMap<String, usize>,
}

/// A `DIFile`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugFile {
    /// As the compiler was given it.
    pub name: String,
    /// The folder that a relative name starts from.
    pub folder: String,
    /// Its MD5 in hexadecimal, if the compiler wrote that.
    pub checksum: Option<String>,
}

/// A `DILocation`, or the start of a `DISubprogram`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugPlace {
    /// The file.
    pub file: DebugFile,
    /// From 1.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
    /// The name of the function that it is in, as the source has it.
    pub function: String,
}

/// The line that defines a node.
#[derive(Clone, Copy)]
struct Node<'t>(&'t str);

impl DebugInfo {
    /// Indexes a module, if it has locations.
    pub fn read(text: &Arc<str>) -> Option<Self> {
        memchr::memmem::find(text.as_bytes(), b"!DISubprogram(")?;
        let starts = memchr::memmem::find_iter(text.as_bytes(), b"\n!").map(|it| it + 2);
        let node = |start: usize| {
            let line = text[start..].lines().next()?;
            let number = line.split([' ', '=']).next()?.parse().ok()?;
            Some((number, start..start + line.len()))
        };
        let definitions = memchr::memmem::find_iter(text.as_bytes(), b"define ");
        let definitions = definitions.filter_map(|start| {
            let is_first =
                text[..start].trim_end_matches([' ', '\t']).ends_with('\n') || start == 0;
            let line = text[start..].lines().next().filter(|_| is_first)?;
            Some((defined_name(line)?.to_owned(), start))
        });
        Some(Self {
            definitions: definitions.collect(),
            nodes: starts.filter_map(node).collect(),
            text: text.clone(),
        })
    }

    /// The module's lines, from the definition of the function that `header` begins to define.
    pub fn lines_from_definition(&self, header: &str) -> Option<impl Iterator<Item = &str>> {
        let start = *self.definitions.get(defined_name(header)?)?;
        Some(self.text[start..].lines())
    }

    /// The place that a line of IR has attached, and then each call that it was inlined into. The
    /// list is empty for code that no line stands behind.
    pub fn places(&self, line: &str) -> Vec<DebugPlace> {
        let attached = Node(line).value("!dbg").and_then(|it| self.node(it));
        let chain = successors(attached, |it| self.field(*it, "inlinedAt:"));
        chain
            .take(MAX_DEPTH)
            .map_while(|it| self.place(it))
            .collect()
    }

    fn place(&self, location: Node<'_>) -> Option<DebugPlace> {
        let scopes = || successors(Some(location), |it| self.field(*it, "scope:")).take(MAX_DEPTH);
        let file = scopes().find_map(|it| self.field(it, "file:"))?;
        let function = scopes().find(|it| it.0.contains("!DISubprogram("));
        let is_md5 = file.value("checksumkind:") == Some("CSK_MD5");
        Some(DebugPlace {
            line: location.number("line:").filter(|it| *it > 0)?,
            column: location.number("column:").unwrap_or(0),
            function: function
                .and_then(|it| it.string("name:"))
                .unwrap_or_default(),
            file: DebugFile {
                name: file.string("filename:")?,
                folder: file.string("directory:").unwrap_or_default(),
                checksum: file.string("checksum:").filter(|_| is_md5),
            },
        })
    }

    fn field(&self, node: Node<'_>, label: &str) -> Option<Node<'_>> {
        self.node(node.value(label)?)
    }

    fn node(&self, reference: &str) -> Option<Node<'_>> {
        let number = reference.strip_prefix('!')?.parse().ok()?;
        Some(Node(&self.text[self.nodes.get(&number)?.clone()]))
    }
}

impl<'t> Node<'t> {
    /// The token after `label`.
    fn value(self, label: &str) -> Option<&'t str> {
        let start = self.0.contains(label).then(|| tokens(self.0))?;
        let mut rest = start.skip_while(|(_, bytes)| &self.0[bytes.clone()] != label);
        let (kind, bytes) = rest.nth(1)?;
        (kind != Kind::UnclosedString).then(|| &self.0[bytes])
    }

    fn number(self, label: &str) -> Option<u32> {
        self.value(label)?.parse().ok()
    }

    fn string(self, label: &str) -> Option<String> {
        let quoted = self.value(label).filter(|it| it.starts_with('"'))?;
        Some(String::from_utf8_lossy(&unescape(quoted)).into_owned())
    }
}

fn defined_name(header: &str) -> Option<&str> {
    let (_, bytes) = tokens(header).find(|(kind, _)| *kind == Kind::Global)?;
    Some(&header[bytes])
}
