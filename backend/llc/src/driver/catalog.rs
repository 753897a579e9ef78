//! The options that an llc has, from its `--help-list-hidden`.

use rustc_hash::FxHashMap;

use crate::lit::is_known_to_take_value;

#[derive(Debug, Default)]
pub(crate) struct Catalog(FxHashMap<String, Entry>);

/// What an option's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Switch,
    /// One of a list of words.
    Choice,
    /// Any text, such as the name of a file.
    Text,
    /// A number, or something that the list does not explain.
    Other,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: Kind,
    needs_value: bool,
}

impl Catalog {
    /// Reads lines such as `  --name=<uint>  - Help`. Lines such as `    =word` list its choices.
    pub(crate) fn parse<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut entries: FxHashMap<String, Entry> = FxHashMap::default();
        let mut latest = "";
        for line in lines {
            let text = line.split(" - ").next().unwrap_or_default();
            // An option without help has only the dash.
            let text = text.trim_end_matches(" -").trim();
            if text.starts_with('=') {
                if let Some(entry) = entries.get_mut(latest) {
                    entry.kind = Kind::Choice;
                }
            } else if line.starts_with("  -") || line.starts_with("      -") {
                let text = text.trim_start_matches('-');
                let (name, value) = text.split_at(text.find(['=', '[', ' ']).unwrap_or(text.len()));
                // An option whose value is optional is listed twice, first without one.
                let is_optional = value.starts_with('[') || name == latest;
                let entry = Entry {
                    kind: kind_of(value),
                    needs_value: !value.is_empty() && !is_optional,
                };
                entries.insert(name.to_owned(), entry);
                latest = name;
            }
        }
        Self(entries)
    }

    pub(crate) fn kind(&self, name: &str) -> Option<Kind> {
        self.0.get(name).map(|entry| entry.kind)
    }

    /// Whether the next word is the option's value, when it has none after a `=`.
    pub(crate) fn takes_value(&self, name: &str) -> bool {
        match self.0.get(name) {
            Some(entry) => entry.needs_value,
            None => is_known_to_take_value(name),
        }
    }
}

fn kind_of(placeholder: &str) -> Kind {
    let placeholder = placeholder.to_lowercase();
    let says = |word| placeholder.contains(word);
    if placeholder.is_empty() {
        Kind::Switch
    } else if ["string", "file", "path", "dir"].into_iter().any(says) {
        Kind::Text
    } else {
        Kind::Other
    }
}
