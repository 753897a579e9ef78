//! A module's top level. It is printed with only what its functions need, and with plain names.

mod naming;
mod optional;

use dagdbg_ir::{FunctionId, GlobalKind, Module, TokenKind, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use naming::Names;
use optional::{Filter, Token};
pub(crate) use optional::{Omissions, Optional};

pub(crate) struct Outline<'m> {
    module: &'m Module,
    /// The function that has the symptom.
    pub(crate) function: FunctionId,
    /// Its position among the items.
    focus: usize,
    items: Vec<&'m str>,
    /// The positions of the items that stay even if nothing refers to them.
    roots: Vec<usize>,
    /// The position of the item that defines each of `@g`, `%T`, `#0` and `!0`.
    definitions: FxHashMap<&'m str, usize>,
}

pub(crate) struct Printed {
    pub(crate) text: String,
    /// What the function that has the symptom is called in it.
    pub(crate) function: String,
}

impl<'m> Outline<'m> {
    pub(crate) fn new(module: &'m Module, function: &str) -> Option<Self> {
        let is_it = |name: &dagdbg_ir::Name| match name.text() {
            Some(text) => text == function,
            None => name.to_string() == function,
        };
        let (id, _) = module.definitions().find(|(_, it)| is_it(&it.name))?;
        let items = module.items();
        let (mut roots, mut definitions) = (Vec::new(), FxHashMap::default());
        for (position, item) in items.iter().enumerate() {
            definitions.extend(symbol(item).map(|symbol| (symbol, position)));
            roots.extend(is_root(item).then_some(position));
        }
        Some(Self {
            focus: *definitions.get(symbol(module.source(id))?)?,
            module,
            function: id,
            items,
            roots,
            definitions,
        })
    }

    pub(crate) fn has_typed_pointer(&self) -> bool {
        tokens(self.module.text()).any(|(kind, _)| kind == TokenKind::Star)
    }

    /// The module, with `function` in place of the one that has the symptom, and all that could
    /// still be omitted from it.
    pub(crate) fn print(
        &self,
        function: Option<&str>,
        omitted: &Omissions,
    ) -> (Printed, Vec<Optional>) {
        let mut filter = Filter::new(omitted);
        let declarations = self.declarations(omitted);
        let mut kept = Vec::new();
        let mut pending = self.roots.clone();
        let mut seen = FxHashSet::from_iter(pending.iter().copied());
        while let Some(position) = pending.pop() {
            let replacement = match position == self.focus {
                true => function,
                false => declarations.get(&position).map(String::as_str),
            };
            let item = filter.item(replacement.unwrap_or(self.items[position]));
            let references = item.iter().filter_map(|it| self.definitions.get(&*it.text));
            pending.extend(references.filter(|it| seen.insert(**it)));
            kept.push((position, item));
        }
        kept.sort_by_key(|(position, _)| *position);
        let mut items = Vec::from_iter(kept.into_iter().map(|(_, item)| item));
        items.retain(|item| !item.is_empty());
        let names = Names::new(&items);
        let printed = Printed {
            text: names.write(&items),
            function: names.of_function(self.items[self.focus], self.module, self.function),
        };
        (printed, filter.into_present())
    }

    /// The variables whose initializers are omitted, each as an external one.
    fn declarations(&self, omitted: &Omissions) -> FxHashMap<usize, String> {
        let mut declarations = FxHashMap::default();
        for (_, global) in self.module.globals() {
            let name = format!("@{}", global.name);
            if matches!(global.kind, GlobalKind::Variable(_))
                && omitted.has(&Optional::Initializer(name.clone()))
                && let Some(position) = self.definitions.get(name.as_str())
            {
                let model = global.thread_local.map_or("", |_| "thread_local ");
                let text = format!("{name} = external {model}global {}", global.value_type);
                declarations.insert(*position, text);
            }
        }
        declarations
    }
}

/// The name that an item defines.
fn symbol(item: &str) -> Option<&str> {
    let is_name = |kind| {
        use TokenKind::{AttributeGroup, Global, Local, Metadata};
        match item.starts_with("de") {
            true => kind == Global,
            false => matches!(kind, AttributeGroup | Global | Local | Metadata),
        }
    };
    let (_, range) = tokens(item).find(|(kind, _)| is_name(*kind))?;
    Some(&item[range]).filter(|_| !is_named_metadata(item))
}

fn is_root(item: &str) -> bool {
    let starts = ["define", "target", "module"];
    starts.iter().any(|start| item.starts_with(start)) || is_named_metadata(item)
}

/// Whether it starts with a name such as `!tbaa`, rather than with `!7` or `!{`.
fn is_named_metadata(text: &str) -> bool {
    let name = text.strip_prefix('!').unwrap_or_default();
    name.starts_with(|it: char| it.is_ascii_alphabetic())
}

/// The position of the bracket that closes the one at `open`. Any other token closes itself.
pub(crate) fn closing(kinds: &[TokenKind], open: usize) -> usize {
    use TokenKind::*;
    let mut depth = 0;
    for (position, kind) in kinds.iter().enumerate().skip(open) {
        match kind {
            LeftParen | LeftBracket | LeftBrace | LeftAngle => depth += 1,
            RightParen | RightBracket | RightBrace | RightAngle => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return position;
        }
    }
    kinds.len().saturating_sub(1)
}

/// Whether an item is a group of attributes that has none left.
fn is_empty_group(item: &[Token<'_>]) -> bool {
    matches!(item, [first, _, _, _, _] if first.text == "attributes")
}
