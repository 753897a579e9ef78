//! The first pass: where each top-level item starts and ends.
//!
//! Items refer to later ones, so they are found first and then read kind by kind.

use super::Parser;
use crate::Module;
use crate::error::Result;
use crate::text::{Kind, Span, Token};

const EXPECTED_ITEM: &str = "a function, a global or another top-level item";

#[derive(Default)]
pub(super) struct Outline {
    pub(super) items: Vec<Item>,
    /// The names of the metadata definitions, such as `!7`.
    pub(super) metadata: Vec<Token>,
}

pub(super) struct Item {
    pub(super) kind: ItemKind,
    pub(super) first: Token,
    /// Up to the start of the next item.
    pub(super) span: Span,
    /// The first `@name` in it.
    pub(super) global_name: Option<Token>,
    /// The last pair of braces in it. In a well-formed definition, those of the body.
    pub(super) braces: Option<(Token, Token)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ItemKind {
    /// The triple, the data layout, the source file's name or module-level assembly.
    Setting,
    Type,
    Attributes,
    /// A variable, an alias or an ifunc.
    Data,
    Function,
    Comdat,
}

impl Item {
    pub(super) fn parser<'m>(&self, module: &'m Module) -> Parser<'m> {
        Parser::new(module, self.span, self.first.line)
    }
}

pub(super) fn outline(module: &Module) -> Result<Outline> {
    let mut parser = Parser::new(module, Span::new(0..module.text.len()), 1);
    let mut outline = Outline::default();
    while !parser.at(Kind::End) {
        if let Some(kind) = parser.item_kind() {
            outline.items.push(parser.skip_item(kind)?);
        } else if parser.at_dropped_item() {
            outline
                .metadata
                .extend(parser.at(Kind::Metadata).then_some(parser.token));
            parser.skip_dropped_item()?;
        } else {
            return Err(parser.unexpected(EXPECTED_ITEM));
        }
    }
    Ok(outline)
}

/// Each item and each definition of metadata, in the order of the text.
pub(crate) fn item_spans(module: &Module) -> Result<Vec<Span>> {
    let Outline { items, metadata } = outline(module)?;
    let mut spans = Vec::from_iter(items.iter().map(|item| item.span));
    for name in metadata {
        let rest = Span::new(name.span.range().start..module.text.len());
        let mut parser = Parser::new(module, rest, name.line);
        parser.skip_dropped_item()?;
        spans.push(parser.since(name.span));
    }
    spans.sort_by_key(|span| span.start);
    Ok(spans)
}

impl Parser<'_> {
    /// The kind of the item that starts at the next token, if one does.
    fn item_kind(&self) -> Option<ItemKind> {
        let kind = match (self.token.kind, self.word()) {
            (_, "define" | "declare") => return Some(ItemKind::Function),
            (_, "attributes") => return Some(ItemKind::Attributes),
            (_, "source_filename" | "module") => return Some(ItemKind::Setting),
            (_, "target") if self.peek().kind == Kind::Word => return Some(ItemKind::Setting),
            (Kind::Local, _) => ItemKind::Type,
            (Kind::Global, _) => ItemKind::Data,
            (Kind::Comdat, _) => ItemKind::Comdat,
            _ => return None,
        };
        (self.peek().kind == Kind::Equals).then_some(kind)
    }

    fn skip_item(&mut self, kind: ItemKind) -> Result<Item> {
        let first = self.advance();
        let mut global_name = (first.kind == Kind::Global).then_some(first);
        let mut braces = None;
        while !self.at(Kind::End) && self.item_kind().is_none() && !self.at_dropped_item() {
            let token = self.token;
            match token.kind {
                Kind::LeftBrace => {
                    self.skip_group()?;
                    braces = Some((token, self.previous));
                }
                Kind::UnclosedString => return Err(self.unexpected("a string")),
                Kind::Global if global_name.is_none() => global_name = Some(self.advance()),
                _ => drop(self.advance()),
            }
        }
        // Otherwise the instructions would be taken for items, and be blamed for it.
        if braces.is_none() && self.spelling(first) == "define" {
            let message = "a `define` needs a body that starts with `{`";
            return Err(self.error(first.span, message));
        }
        Ok(Item {
            kind,
            first,
            span: self.since(first.span),
            global_name,
            braces,
        })
    }

    fn at_dropped_item(&self) -> bool {
        match self.token.kind {
            Kind::Metadata | Kind::Summary => self.peek().kind == Kind::Equals,
            _ => self.word().starts_with("uselistorder"),
        }
    }

    fn skip_dropped_item(&mut self) -> Result<()> {
        if self.at(Kind::Word) {
            return self.skip_use_list_order();
        }
        let name = self.advance();
        self.expect(Kind::Equals)?;
        if name.kind == Kind::Metadata {
            return self.skip_metadata();
        }
        self.expect(Kind::Label)?;
        if self.eat(Kind::Integer) {
            Ok(())
        } else {
            self.skip_parentheses()
        }
    }

    /// Checks that nothing is left of the item being read.
    pub(super) fn finish_item(&self) -> Result<()> {
        if self.at(Kind::End) {
            Ok(())
        } else {
            Err(self.unexpected(EXPECTED_ITEM))
        }
    }
}
