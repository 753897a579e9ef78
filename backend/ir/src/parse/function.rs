//! Function headers and attribute groups.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Parser;
use super::outline::Item;
use super::types::check_return_type;
use crate::error::Result;
use crate::global::AttributeGroup;
use crate::text::{Kind, Span};
use crate::verify::passing;
use crate::{
    Function, FunctionId, FunctionType, Global, GlobalId, GlobalKind, Name, Parameter, Type,
};

impl Parser<'_> {
    /// Reads up to the end of the parameters and the address space.
    pub(super) fn function_head(&mut self, item: &Item) -> Result<(Global, Function)> {
        let keyword = self.advance();
        while self.at(Kind::Metadata) {
            self.skip_attachment()?;
        }
        let qualifiers = self.qualifiers()?;
        let convention = self.calling_convention()?;
        let return_attributes = self.return_attributes()?;
        let start = self.token.span;
        let return_type = self.ty()?;
        self.check(start, check_return_type(&return_type))?;
        self.check(start, passing(&return_attributes, &return_type))?;
        let name = self.expect(Kind::Global)?;
        let name = self.name_of(name)?;
        let (parameters, varargs) = self.parameters()?;
        let unnamed_addr = self.unnamed_addr();
        let address_space = self.address_space()?;

        let parameter_types = parameters
            .iter()
            .map(|parameter| parameter.ty.clone())
            .collect();
        let ty = Arc::new(FunctionType {
            return_type,
            parameters: parameter_types,
            varargs,
        });
        let value_type = Type::Function(ty.clone());
        let pointer_type = self.module.pointer_to(&value_type, address_space);
        let kind = GlobalKind::Function(FunctionId(self.module.functions.len() as u32));
        let mut global =
            qualifiers.global(name.clone(), keyword.line, value_type, pointer_type, kind);
        global.unnamed_addr = unnamed_addr;
        let function = Function {
            global: GlobalId(self.module.globals.len() as u32),
            name,
            line: keyword.line,
            convention,
            ty,
            return_attributes,
            parameters,
            personality: None,
            attributes: Vec::new(),
            source: item.span,
            body_start: None,
            taken_labels: Vec::new(),
        };
        Ok((global, function))
    }

    fn parameters(&mut self) -> Result<(Vec<Parameter>, bool)> {
        let mut numbering = Numbering::default();
        let mut names = FxHashSet::default();
        self.parameter_list(|parser| {
            let start = parser.token.span;
            let ty = parser.parameter_type()?;
            if ty.is_aggregate() {
                parser.check(start, parser.module.check_sized(&ty))?;
            }
            let attributes = parser.parameter_attributes(&ty)?;
            parser.check(start, passing(&attributes, &ty))?;
            let written = parser
                .eat(Kind::Local)
                .then(|| parser.name_of(parser.previous));
            let name = numbering.assign(written.transpose()?);
            if !names.insert(name.clone()) {
                let message = format!("`%{name}` is defined twice");
                return Err(parser.error(parser.previous.span, message));
            }
            Ok(Parameter {
                name,
                ty,
                attributes,
            })
        })
    }

    pub(super) fn function_tail(
        &mut self,
        item: &Item,
        global: &mut Global,
        function: &mut Function,
    ) -> Result<()> {
        let is_definition = self.spelling(item.first) == "define";
        self.function_properties(is_definition, global, function)?;
        if is_definition {
            function.body_start = Some(self.token);
            self.skip_body(item)?;
        } else if self.at(Kind::LeftBrace) {
            let message = "a function with a body starts with `define`, not `declare`";
            return Err(self.error(self.token.span, message));
        }
        self.finish_item()
    }

    /// Reads what stands between the parameters and the body.
    fn function_properties(
        &mut self,
        is_definition: bool,
        global: &mut Global,
        function: &mut Function,
    ) -> Result<()> {
        let mut own = AttributeGroup::new();
        loop {
            // No brace ends a declaration, so a word on a later line is a mistyped item.
            let may_continue = is_definition || !self.at_line_start();
            if self.property(global)? {
                continue;
            }
            match (self.token.kind, self.word()) {
                (Kind::AttributeGroup, _) => {
                    // As in LLVM, a group that is not defined is empty.
                    let group = self.advance();
                    function
                        .attributes
                        .extend(self.module.groups.get(self.spelling(group)).cloned());
                }
                (_, "personality") => {
                    self.advance();
                    function.personality = Some(self.typed_constant()?);
                }
                (_, key @ ("prefix" | "prologue")) => {
                    self.advance();
                    let start = self.token.span;
                    self.typed_constant()?;
                    let text = &self.module.text[self.since(start).range()];
                    own.push((key.into(), text.into()));
                }
                (Kind::String, _) => own.push(self.function_attribute()?),
                (Kind::Word, _) if may_continue && !self.at_type_keyword() => {
                    own.push(self.function_attribute()?)
                }
                _ => break,
            }
        }
        function.attributes.push(Arc::new(own));
        Ok(())
    }

    fn skip_body(&mut self, item: &Item) -> Result<()> {
        match item.braces {
            Some((open, close)) if open == self.token => {
                self.resume_at(close.span.range().end, close.line);
                Ok(())
            }
            _ if self.at(Kind::LeftBrace) => self.skip_group(),
            _ => Err(self.missing("`{`")),
        }
    }

    /// `attributes #0 = { ... }`
    pub(super) fn attribute_group(&mut self) -> Result<(Span, AttributeGroup)> {
        self.advance();
        let name = self.expect(Kind::AttributeGroup)?;
        self.expect(Kind::Equals)?;
        self.expect(Kind::LeftBrace)?;
        let mut group = AttributeGroup::new();
        while !self.eat(Kind::RightBrace) {
            group.push(self.function_attribute()?);
        }
        self.finish_item()?;
        Ok((name.span, group))
    }
}

/// Numbers a function's unnamed parameters, blocks and results.
///
/// Written numbers may have gaps and need not rise, so that deleting or moving a line of a
/// compiler's output leaves it readable.
#[derive(Default)]
pub(super) struct Numbering {
    next: u32,
}

impl Numbering {
    pub(super) fn assign(&mut self, written: Option<Name>) -> Name {
        let name = written.unwrap_or(Name::Number(self.next));
        if let Name::Number(number) = name {
            self.next = self.next.max(number.saturating_add(1));
        }
        name
    }
}
