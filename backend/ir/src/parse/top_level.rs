//! The passes that turn a text into a module.

use std::sync::Arc;

use memchr::memmem;

use super::outline::{Item, ItemKind, Outline, outline};
use super::{Parser, intrinsics, module_flags, named_types};
use crate::error::Result;
use crate::text::{Kind, Span, Token, find_tokens};
use crate::{GlobalId, GlobalKind, Module, limits, verify};

pub(crate) fn module(text: Arc<str>) -> Result<Module> {
    if text.len() > limits::TEXT_BYTES {
        let message = "the file is larger than 4 GB";
        return Err(Module::default().error(Span::new(0..0), message));
    }
    let mut module = Module {
        text: text.clone(),
        ..Module::default()
    };
    let Outline { items, metadata } = outline(&module)?;
    let of_kind = |kind| items.iter().filter(move |item| item.kind == kind);
    let undeclared = intrinsics::find_undeclared(&text, &items);
    module.typed_pointers = undeclared.is_empty() && !shows_opaque_pointers(&text);

    for item in of_kind(ItemKind::Setting) {
        read_setting(&mut module, item)?;
    }
    for item in of_kind(ItemKind::Comdat) {
        item.parser(&module).comdat()?;
    }
    named_types::define_types(&mut module, of_kind(ItemKind::Type))?;
    module.flags = module_flags::read(&module, &metadata);
    module.metadata = metadata;
    for item in of_kind(ItemKind::Attributes) {
        let (name, group) = item.parser(&module).attribute_group()?;
        module
            .groups
            .insert(text[name.range()].into(), Arc::new(group));
    }
    read_globals(&mut module, &items)?;
    note_taken_labels(&mut module)?;
    intrinsics::declare(&mut module, &undeclared);
    Ok(module)
}

/// A global's type depends on the style of pointers, and the only `ptr` may be in a body.
fn shows_opaque_pointers(text: &str) -> bool {
    let is_late_clang = || {
        const IDENT: &str = "clang version ";
        let version = memmem::find(text.as_bytes(), IDENT.as_bytes())? + IDENT.len();
        let major: u32 = text[version..].get(..2)?.parse().ok()?;
        Some(major >= 15)
    };
    find_tokens(text, "ptr", |word| word == "ptr")
        .next()
        .is_some()
        || is_late_clang() == Some(true)
}

fn read_setting(module: &mut Module, item: &Item) -> Result<()> {
    let mut parser = item.parser(module);
    let setting = parser.setting_name()?;
    let value = parser.string()?.into_owned();
    parser.finish_item()?;
    match setting {
        Setting::Triple => module.triple = Some(value),
        Setting::DataLayout => module.data_layout = Some(value),
        Setting::SourceFilename => module.source_filename = Some(value),
        Setting::Assembly => module.assembly.push(value),
    }
    Ok(())
}

enum Setting {
    Triple,
    DataLayout,
    SourceFilename,
    Assembly,
}

impl Parser<'_> {
    /// Reads up to a setting's string.
    fn setting_name(&mut self) -> Result<Setting> {
        let first = self.advance();
        let setting = match self.spelling(first) {
            "module" => return self.expect_word("asm").map(|()| Setting::Assembly),
            "source_filename" => Setting::SourceFilename,
            _ if self.eat_word("triple") => Setting::Triple,
            _ if self.eat_word("datalayout") => Setting::DataLayout,
            _ => return Err(self.missing("`triple` or `datalayout`")),
        };
        self.expect(Kind::Equals)?;
        Ok(setting)
    }

    /// `$name = comdat any`
    fn comdat(&mut self) -> Result<()> {
        self.advance();
        self.expect(Kind::Equals)?;
        self.expect_word("comdat")?;
        self.expect(Kind::Word)?;
        self.finish_item()
    }
}

/// A global whose head has been read.
struct Head<'a> {
    item: &'a Item,
    id: GlobalId,
    last: Token,
}

fn read_globals(module: &mut Module, items: &[Item]) -> Result<()> {
    let globals = items
        .iter()
        .filter(|item| matches!(item.kind, ItemKind::Data | ItemKind::Function));
    let heads: Vec<Head> = globals
        .map(|item| read_head(module, item))
        .collect::<Result<_>>()?;
    let mut unfolded_bytes = 0;
    for head in &heads {
        read_tail(module, head, &mut unfolded_bytes)?;
    }
    if let Some(id) = verify::find_alias_cycle(module) {
        let message = format!(
            "the alias `@{}` leads back to itself",
            module.global(id).name
        );
        return Err(module.error(heads[id.index()].item.first.span, message));
    }
    Ok(())
}

fn read_head<'a>(module: &mut Module, item: &'a Item) -> Result<Head<'a>> {
    let mut parser = item.parser(module);
    let (global, function) = if item.kind == ItemKind::Function {
        let (global, function) = parser.function_head(item)?;
        (global, Some(function))
    } else {
        (parser.data_head()?, None)
    };
    if let Some(&first) = module.global_ids.get(&global.name) {
        let message = format!(
            "`@{}` is already defined on line {}",
            global.name,
            module.global(first).line
        );
        return Err(parser.error(item.global_name.unwrap_or(item.first).span, message));
    }
    let last = parser.previous;
    let id = GlobalId(module.globals.len() as u32);
    module.global_ids.insert(global.name.clone(), id);
    module.globals.push(global);
    module.functions.extend(function);
    Ok(Head { item, id, last })
}

/// Works on copies, because the tail's constants may refer to the global itself.
fn read_tail(module: &mut Module, head: &Head, unfolded_bytes: &mut usize) -> Result<()> {
    let mut parser = Parser::new(module, head.last.span.to(head.item.span), head.last.line);
    parser.unfolded_bytes = *unfolded_bytes;
    parser.advance();
    let mut global = module.global(head.id).clone();
    if let GlobalKind::Function(id) = global.kind {
        let mut function = module.function(id).clone();
        parser.function_tail(head.item, &mut global, &mut function)?;
        *unfolded_bytes = parser.unfolded_bytes;
        module.functions[id.index()] = function;
    } else {
        parser.data_tail(&mut global)?;
        *unfolded_bytes = parser.unfolded_bytes;
    }
    if let (GlobalKind::Variable(_), Some(section)) = (&global.kind, &global.section) {
        let variables = module.sections.entry(section.clone()).or_default();
        variables.push(head.id);
    }
    module.globals[head.id.index()] = global;
    Ok(())
}

/// A body must know which of its blocks have their address taken, wherever that happens.
fn note_taken_labels(module: &mut Module) -> Result<()> {
    let text = module.text.clone();
    for keyword in find_tokens(&text, "blockaddress", |word| word == "blockaddress") {
        let mut parser = Parser::new(module, Span::new(keyword.range().end..text.len()), 1);
        let (id, label, span) = parser.block_address()?;
        let function = &mut module.functions[id.index()];
        if !function.is_definition() {
            let message = format!("`@{}` has no body, and so no blocks", function.name);
            return Err(module.error(span, message));
        }
        function.taken_labels.push((label, span));
    }
    Ok(())
}
