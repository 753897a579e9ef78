//! `!llvm.module.flags`, the metadata that changes what the code of the whole module must do.

use rustc_hash::FxHashSet;

use super::Parser;
use crate::Module;
use crate::error::Result;
use crate::text::{Kind, Span, Token};

/// The names and values of the flags that are strings or numbers. `definitions` are the names of
/// all metadata.
pub(super) fn read(module: &Module, definitions: &[Token]) -> Vec<(String, String)> {
    let spelling = |token: &Token| &module.text[token.span.range()];
    let parser = |name: &Token| {
        let rest = Span::new(name.span.range().end..module.text.len());
        Parser::new(module, rest, name.line)
    };
    let lists = definitions
        .iter()
        .filter(|it| spelling(it) == "!llvm.module.flags");
    let members = lists.flat_map(|list| parser(list).node_list().unwrap_or_default());
    let wanted: FxHashSet<_> = members.map(|member| spelling(&member)).collect();
    let nodes = definitions
        .iter()
        .filter(|it| wanted.contains(spelling(it)));
    nodes.filter_map(|it| parser(it).flag()).collect()
}

impl Parser<'_> {
    /// `= !{`
    pub(super) fn open_node(&mut self) -> Result<()> {
        self.expect(Kind::Equals)?;
        self.eat_word("distinct");
        self.expect(Kind::Metadata)?;
        self.expect(Kind::LeftBrace).map(drop)
    }

    /// `= !{!0, !1}`
    fn node_list(&mut self) -> Result<Vec<Token>> {
        self.open_node()?;
        self.list(Kind::RightBrace, |parser| parser.expect(Kind::Metadata))
    }

    /// `= !{i32 1, !"target-abi", !"lp64d"}`. The first number says how modules are merged.
    fn flag(&mut self) -> Option<(String, String)> {
        self.open_node().ok()?;
        self.flag_field()?;
        self.expect(Kind::Comma).ok()?;
        let name = self.flag_field()?;
        self.expect(Kind::Comma).ok()?;
        Some((name, self.flag_field()?))
    }

    /// Another node is a usual value. An error for it would count the lines of the whole file.
    fn flag_field(&mut self) -> Option<String> {
        if self.eat(Kind::Metadata) {
            self.at(Kind::String).then_some(())?;
            return Some(self.string().ok()?.into_owned());
        }
        self.expect(Kind::Word).ok()?;
        Some(self.number::<i128>().ok()?.to_string())
    }
}
