//! The files of `examples/`, embedded in the binary.

use include_dir::{Dir, include_dir};

use crate::files::TextFile;

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/examples");

#[derive(Clone, Copy)]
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

    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = name.strip_suffix(".ll").unwrap_or(name);
        Self::all().find(|example| example.name == name)
    }

    /// Its first comment.
    pub(crate) fn title(self) -> &'static str {
        let comment = self.text.lines().find_map(|line| line.strip_prefix(';'));
        comment.unwrap_or_default().trim()
    }

    pub(crate) fn file(self) -> TextFile {
        TextFile {
            name: format!("{}.ll", self.name),
            text: self.text.into(),
        }
    }
}
