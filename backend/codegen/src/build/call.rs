//! Calls, the function's own arguments, and returns.

use dagdbg_ir as ir;
use dagdbg_ir::{
    Attributes, Callee, CallingConvention, ConstantKind, GlobalKind, InstructionKind, Operand,
    TailKind, Type, ValueId,
};
use smallvec::smallvec;

use super::function_info::new_register;
use super::values::scalar_types;
use super::{Builder, Values};
use crate::calls::{
    Call, LoweredCall, Object, Parameter, lower_arguments, lower_call, lower_return,
};
use crate::context::Context;
use crate::dag::{ENTRY, Extension, Opcode, Payload, Value};
use crate::fault::{Fault, Result};
use crate::machine::Reg;

impl<'a> Builder<'_, 'a> {
    pub(super) fn arguments(&mut self) -> Result<()> {
        let (context, header) = (self.dag.context, self.info.header);
        check_convention(&header.convention)?;
        if let Some(extra) = ["prefix", "prologue", "interrupt", "naked"]
            .iter()
            .find(|key| header.attribute(key).is_some())
        {
            return Err(Fault::unsupported(format!("`{extra}` on a function")));
        }
        let declared = header
            .parameters
            .iter()
            .map(|declared| parameters(context, &declared.ty, [Some(&declared.attributes), None]));
        let declared = declared.collect::<Result<Vec<_>>>()?;
        let live_in = |physical, ty| {
            let register = new_register(self.function, ty)?;
            self.info.live_ins.push((physical, register));
            Ok(register)
        };
        let mut values =
            lower_arguments(self.dag, &declared.concat(), header.ty.varargs, live_in)?.into_iter();
        let (copies, mut elided_loads) = (self.info.argument_copies(), Vec::new());
        for (id, scalars) in self.info.body.arguments().zip(declared) {
            let values: Values = values.by_ref().take(scalars.len()).collect();
            if let (&[value], Some(&(alloca, store))) = (&values[..], copies.get(&id))
                && let Some(loaded) = self.elide_copy(value, alloca)
            {
                elided_loads.push(loaded);
                self.elided_stores.push(store);
            }
            self.define_argument(id, values)?;
        }
        elided_loads.push(ENTRY);
        let root = self.dag.token_factor(&elided_loads);
        self.dag.set_root(root);
        Ok(())
    }

    /// An argument that arrives whole in a virtual register needs no second one for other blocks.
    fn define_argument(&mut self, id: ValueId, values: Values) -> Result<()> {
        if let [value] = values[..]
            && let Some([_, register]) = self.dag.matches(value, Opcode::CopyFromReg)
            && let Payload::Register(Reg::Virtual(register)) = self.dag[register.node].payload
        {
            self.main_node.get_or_insert(value.node);
            self.info.registers.insert(id, smallvec![register]);
            self.values.insert(id, values);
            return Ok(());
        }
        self.define(id, values)
    }

    pub(super) fn ret(&mut self, value: Option<&Operand>) -> Result<()> {
        let chain = self.control_root();
        let pointer = self.info.returned_pointer.map(Operand::Local);
        let values = value
            .or(pointer.as_ref())
            .map(|value| self.values_of(value))
            .transpose()?;
        let extension = extension([Some(&self.info.header.return_attributes), None]);
        let root = lower_return(self.dag, chain, &values.unwrap_or_default(), extension)?;
        self.dag.set_root(root);
        Ok(())
    }

    pub(super) fn call(
        &mut self,
        call: &'a ir::Call,
        result: Option<ValueId>,
        following: &[ir::Instruction],
    ) -> Result<Values> {
        let context = self.dag.context;
        let Callee::Operand(callee) = &call.callee else {
            return Err(Fault::unsupported("inline assembly"));
        };
        let global = call.direct_callee().map(|id| context.module.global(id));
        if let Some(name) = global.and_then(|global| global.name.text()?.strip_prefix("llvm.")) {
            let may_be_tail_call = self.may_be_tail_call(call, Extension::Any, result, following);
            return self.intrinsic(name, call, may_be_tail_call);
        }
        check_convention(&call.convention)?;
        // Attributes may be written at the call or on the declaration.
        let declaration = global.and_then(|global| match global.kind {
            GlobalKind::Function(id) => {
                Some(context.module.function(id)).filter(|declared| declared.ty == call.ty)
            }
            _ => None,
        });
        let result_attributes = [
            Some(&call.return_attributes),
            declaration.map(|declared| &declared.return_attributes),
        ];
        let is_weak = global.is_some_and(|global| global.linkage == ir::Linkage::ExternWeak);
        let callee = self.value_of(callee)?;
        let call_site = Call {
            arguments: self.call_arguments(call, declaration)?,
            results: parameters(context, &call.ty.return_type, result_attributes)?,
            is_variadic: call.ty.varargs,
            may_be_tail_call: !is_weak
                && self.may_be_tail_call(call, extension(result_attributes), result, following),
            convention: None,
            chain: self.root(),
            callee,
        };
        let lowered = lower_call(self.dag, &call_site)?;
        self.continue_after(&lowered);
        if call.tail == TailKind::MustTail && !self.has_tail_call {
            return Err(Fault::unsupported(
                "a musttail call that this target cannot make as a jump",
            ));
        }
        Ok(lowered.results.unwrap_or_default().into())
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

    /// Whether returning is all that is left to do, with the call's result as it is.
    fn may_be_tail_call(
        &self,
        call: &ir::Call,
        widened: Extension,
        result: Option<ValueId>,
        following: &[ir::Instruction],
    ) -> bool {
        let header = self.info.header;
        let is_allowed = match call.tail {
            TailKind::Tail => {
                self.dag.context.optimize && header.attribute("disable-tail-calls") != Some("true")
            }
            kind => kind == TailKind::MustTail,
        };
        let own = header
            .parameters
            .iter()
            .map(|parameter| &parameter.attributes);
        let has_sret = own
            .chain(call.arguments.iter().map(|argument| &argument.attributes))
            .any(|attributes| attributes.sret);
        let promised = extension([Some(&header.return_attributes), None]);
        let next = following.iter().find(|next| !self.is_only_a_hint(next));
        let returns_it = match next.map(|next| &next.kind) {
            Some(InstructionKind::Ret { value: None }) => true,
            Some(InstructionKind::Ret {
                value: Some(Operand::Local(id)),
            }) => Some(*id) == result && (promised == Extension::Any || promised == widened),
            Some(InstructionKind::Ret {
                value: Some(Operand::Constant(constant)),
            }) => {
                matches!(constant.kind, ConstantKind::Undef | ConstantKind::Poison)
            }
            _ => false,
        };
        is_allowed && returns_it && !has_sret
    }

    fn is_only_a_hint(&self, instruction: &ir::Instruction) -> bool {
        let InstructionKind::Call(call) = &instruction.kind else {
            return false;
        };
        let name = call
            .direct_callee()
            .and_then(|id| self.dag.context.module.global(id).name.text());
        name.is_some_and(|name| name.starts_with("llvm.lifetime.end") || name == "llvm.assume")
    }
}

/// `fastcc` and `coldcc` only ask for a convention that both sides agree on.
fn check_convention(convention: &CallingConvention) -> Result<()> {
    match convention {
        CallingConvention::Other(name) => Err(Fault::unsupported(format!(
            "the calling convention `{name}`"
        ))),
        _ => Ok(()),
    }
}

fn extension(attributes: [Option<&Attributes>; 2]) -> Extension {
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
fn parameters(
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
    let parameter = |ty| Parameter {
        extension: extension(attributes),
        by_value,
        ..Parameter::plain(ty)
    };
    let mut members: Vec<_> = scalar_types(context, ty)?.map(parameter).collect();
    let mut later_parts = 0;
    for (position, member) in members.iter_mut().enumerate().rev() {
        (member.is_later_member, member.later_parts) = (position > 0, later_parts);
        later_parts += context.target.passed_parts(member.ty).1;
    }
    Ok(members)
}
