//! Words to look for in a line of text.

use std::ops::Range;

/// Matches text that has all of its words, in any case.
#[derive(Clone, Default)]
pub(super) struct Query {
    words: Vec<String>,
}

impl Query {
    pub(super) fn new(text: &str) -> Self {
        let words = text.split_whitespace().map(str::to_owned);
        Self {
            words: words.collect(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// `alias` is a name that stands for the text. Only the whole of it counts.
    pub(super) fn matches(&self, text: &str, alias: Option<&str>) -> bool {
        let is_alias = |word: &str| {
            let word = word.strip_prefix('%').unwrap_or(word);
            alias.is_some_and(|alias| alias.eq_ignore_ascii_case(word))
        };
        let mut words = self.words.iter();
        words.all(|word| is_alias(word) || places(word, text).next().is_some())
    }

    /// The bytes of a text where any of the words are.
    pub(super) fn places(&self, text: &str) -> Vec<Range<usize>> {
        let words = self.words.iter();
        words.flat_map(|word| places(word, text)).collect()
    }
}

/// A word that ends in a digit must stand alone, because `t1` does not mean `t12`.
fn places(word: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_numbered = word.ends_with(|last: char| last.is_ascii_digit());
    let stands_alone = move |place: &Range<usize>| {
        let joins_left = word.starts_with(char::is_alphanumeric)
            && text[..place.start].ends_with(char::is_alphanumeric);
        !joins_left && !text[place.end..].starts_with(char::is_alphanumeric)
    };
    let windows = text.as_bytes().windows(word.len()).enumerate();
    windows
        .filter(|(_, window)| window.eq_ignore_ascii_case(word.as_bytes()))
        .map(|(start, window)| start..start + window.len())
        .filter(move |place| !is_numbered || stands_alone(place))
}
