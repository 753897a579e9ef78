//! `%name = type ...`

use std::sync::Arc;

use super::Parser;
use super::outline::Item;
use crate::error::Result;
use crate::module::NamedStruct;
use crate::text::Kind;
use crate::verify::{self, Extent};
use crate::{Error, Module, Name, NamedType, StructId, Type, limits};

/// Structs may be used before they are defined. Other names are aliases, which are replaced by
/// what they stand for and so must be defined before the aliases that use them.
pub(super) fn define_types<'a>(
    module: &mut Module,
    items: impl Iterator<Item = &'a Item>,
) -> Result<()> {
    let (structs, aliases) = declare_structs(module, items)?;
    let mut alias_types = Vec::new();
    for item in aliases {
        let (name, ty) = item.parser(module).type_alias()?;
        alias_types.push((item, ty.clone()));
        add_name(module, item, name, ty)?;
    }
    for (index, item) in structs.iter().enumerate() {
        let mut parser = item.parser(module);
        parser.type_name()?;
        let body = if parser.eat_word("opaque") {
            None
        } else {
            Some(Arc::new(parser.struct_body()?))
        };
        parser.finish_item()?;
        module.structs[index].body = body;
    }
    verify::measure_structs(module)
        .map_err(|(id, message)| blame(module, structs[id.0 as usize], message))?;
    // Only now are the sizes of the structs in them known.
    for (item, ty) in alias_types {
        Extent::of(module, &ty)
            .check()
            .map_err(|message| blame(module, item, message))?;
    }
    Ok(())
}

/// Gives each struct its name and an empty body. Returns their items, and the others.
fn declare_structs<'a>(
    module: &mut Module,
    items: impl Iterator<Item = &'a Item>,
) -> Result<(Vec<&'a Item>, Vec<&'a Item>)> {
    let (mut structs, mut aliases) = (Vec::new(), Vec::new());
    for item in items {
        let mut parser = item.parser(module);
        let name = parser.type_name()?;
        if !parser.at_struct_definition() {
            aliases.push(item);
            continue;
        }
        let named = NamedType {
            id: StructId(structs.len() as u32),
            name: name.clone(),
        };
        add_name(module, item, name, Type::Named(Arc::new(named)))?;
        module.structs.push(NamedStruct::default());
        structs.push(item);
    }
    Ok((structs, aliases))
}

fn add_name(module: &mut Module, item: &Item, name: Name, ty: Type) -> Result<()> {
    if module.named_types.insert(name.clone(), ty).is_some() {
        let message = format!("the type `%{name}` is defined twice");
        return Err(blame(module, item, message));
    }
    Ok(())
}

fn blame(module: &Module, item: &Item, message: String) -> Error {
    module.error(item.first.span, message)
}

impl Parser<'_> {
    fn type_name(&mut self) -> Result<Name> {
        let token = self.advance();
        self.expect(Kind::Equals)?;
        self.expect_word("type")?;
        self.name_of(token)
    }

    fn at_struct_definition(&self) -> bool {
        let is_packed = self.at(Kind::LeftAngle) && self.peek().kind == Kind::LeftBrace;
        is_packed || self.at(Kind::LeftBrace) || self.word() == "opaque"
    }

    fn type_alias(&mut self) -> Result<(Name, Type)> {
        let name = self.type_name()?;
        let start = self.token.span;
        let ty = self.ty()?;
        if count_parts(&ty) > limits::ALIAS_PARTS {
            let message = format!(
                "a type alias may expand to at most {} types; use a struct",
                limits::ALIAS_PARTS
            );
            return Err(self.error(self.since(start), message));
        }
        self.finish_item()?;
        Ok((name, ty))
    }
}

fn count_parts(ty: &Type) -> usize {
    1 + match ty {
        Type::Pointer {
            pointee: Some(inner),
            ..
        }
        | Type::Array { element: inner, .. }
        | Type::Vector { element: inner, .. } => count_parts(inner),
        Type::Struct(body) => body.fields.iter().map(count_parts).sum(),
        Type::Function(function) => {
            count_parts(&function.return_type)
                + function.parameters.iter().map(count_parts).sum::<usize>()
        }
        // Its parameters are kept as text, which can double in the same way.
        Type::Target(text) => text.matches(',').count(),
        _ => 0,
    }
}
