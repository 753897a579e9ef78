//! A file of IR.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::global::AttributeGroup;
use crate::layout::LayoutCache;
use crate::text::{Kind, Lexer, Token};
use crate::verify::Extent;
use crate::{
    Body, Error, Function, FunctionId, Global, GlobalId, GlobalKind, Name, Spelling, StructType,
    Type, Variable, parse,
};

/// The top level of a file of IR. Bodies are read on demand, from any thread.
#[derive(Debug, Default)]
pub struct Module {
    pub(crate) text: Arc<str>,
    /// Filled in at the first error.
    pub(crate) line_starts: OnceLock<Vec<u32>>,
    pub(crate) triple: Option<String>,
    pub(crate) data_layout: Option<String>,
    pub(crate) source_filename: Option<String>,
    pub(crate) assembly: Vec<String>,
    pub(crate) flags: Vec<(String, String)>,
    /// The names of the metadata definitions, such as `!7`.
    pub(crate) metadata: Vec<Token>,
    /// The same by their spelling. Filled in when a body first needs a node's contents.
    pub(crate) metadata_by_name: OnceLock<FxHashMap<SmolStr, Token>>,
    /// By their spelling: `#0`.
    pub(crate) groups: FxHashMap<SmolStr, Arc<AttributeGroup>>,
    pub(crate) typed_pointers: bool,
    pub(crate) structs: Vec<NamedStruct>,
    pub(crate) named_types: FxHashMap<Name, Type>,
    pub(crate) globals: Vec<Global>,
    pub(crate) global_ids: FxHashMap<Name, GlobalId>,
    pub(crate) functions: Vec<Function>,
    /// The variables of each section that one names.
    pub(crate) sections: FxHashMap<String, Vec<GlobalId>>,
}

/// The definition of a named struct.
#[derive(Debug, Default)]
pub(crate) struct NamedStruct {
    /// `None` if it is opaque.
    pub(crate) body: Option<Arc<StructType>>,
    pub(crate) extent: Extent,
    pub(crate) layouts: LayoutCache,
}

impl Module {
    /// Reads the top level. Function bodies, and all metadata but the flags, are only skipped.
    pub fn parse(text: Arc<str>) -> Result<Module, Error> {
        parse::module(text)
    }

    /// Reads and verifies a function's body, anew at each call. A declaration is an error.
    pub fn body(&self, id: FunctionId) -> Result<Body, Error> {
        parse::body(self, self.function(id), None)
    }

    /// The same, with the spelling of each of its instructions, in order.
    pub fn spelled_body(&self, id: FunctionId) -> Result<(Body, Vec<Spelling>), Error> {
        let mut spellings = Vec::new();
        let body = parse::body(self, self.function(id), Some(&mut spellings))?;
        Ok((body, spellings))
    }

    /// The text of each top-level item, metadata included, in order.
    pub fn items(&self) -> Vec<&str> {
        // The same walk has succeeded when the module was read.
        let spans = parse::item_spans(self).unwrap_or_default();
        spans.iter().map(|span| &self.text[span.range()]).collect()
    }

    /// Whether nothing in the text rules out that pointers are written `i8*`, as before LLVM 15.
    pub fn has_typed_pointers(&self) -> bool {
        self.typed_pointers
    }

    /// The whole text.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The `target triple`.
    pub fn triple(&self) -> Option<&str> {
        self.triple.as_deref()
    }

    /// The `target datalayout`.
    pub fn data_layout(&self) -> Option<&str> {
        self.data_layout.as_deref()
    }

    /// The `source_filename`.
    pub fn source_filename(&self) -> Option<&str> {
        self.source_filename.as_deref()
    }

    /// The lines of `module asm`.
    pub fn assembly(&self) -> &[String] {
        &self.assembly
    }

    /// The value of one of `!llvm.module.flags`, if that is a string or a number.
    pub fn flag(&self, name: &str) -> Option<&str> {
        let (_, value) = self.flags.iter().find(|(key, _)| key == name)?;
        Some(value)
    }

    /// The name in the definition of the node that is spelled `name`.
    pub(crate) fn metadata_definition(&self, name: &str) -> Option<Token> {
        let by_name = self.metadata_by_name.get_or_init(|| {
            let entry = |token: &Token| (self.text[token.span.range()].into(), *token);
            self.metadata.iter().map(entry).collect()
        });
        by_name.get(name).copied()
    }

    /// The fields of a literal or named struct; `None` for an opaque struct or any other type.
    pub fn struct_type<'a>(&'a self, ty: &'a Type) -> Option<&'a StructType> {
        match ty {
            Type::Struct(fields) => Some(fields),
            Type::Named(named) => self.structs[named.id.0 as usize].body.as_deref(),
            _ => None,
        }
    }

    /// The type of a struct's field or of an array's element, if the index is in range.
    pub fn member_type<'a>(&'a self, ty: &'a Type, index: u64) -> Option<&'a Type> {
        match ty {
            Type::Array { length, element } => (index < *length).then_some(element),
            _ => self
                .struct_type(ty)?
                .fields
                .get(usize::try_from(index).ok()?),
        }
    }

    /// The type of a pointer to `pointee`, in this module's style.
    pub(crate) fn pointer_to(&self, pointee: &Type, address_space: u32) -> Type {
        Type::Pointer {
            pointee: self.typed_pointers.then(|| Arc::new(pointee.clone())),
            address_space,
        }
    }

    /// One variable, function or alias.
    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()]
    }

    /// The number of variables, functions and aliases.
    pub fn global_count(&self) -> usize {
        self.globals.len()
    }

    /// The global with this name, given without `@` or quotes.
    pub fn find_global(&self, name: &str) -> Option<GlobalId> {
        self.global_ids.get(&Name::Text(name.into())).copied()
    }

    /// The variables, functions and aliases, in the order of the text.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        (0..).map(GlobalId).zip(&self.globals)
    }

    /// The variables, in the order of the text.
    pub fn variables(&self) -> impl Iterator<Item = (GlobalId, &Variable)> {
        self.globals()
            .filter_map(|(id, global)| match &global.kind {
                GlobalKind::Variable(variable) => Some((id, variable)),
                _ => None,
            })
    }

    /// The variables that name this section, in the order of the text.
    pub fn variables_in_section(&self, name: &str) -> &[GlobalId] {
        self.sections.get(name).map_or(&[], Vec::as_slice)
    }

    /// One function.
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    /// The function with this name, given without `@` or quotes.
    pub fn find_function(&self, name: &str) -> Option<FunctionId> {
        match self.global(self.find_global(name)?).kind {
            GlobalKind::Function(id) => Some(id),
            _ => None,
        }
    }

    /// The declared and the defined functions, in the order of the text.
    pub fn functions(&self) -> impl Iterator<Item = (FunctionId, &Function)> {
        (0..).map(FunctionId).zip(&self.functions)
    }

    /// The functions that have a body, in the order of the text.
    pub fn definitions(&self) -> impl Iterator<Item = (FunctionId, &Function)> {
        self.functions()
            .filter(|(_, function)| function.is_definition())
    }

    /// Whether the two differ at most in comments, in spacing and inside bodies, and in nothing
    /// that one body tells of another. Then the ids are the same, and functions with the same
    /// text mean the same.
    pub fn has_same_top_level(&self, other: &Module) -> bool {
        let is_same_from_outside = |(ours, theirs): (&Function, &Function)| {
            ours.name == theirs.name
                && ours.ty == theirs.ty
                && ours.taken_label_names().eq(theirs.taken_label_names())
        };
        self.typed_pointers == other.typed_pointers
            && self.definitions().count() == other.definitions().count()
            && (self.text_between_bodies().zip(other.text_between_bodies()))
                .all(|(ours, theirs)| ours == theirs || tokens(ours).eq(tokens(theirs)))
            && self.functions.len() == other.functions.len()
            && self
                .functions
                .iter()
                .zip(&other.functions)
                .all(is_same_from_outside)
    }

    fn text_between_bodies(&self) -> impl Iterator<Item = &str> {
        let bodies = self
            .functions
            .iter()
            .filter_map(|function| Some(function.body_start?.span.to(function.source).range()));
        let end = self.text.len();
        let mut start = 0;
        bodies
            .chain(std::iter::once(end..end))
            .map(move |body| &self.text[std::mem::replace(&mut start, body.end)..body.start])
    }

    /// A function's text, from `define` to the closing brace.
    pub fn source(&self, id: FunctionId) -> &str {
        &self.text[self.function(id).source.range()]
    }
}

/// Each token's text, and whether it starts a line, which decides where a declaration ends.
fn tokens(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let (mut lexer, mut line) = (Lexer::new(text, 0, 1), 0);
    std::iter::from_fn(move || {
        let token = Some(lexer.next_token()).filter(|token| token.kind != Kind::End)?;
        let starts_line = std::mem::replace(&mut line, token.line) != token.line;
        Some((&text[token.span.range()], starts_line))
    })
}
