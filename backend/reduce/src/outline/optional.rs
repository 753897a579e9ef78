//! The words that valid IR can do without, and leaving them out.
//!
//! A word goes from the whole module at once, so that a call and its callee still agree.

use std::borrow::Cow;
use std::collections::BTreeSet;

use dagdbg_ir::{TokenKind, tokens};

use super::{closing, is_named_metadata};

/// Flags, attributes and linkages. Each takes the parentheses that follow it along.
const WORDS: &str = "nsw nuw nusw exact disjoint nneg samesign inbounds volatile tail notail \
    fast nnan ninf nsz arcp contract afn reassoc sideeffect \
    noundef nonnull noalias nocapture nofree captures readnone readonly writeonly writable \
    returned immarg signext zeroext inreg range nofpclass initializes dereferenceable \
    dereferenceable_or_null dead_on_unwind dead_on_return allocalign allocptr \
    nounwind noinline optsize minsize fastcc coldcc \
    private internal weak weak_odr linkonce linkonce_odr available_externally common \
    dso_local hidden protected unnamed_addr local_unnamed_addr";

const FEATURES: &str = "\"target-features\"";
const MODULE_FLAGS: &str = "!llvm.module.flags";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Optional {
    /// The data layout, the triple, or a line of module assembly.
    Setting(String),
    ModuleFlag(String),
    /// One of the `target-features`.
    Feature(String),
    /// By its first word.
    Word(String),
    /// That of the variable of this name.
    Initializer(String),
    /// A kind of metadata.
    Annotation(String),
}

#[derive(Default)]
pub(crate) struct Omissions(BTreeSet<Optional>);

pub(super) struct Token<'t> {
    pub(super) kind: TokenKind,
    pub(super) text: Cow<'t, str>,
    /// What stands before it: nothing, a space, or a new line with its indent.
    pub(super) gap: &'t str,
}

pub(super) struct Filter<'o> {
    omitted: &'o Omissions,
    present: BTreeSet<Optional>,
}

/// An item that is being filtered.
struct Item<'t> {
    tokens: Vec<Token<'t>>,
    kinds: Vec<TokenKind>,
}

impl Optional {
    pub(crate) fn is_annotation(&self) -> bool {
        matches!(self, Self::Annotation(_))
    }
}

impl Omissions {
    pub(crate) fn with(&self, more: &[Optional]) -> Self {
        Self(self.0.iter().chain(more).cloned().collect())
    }

    pub(super) fn has(&self, optional: &Optional) -> bool {
        self.0.contains(optional)
    }
}

impl<'o> Filter<'o> {
    pub(super) fn new(omitted: &'o Omissions) -> Self {
        let present = BTreeSet::new();
        Self { omitted, present }
    }

    /// All that was met and kept.
    pub(super) fn into_present(self) -> Vec<Optional> {
        self.present.into_iter().collect()
    }

    fn keeps(&mut self, optional: Optional) -> bool {
        let is_kept = !self.omitted.has(&optional);
        self.present.extend(is_kept.then_some(optional));
        is_kept
    }

    /// The tokens that are left of an item, which may be none.
    pub(super) fn item<'t>(&mut self, text: &'t str) -> Vec<Token<'t>> {
        let item = Item::new(text);
        let first = item.word(0).to_owned();
        let is_kept = match first.as_str() {
            "target" | "module" => self.keeps(Optional::Setting(text.to_owned())),
            MODULE_FLAGS => return self.module_flags(item.tokens),
            _ if is_named_metadata(text) => self.keeps(Optional::Annotation(first)),
            _ if item.has_initializer() => {
                self.present.insert(Optional::Initializer(first));
                true
            }
            _ => true,
        };
        match is_kept {
            true if text.starts_with('!') => item.tokens,
            true => self.words(item),
            false => Vec::new(),
        }
    }

    fn words<'t>(&mut self, mut item: Item<'t>) -> Vec<Token<'t>> {
        let mut is_kept = vec![true; item.tokens.len()];
        let mut position = 0;
        while position < is_kept.len() {
            let Some((optional, end)) = item.optional_at(position) else {
                position += 1;
                continue;
            };
            if !optional.is_some_and(|it| self.keeps(it)) {
                let follows_comma = item.kind(position.wrapping_sub(1)) == TokenKind::Comma;
                is_kept[position - usize::from(follows_comma)..end].fill(false);
            } else if item.word(position) == FEATURES {
                let list = &mut item.tokens[end - 1].text;
                *list = self.features(list).into();
            }
            position = end;
        }
        item.retained(&is_kept)
    }

    fn features(&mut self, quoted: &str) -> String {
        let features = quoted.trim_matches('"').split(',');
        let kept = features.filter(|it| self.keeps(Optional::Feature((*it).to_owned())));
        format!("\"{}\"", Vec::from_iter(kept).join(","))
    }

    /// `!llvm.module.flags = !{!0, !1}`
    fn module_flags<'t>(&mut self, mut tokens: Vec<Token<'t>>) -> Vec<Token<'t>> {
        const BEFORE_LIST: usize = 4;
        let (Some(close), true) = (tokens.pop(), tokens.len() > BEFORE_LIST) else {
            return Vec::new();
        };
        let mut flags = tokens.split_off(BEFORE_LIST);
        flags.retain(|it| {
            it.kind == TokenKind::Metadata && self.keeps(Optional::ModuleFlag(it.text.to_string()))
        });
        if flags.is_empty() {
            return Vec::new();
        }
        for (position, flag) in flags.into_iter().enumerate() {
            let gap = if position == 0 { "" } else { ", " };
            tokens.push(Token { gap, ..flag });
        }
        tokens.push(close);
        tokens
    }
}

impl<'t> Item<'t> {
    fn new(text: &'t str) -> Self {
        let mut end = 0;
        let token = |(kind, range): (TokenKind, std::ops::Range<usize>)| {
            let blank = &text[std::mem::replace(&mut end, range.end)..range.start];
            let gap = match blank.rfind('\n') {
                Some(line_end) => &blank[line_end..],
                None if blank.is_empty() => "",
                None => " ",
            };
            let text = text[range].into();
            Token { kind, text, gap }
        };
        let tokens = Vec::from_iter(tokens(text).map(token));
        let kinds = tokens.iter().map(|it| it.kind).collect();
        Self { tokens, kinds }
    }

    fn kind(&self, position: usize) -> TokenKind {
        *self.kinds.get(position).unwrap_or(&TokenKind::End)
    }

    fn word(&self, position: usize) -> &str {
        self.tokens.get(position).map_or("", |it| &it.text)
    }

    fn has_initializer(&self) -> bool {
        let is_declaration = ["external", "extern_weak"].contains(&self.word(2));
        let is_variable = |it: &Token<'_>| it.text == "global" || it.text == "constant";
        self.kind(0) == TokenKind::Global && !is_declaration && self.tokens.iter().any(is_variable)
    }

    /// What starts at a token, and the position after it. A comdat has no name here: it always goes.
    fn optional_at(&self, position: usize) -> Option<(Option<Optional>, usize)> {
        let (word, next) = (self.word(position), self.kind(position + 1));
        let is_in_group = self.word(0) == "attributes" && position > 3;
        let end = match next {
            TokenKind::LeftParen if self.tokens[position + 1].gap.is_empty() => {
                closing(&self.kinds, position + 1) + 1
            }
            TokenKind::Equals => (position + 3).min(self.kinds.len()),
            _ => position + 1,
        };
        let annotation = |name: &str| Some(Optional::Annotation(name.to_owned()));
        let own = || Some(Optional::Word(word.to_owned()));
        Some(match (self.kind(position), word) {
            (TokenKind::DebugRecord, _) => (annotation("!dbg"), end),
            (TokenKind::Metadata, _) if is_named_metadata(word) && next == TokenKind::Metadata => {
                let is_inline = self.word(position + 1) == "!";
                let last = closing(&self.kinds, position + 1 + usize::from(is_inline));
                (annotation(word), last + 1)
            }
            (TokenKind::Word, "comdat") => (None, end),
            (TokenKind::Word, "section") => (own(), position + 2),
            (TokenKind::Word, "align") if self.is_attribute(position) => (own(), position + 2),
            (TokenKind::Word, "personality") => (own(), self.end_of_personality(position)),
            (TokenKind::Word | TokenKind::String, _) if is_in_group => (own(), end),
            (TokenKind::String, _) if next == TokenKind::Equals => (own(), end),
            (TokenKind::Word, _) if WORDS.split(' ').any(|it| it == word) => (own(), end),
            _ => return None,
        })
    }

    /// After a comma, an alignment is part of an access, which is clearer with it.
    fn is_attribute(&self, position: usize) -> bool {
        self.kind(position.wrapping_sub(1)) != TokenKind::Comma
            && self.kind(position + 1) == TokenKind::Integer
    }

    fn end_of_personality(&self, mut position: usize) -> usize {
        let ends = [TokenKind::LeftBrace, TokenKind::Metadata, TokenKind::End];
        while !ends.contains(&self.kind(position)) {
            position = closing(&self.kinds, position) + 1;
        }
        position
    }

    /// A token that now starts a line gets the gap of the one that did.
    fn retained(self, is_kept: &[bool]) -> Vec<Token<'t>> {
        let mut kept = Vec::new();
        let mut line_start = None;
        for (mut token, is_kept) in self.tokens.into_iter().zip(is_kept) {
            if token.gap.starts_with('\n') {
                line_start = Some(token.gap);
            }
            if *is_kept {
                token.gap = line_start.take().unwrap_or(token.gap);
                kept.push(token);
            }
        }
        kept
    }
}
