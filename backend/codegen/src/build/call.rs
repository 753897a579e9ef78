//! Calls.

use dagdbg_ir as ir;
use dagdbg_ir::{
    Attributes, Callee, CallingConvention, ConstantKind, GlobalKind, InstructionKind, Operand,
    TailKind, Type, ValueId,
};

use dagdbg_trace::ValueType;

use super::types::{Member, members};
use super::{Builder, Values};
use crate::calls::{Call, LoweredCall, Object, Parameter, Tail, call_runtime, lower_call};
use crate::context::Context;
use crate::dag::Value;
use crate::fault::{Fault, Result};
use crate::opcode::Extension;

impl<'a> Builder<'_, 'a> {
    pub(super) fn call(
        &mut self,
        call: &'a ir::Call,
        instruction: &ir::Instruction,
        following: &[ir::Instruction],
    ) -> Result<Values> {
        let (context, result) = (self.dag.context, instruction.result);
        let callee = match &call.callee {
            Callee::Operand(callee) => callee,
            Callee::InlineAsm(assembly) => return self.inline_assembly(assembly, call),
        };
        if let Some(name) = intrinsic_name(context, call) {
            let tail = self.possible_tail(call, Extension::Any, result, following);
            return self.intrinsic(name, call, instruction.flags, tail);
        }
        check_convention(&call.convention)?;
        let declaration = declaration(context, call);
        let result_attributes = [
            Some(&call.return_attributes),
            declaration.map(|declared| &declared.return_attributes),
        ];
        let global = call.direct_callee().map(|id| context.module.global(id));
        let is_weak = global.is_some_and(|global| global.linkage == ir::Linkage::ExternWeak);
        let callee = self.value_of(callee)?;
        let mut call_site = Call {
            arguments: self.call_arguments(call, declaration)?,
            results: parameters(context, &call.ty.return_type, result_attributes)?,
            is_variadic: call.ty.varargs,
            tail: Tail::Never,
            convention: None,
            chain: self.root(),
            callee,
        };
        if call.tail == TailKind::MustTail {
            if call.ty.varargs {
                return Err(Fault::unsupported(
                    "a musttail call that hands on its `...`",
                ));
            }
            call_site.tail = Tail::Required(&self.info.incoming);
        } else if !is_weak {
            let widened = extension(result_attributes);
            call_site.tail = self.possible_tail(call, widened, result, following);
        }
        let lowered = lower_call(self.dag, &call_site)?;
        self.continue_after(&lowered);
        Ok(lowered.results.unwrap_or_default().into())
    }

    /// Calls a function of the runtime that may touch memory.
    pub(super) fn call_runtime(
        &mut self,
        name: &str,
        arguments: &[Value],
        result: Option<ValueType>,
    ) -> Result<LoweredCall> {
        let chain = self.root();
        let lowered = call_runtime(self.dag, chain, name, arguments, result)?;
        self.continue_after(&lowered);
        Ok(lowered)
    }

    pub(super) fn continue_after(&mut self, call: &LoweredCall) {
        self.dag.set_root(call.chain);
        self.main_node = Some(call.node);
        self.has_tail_call = call.results.is_none();
    }

    fn call_arguments(
        &mut self,
        call: &ir::Call,
        declaration: Option<&ir::Function>,
    ) -> Result<Vec<(Value, Parameter)>> {
        let mut arguments = Vec::new();
        for (position, argument) in call.arguments.iter().enumerate() {
            let declared = declaration.and_then(|declared| declared.parameters.get(position));
            let attributes = [
                Some(&argument.attributes),
                declared.map(|declared| &declared.attributes),
            ];
            let scalars = parameters(
                self.dag.context,
                self.info.body.type_of(&argument.value),
                attributes,
            )?;
            let is_variadic = position >= call.ty.parameters.len();
            let scalars = scalars.into_iter().map(|scalar| Parameter {
                is_variadic,
                ..scalar
            });
            arguments.extend(self.values_of(&argument.value)?.into_iter().zip(scalars));
        }
        Ok(arguments)
    }

    /// A call can be a jump if returning is all that is left to do, with its result as it is.
    fn possible_tail(
        &self,
        call: &ir::Call,
        widened: Extension,
        result: Option<ValueId>,
        following: &[ir::Instruction],
    ) -> Tail<'static> {
        let header = self.info.header;
        let is_allowed = call.tail == TailKind::Tail
            && self.dag.context.optimize
            && self.dag.frame.guard.is_none()
            && !self.dag.frame.is_reentered
            && header.attribute("disable-tail-calls") != Some("true");
        if !is_allowed {
            return Tail::Never;
        }
        let has_sret = header.parameters.iter().any(|it| it.attributes.sret)
            || call.arguments.iter().any(|it| it.attributes.sret);
        let next = following.iter().find(|next| !self.is_only_a_hint(next));
        let Some(InstructionKind::Ret { value }) = next.map(|next| &next.kind) else {
            return Tail::Never;
        };
        let promised = extension([Some(&header.return_attributes), None]);
        let returns_it = match value {
            None => true,
            Some(Operand::Local(id)) => {
                Some(*id) == result && (promised == Extension::Any || promised == widened)
            }
            Some(Operand::Constant(constant)) => {
                matches!(constant.kind, ConstantKind::Undef | ConstantKind::Poison)
            }
        };
        if returns_it && !has_sret {
            Tail::Possible
        } else {
            Tail::Never
        }
    }

    fn is_only_a_hint(&self, instruction: &ir::Instruction) -> bool {
        let InstructionKind::Call(call) = &instruction.kind else {
            return false;
        };
        let name = intrinsic_name(self.dag.context, call);
        name.is_some_and(|name| name.starts_with("lifetime.end") || name == "assume")
    }
}

/// The callee's header, if it has the call's type. Attributes may be written there or at the call.
pub(super) fn declaration<'a>(context: Context<'a>, call: &ir::Call) -> Option<&'a ir::Function> {
    let GlobalKind::Function(id) = context.module.global(call.direct_callee()?).kind else {
        return None;
    };
    Some(context.module.function(id)).filter(|declared| declared.ty == call.ty)
}

pub(super) fn returns_twice(context: Context<'_>, call: &ir::Call) -> bool {
    let callee = call
        .direct_callee()
        .map(|id| &context.module.global(id).kind);
    let is_marked = |id| {
        context
            .module
            .function(id)
            .attribute("returns_twice")
            .is_some()
    };
    call.returns_twice || matches!(callee, Some(&GlobalKind::Function(id)) if is_marked(id))
}

/// Without its `llvm.`.
pub(super) fn intrinsic_name<'a>(context: Context<'a>, call: &ir::Call) -> Option<&'a str> {
    let callee = context.module.global(call.direct_callee()?);
    callee.name.text()?.strip_prefix("llvm.")
}

/// `fastcc`, `coldcc` and Apple's `cxx_fast_tlscc` only ask for a convention that both sides agree on.
pub(super) fn check_convention(convention: &CallingConvention) -> Result<()> {
    match convention {
        CallingConvention::Other(name) if name != "cxx_fast_tlscc" => Err(Fault::unsupported(
            format!("the calling convention `{name}`"),
        )),
        _ => Ok(()),
    }
}

pub(super) fn extension(attributes: [Option<&Attributes>; 2]) -> Extension {
    let extension = |attributes: &Attributes| match (attributes.signext, attributes.zeroext) {
        (true, _) => Some(Extension::Sign),
        (_, true) => Some(Extension::Zero),
        _ => None,
    };
    attributes
        .into_iter()
        .flatten()
        .find_map(extension)
        .unwrap_or(Extension::Any)
}

/// One for each scalar of `ty`.
pub(super) fn parameters(
    context: Context<'_>,
    ty: &Type,
    attributes: [Option<&Attributes>; 2],
) -> Result<Vec<Parameter>> {
    let (module, layout) = (context.module, &context.target.layout);
    let by_value = attributes.into_iter().flatten().find_map(|attributes| {
        let pointee = attributes.byval.as_ref()?;
        let align = attributes
            .align
            .unwrap_or_else(|| layout.abi_align(module, pointee));
        Some(Object {
            size: layout.alloc_size(module, pointee),
            align,
        })
    });
    let members = members(context, ty)?;
    let whole_align = if members.is_empty() {
        1
    } else {
        layout.abi_align(module, ty)
    };
    let parameter = |(position, member): (usize, &Member)| Parameter {
        extension: extension(attributes),
        by_value,
        is_in_register: attributes.into_iter().flatten().any(|it| it.inreg),
        is_struct_result: attributes.into_iter().flatten().any(|it| it.sret),
        is_later_member: position > 0,
        offset: member.offset,
        whole_align,
        ..Parameter::plain(member.ty)
    };
    let mut members: Vec<_> = members.iter().enumerate().map(parameter).collect();
    Parameter::count_later_parts(context.target, &mut members);
    Ok(members)
}
