//! Options for llc, as LLVM's command line library reads them.

use std::fmt;

use crate::lit::is_known_to_take_value;

/// These decide what llc writes and where, which is ours to say.
const OUTPUT_OPTIONS: [&str; 2] = ["o", "filetype"];

/// Each use of these adds to a list, where for others the last use wins.
const LISTS: [&str; 4] = ["mattr", "I", "load", "load-pass-plugin"];

/// One option with its value, in one word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Setting(String);

/// Options for llc, in order.
#[derive(Clone, Debug, Default)]
pub struct Options(Vec<Setting>);

impl Setting {
    pub(crate) fn new(name: &str, value: &str) -> Self {
        Self(format!("-{name}={value}"))
    }

    /// Separates options from operands. An option that `takes_value` may have it as the next word.
    /// A response file counts as an option without a name.
    pub(crate) fn split(
        words: &[String],
        takes_value: impl Fn(&str) -> bool,
    ) -> (Vec<Self>, Vec<&String>) {
        let (mut settings, mut operands) = (Vec::new(), Vec::new());
        let mut words = words.iter();
        while let Some(word) = words.next() {
            if word == "-" || !word.starts_with(['-', '@']) {
                operands.push(word);
                continue;
            }
            let mut setting = Self(word.clone());
            if setting.value().is_none() && takes_value(setting.name()) {
                let value = words.next().map_or("", String::as_str);
                setting.0.extend(["=", value]);
            }
            settings.push(setting);
        }
        (settings, operands)
    }

    pub(crate) fn name(&self) -> &str {
        self.parts().0
    }

    pub(crate) fn value(&self) -> Option<&str> {
        self.parts().1
    }

    fn parts(&self) -> (&str, Option<&str>) {
        let Some(option) = self.0.strip_prefix('-') else {
            return ("", None);
        };
        let option = option.trim_start_matches('-');
        match (option.split_once('='), option.strip_prefix('O')) {
            (Some((name, value)), _) => (name, Some(value)),
            (None, Some(level)) if level.len() == 1 => ("O", Some(level)),
            _ => (option, None),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Options {
    /// Reads what the user typed. The input is not among it, so any bare word is an option's value.
    pub(crate) fn parse(typed: &[String]) -> Self {
        let mut settings = Vec::new();
        let mut words = typed.iter().peekable();
        while let Some(word) = words.next() {
            let mut setting = Setting(word.clone());
            if !setting.name().is_empty() && setting.value().is_none() {
                let needs_value = is_known_to_take_value(setting.name());
                if let Some(value) = words.next_if(|it| needs_value || !it.starts_with(['-', '@']))
                {
                    setting.0.extend(["=", value]);
                }
            }
            settings.push(setting);
        }
        settings.retain(|setting| !OUTPUT_OPTIONS.contains(&setting.name()));
        // Older versions refuse to get an option twice.
        let mut options = Self::default();
        settings.into_iter().for_each(|it| options.replace(it));
        options
    }

    /// Adds options that take the place of those of the same name.
    pub(crate) fn add(&mut self, later: Self) {
        // `-march` would otherwise overrule the architecture of the new triple.
        if later.has("mtriple") {
            self.remove("march");
        }
        later.0.into_iter().for_each(|it| self.replace(it));
    }

    fn replace(&mut self, setting: Setting) {
        if !setting.name().is_empty() && !LISTS.contains(&setting.name()) {
            self.remove(setting.name());
        }
        self.0.push(setting);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter()
    }

    /// The same options, with one that takes the place of any of its name.
    pub fn with(mut self, option: &str) -> Self {
        self.replace(Setting(option.to_owned()));
        self
    }

    /// Only those whose names are wanted.
    pub fn filtered(&self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let wanted = self.iter().filter(|setting| is_wanted(setting.name()));
        wanted.cloned().collect()
    }

    /// Whether an option of this name is among them.
    pub fn has(&self, name: &str) -> bool {
        self.iter().any(|setting| setting.name() == name)
    }

    pub(super) fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.iter().filter(move |setting| setting.name() == name);
        named.filter_map(Setting::value)
    }

    /// The last value that an option is given.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).last()
    }

    /// Adds an option, unless the user has set it.
    pub(super) fn suggest(&mut self, option: &str) {
        if !self.has(Setting(option.to_owned()).name()) {
            self.push(option);
        }
    }

    pub(super) fn push(&mut self, option: &str) {
        self.0.push(Setting(option.to_owned()));
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.0.retain(|setting| setting.name() != name);
    }

    /// One word for each option.
    pub fn into_words(self) -> Vec<String> {
        self.0.into_iter().map(|setting| setting.0).collect()
    }
}

impl FromIterator<Setting> for Options {
    fn from_iter<I: IntoIterator<Item = Setting>>(settings: I) -> Self {
        Self(settings.into_iter().collect())
    }
}
