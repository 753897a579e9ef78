//! `call`, `invoke` and `callbr`.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{BodyParser, Parsed};
use crate::error::Result;
use crate::parse::Parser;
use crate::parse::types::check_return_type;
use crate::text::{Kind, Span};
use crate::verify::{self, expect_type, passing};
use crate::{
    Argument, Attributes, Call, Callee, Constant, ConstantKind, Function, FunctionType, GlobalKind,
    InlineAsm, InstructionKind, Operand, TailKind, Type,
};

impl<'m> BodyParser<'m> {
    pub(super) fn call(&mut self, tail: TailKind) -> Result<Parsed> {
        if tail != TailKind::None {
            self.input.expect_word("call")?;
        }
        let (call, ty) = self.call_site(tail)?;
        Ok((InstructionKind::Call(call), ty))
    }

    pub(super) fn invoke(&mut self) -> Result<Parsed> {
        let (call, ty) = self.call_site(TailKind::None)?;
        self.input.expect_word("to")?;
        let normal = self.target()?;
        self.input.expect_word("unwind")?;
        let unwind = self.target()?;
        if normal == unwind {
            let message = "an `invoke` cannot return and unwind to the same block";
            return Err(self.input.error(self.input.previous.span, message));
        }
        let kind = InstructionKind::Invoke {
            call,
            normal,
            unwind,
        };
        Ok((kind, ty))
    }

    pub(super) fn call_br(&mut self) -> Result<Parsed> {
        let (call, ty) = self.call_site(TailKind::None)?;
        self.input.expect_word("to")?;
        let fallthrough = self.target()?;
        let targets = self.target_list()?;
        let kind = InstructionKind::CallBr {
            call,
            fallthrough,
            targets,
        };
        Ok((kind, ty))
    }

    pub(super) fn is_debug_call(&self, kind: &InstructionKind) -> bool {
        let InstructionKind::Call(call) = kind else {
            return false;
        };
        self.callee_named(call, "llvm.dbg.").is_some()
    }

    /// The function that is called, if its name starts with `prefix`.
    fn callee_named(&self, call: &Call, prefix: &str) -> Option<&'m Function> {
        let global = self.input.module.global(call.direct_callee()?);
        match global.kind {
            GlobalKind::Function(id) if global.name.text()?.starts_with(prefix) => {
                Some(self.input.module.function(id))
            }
            _ => None,
        }
    }

    fn call_site(&mut self, tail: TailKind) -> Result<(Box<Call>, Type)> {
        self.flags = self.input.flags("call")?;
        let convention = self.input.calling_convention()?;
        let return_attributes = self.input.return_attributes()?;
        let address_space = self.input.address_space()?;
        let written = self.call_type(&return_attributes)?;

        // The callee's type may depend on the arguments, so it is read after them.
        let callee_start = self.here();
        let at_callee = self.input.clone();
        self.skip_callee()?;
        let callee_span = self.input.since(callee_start);
        let (arguments, ty) = self.arguments(written)?;
        let after_arguments = std::mem::replace(&mut self.input, at_callee);
        let callee = self.callee(&ty, address_space)?;
        self.input = after_arguments;

        let returns_twice = self.has_call_attribute("returns_twice")?;
        let bundle = self.first_bundle()?;
        let result = ty.return_type.clone();
        let call = Call {
            tail,
            convention,
            ty,
            callee,
            arguments,
            return_attributes,
            returns_twice,
            bundle,
        };
        self.check_intrinsic(&call, callee_span)?;
        Ok((Box::new(call), result))
    }

    /// The whole function type, or only the return type.
    fn call_type(&mut self, attributes: &Attributes) -> Result<Type> {
        let start = self.here();
        let written = self.input.ty()?;
        let result = match &written {
            Type::Function(function) => &function.return_type,
            result => result,
        };
        self.input.check(start, check_return_type(result))?;
        self.input.check(start, passing(attributes, result))?;
        if *result != Type::Void {
            self.input
                .check(start, self.input.module.check_value_type(result))?;
        }
        Ok(written)
    }

    fn skip_callee(&mut self) -> Result<()> {
        if self.input.word() == "asm" {
            self.input.inline_asm()?;
        } else if self.input.at_opaque_expression() {
            self.input.skip_expression()?;
        } else if self.input.at_expression() {
            self.input.expression()?;
        } else {
            self.input.eat_word("dso_local_equivalent");
            self.input.eat_word("no_cfi");
            let at_name = matches!(self.input.token.kind, Kind::Global | Kind::Local);
            if !at_name && !matches!(self.input.word(), "null" | "undef" | "poison") {
                return Err(self.input.missing("a function to call"));
            }
            self.input.advance();
        }
        Ok(())
    }

    fn callee(&mut self, ty: &Arc<FunctionType>, address_space: u32) -> Result<Callee> {
        if self.input.word() == "asm" {
            let assembly = self.input.inline_asm()?;
            let outcome = verify::constraints(self.input.module, &assembly.constraints, ty);
            self.input.check(self.input.previous.span, outcome)?;
            return Ok(Callee::InlineAsm(assembly));
        }
        // Since LLVM 15, a function may be called as any type, however pointers are spelled.
        if self.input.at(Kind::Global) {
            return Ok(Callee::Operand(Operand::Constant(self.input.global()?)));
        }
        let pointer = self
            .input
            .module
            .pointer_to(&Type::Function(ty.clone()), address_space);
        self.operand(&pointer).map(Callee::Operand)
    }

    /// The arguments, and the function type that is written or that they imply.
    fn arguments(&mut self, written: Type) -> Result<(Vec<Argument>, Arc<FunctionType>)> {
        let open = self.input.expect(Kind::LeftParen)?;
        let fixed = match &written {
            Type::Function(function) => &function.parameters[..],
            _ => &[],
        };
        let mut arguments = Vec::new();
        let mut types = Vec::new();
        while self
            .input
            .list_continues(Kind::RightParen, arguments.is_empty())?
        {
            // A `musttail` call may forward its caller's variable arguments.
            if self.function.ty.varargs && self.input.eat(Kind::Ellipsis) {
                self.input.expect(Kind::RightParen)?;
                break;
            }
            let (argument, ty) = self.argument(fixed.get(arguments.len()))?;
            arguments.push(argument);
            types.push(ty);
        }
        let ty = match written {
            Type::Function(function) => function,
            return_type => Arc::new(FunctionType {
                return_type,
                parameters: types,
                varargs: false,
            }),
        };
        self.input
            .check(open.span, check_count(&ty, arguments.len()))?;
        Ok((arguments, ty))
    }

    fn argument(&mut self, expected: Option<&Type>) -> Result<(Argument, Type)> {
        let start = self.here();
        let ty = self.input.ty()?;
        if let Some(expected) = expected {
            self.input.check(start, expect_type(expected, &ty))?;
        }
        if ty == Type::Metadata {
            self.input.skip_metadata_argument()?;
            let value = Operand::Constant(Constant {
                ty: Type::Metadata,
                kind: ConstantKind::Metadata,
            });
            let argument = Argument {
                value,
                attributes: Attributes::default(),
            };
            return Ok((argument, ty));
        }
        self.input
            .check(start, self.input.module.check_value_type(&ty))?;
        let attributes = self.input.argument_attributes(&ty)?;
        self.input.check(start, passing(&attributes, &ty))?;
        let value = self.operand(&ty)?;
        Ok((Argument { value, attributes }, ty))
    }

    /// Reads all the attributes after the arguments.
    fn has_call_attribute(&mut self, wanted: &str) -> Result<bool> {
        let mut is_found = false;
        loop {
            // Nothing marks the end of an instruction, so a word may be the next one's opcode.
            let at_attribute = match self.input.token.kind {
                Kind::AttributeGroup => {
                    let name = self.input.advance();
                    let group = self.input.module.groups.get(self.input.spelling(name));
                    is_found |= group.is_some_and(|it| it.iter().any(|(key, _)| key == wanted));
                    continue;
                }
                Kind::String => true,
                Kind::Word => {
                    !self.input.at_line_start() && !self.at_opcode() && self.input.word() != "to"
                }
                _ => false,
            };
            if !at_attribute {
                return Ok(is_found);
            }
            is_found |= self.input.function_attribute()?.0 == wanted;
        }
    }

    /// Reads all operand bundles. Their operands are checked like any other use, and then dropped.
    fn first_bundle(&mut self) -> Result<Option<SmolStr>> {
        if !self.input.eat(Kind::LeftBracket) {
            return Ok(None);
        }
        let tags = self.list(Kind::RightBracket, |parser| {
            let tag = parser.input.string()?;
            parser.input.expect(Kind::LeftParen)?;
            parser.list(Kind::RightParen, |parser| parser.argument(None))?;
            Ok(SmolStr::from(tag))
        })?;
        Ok(tags.into_iter().next())
    }

    /// Other functions may be called as any type through a `ptr`, but not intrinsics.
    fn check_intrinsic(&self, call: &Call, span: Span) -> Result<()> {
        match self.callee_named(call, "llvm.") {
            Some(callee) if !callee.is_implicit() && callee.ty != call.ty => {
                let message = format!(
                    "`@{}` has type `{}`, not `{}`",
                    callee.name, callee.ty, call.ty
                );
                Err(self.input.error(span, message))
            }
            _ => Ok(()),
        }
    }
}

fn check_count(ty: &FunctionType, count: usize) -> Result<(), String> {
    let fixed = ty.parameters.len();
    if count == fixed || (ty.varargs && count > fixed) {
        return Ok(());
    }
    let bound = if ty.varargs { "at least " } else { "" };
    let plural = if fixed == 1 { "" } else { "s" };
    Err(format!(
        "`{ty}` takes {bound}{fixed} argument{plural}, not {count}"
    ))
}

impl Parser<'_> {
    fn inline_asm(&mut self) -> Result<InlineAsm> {
        self.advance();
        let side_effects = self.eat_word("sideeffect");
        let align_stack = self.eat_word("alignstack");
        self.eat_word("inteldialect");
        self.eat_word("unwind");
        let text = self.string()?.into_owned();
        self.expect(Kind::Comma)?;
        let constraints = self.string()?.into_owned();
        Ok(InlineAsm {
            text,
            constraints,
            side_effects,
            align_stack,
        })
    }
}
