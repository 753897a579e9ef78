//! The files of `examples/`, embedded in the binary.

use include_dir::{Dir, include_dir};

use crate::text::TextFile;

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// The one that a newcomer sees first, because it is short and yet changes much.
const FIRST: &str = "shift-loop";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Example {
    pub(crate) name: &'static str,
    text: &'static str,
}

impl Example {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        FOLDER.files().filter_map(|file| {
            Some(Self {
                name: file.path().to_str()?.strip_suffix(".ll")?,
                text: file.contents_utf8()?,
            })
        })
    }

    pub(crate) fn first() -> Option<Self> {
        Self::named(FIRST).or_else(|| Self::all().next())
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.strip_suffix(".ll").unwrap_or(name);
        Self::all().find(|example| example.name == name)
    }

    /// The first line of its opening comment.
    pub(crate) fn title(self) -> &'static str {
        self.comment().next().unwrap_or_default()
    }

    /// The rest of that comment, each paragraph as one line.
    pub(crate) fn paragraphs(self) -> Vec<String> {
        let lines: Vec<_> = self.comment().skip(1).collect();
        let paragraphs = lines.split(|line| line.is_empty());
        paragraphs
            .filter(|lines| !lines.is_empty())
            .map(|lines| lines.join(" "))
            .collect()
    }

    fn comment(self) -> impl Iterator<Item = &'static str> {
        self.text
            .lines()
            .map_while(|line| line.strip_prefix(';'))
            .map(str::trim)
    }

    pub(crate) fn file_name(self) -> String {
        format!("{}.ll", self.name)
    }

    pub(crate) fn file(self) -> TextFile {
        TextFile {
            name: self.file_name(),
            text: self.text.into(),
        }
    }
}
