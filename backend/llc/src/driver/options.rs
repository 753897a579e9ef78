//! The user's options for llc.

/// These decide what llc writes and where, which is ours to say.
const OUTPUT_OPTIONS: [&str; 2] = ["o", "filetype"];

#[derive(Clone, Debug, Default)]
pub(super) struct Options(Vec<String>);

impl Options {
    pub(super) fn new(given: &[String]) -> Self {
        let mut options = Vec::new();
        let mut words = given.iter();
        while let Some(word) = words.next() {
            match split(word) {
                Some((name, None)) if OUTPUT_OPTIONS.contains(&name) => drop(words.next()),
                Some((name, _)) if OUTPUT_OPTIONS.contains(&name) => {}
                _ => options.push(word.clone()),
            }
        }
        Self(options)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0
            .iter()
            .filter_map(|word| split(word))
            .any(|(other, _)| other == name)
    }

    /// The value of the last `-name=value` or `-name value`.
    pub(super) fn value(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .enumerate()
            .rev()
            .find_map(|(position, word)| {
                let (_, value) = split(word).filter(|(other, _)| *other == name)?;
                value.or(self.0.get(position + 1).map(String::as_str))
            })
    }

    /// Adds an option, unless the user has set it. Older versions refuse to get one twice.
    pub(super) fn suggest(&mut self, option: &str) {
        if split(option).is_none_or(|(name, _)| !self.has(name)) {
            self.push(option);
        }
    }

    pub(super) fn push(&mut self, word: &str) {
        self.0.push(word.to_owned());
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.0
            .retain(|word| split(word).is_none_or(|(other, _)| other != name));
    }

    pub(super) fn into_words(self) -> Vec<String> {
        self.0
    }
}

fn split(word: &str) -> Option<(&str, Option<&str>)> {
    let option = word.strip_prefix('-')?.trim_start_matches('-');
    Some(
        option
            .split_once('=')
            .map_or((option, None), |(name, value)| (name, Some(value))),
    )
}
