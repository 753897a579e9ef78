//! Fails a function that asks for something that the backend would otherwise leave out in silence.
//!
//! Most attributes only promise something, or steer passes that run before the backend. Those here
//! change what the code must do.

use dagdbg_ir::{
    Attributes, BinaryOp, Call, CastOp, Function, Instruction, InstructionKind, Module, Type,
};

use rustc_hash::FxHashSet;

use super::FunctionInfo;
use super::call::{declaration, intrinsic_name};
use super::types::value_type;
use crate::description::Scope;
use crate::fault::{Fault, Result};

/// Each adds code to a function, or changes its entry or its frame.
const FUNCTION_ATTRIBUTES: [&str; 21] = [
    "prefix",
    "prologue",
    "naked",
    "stackrealign",
    "safestack",
    "shadowcallstack",
    "hw-shadow-stack",
    "split-stack",
    "probe-stack",
    "zero-call-used-regs",
    "patchable-function",
    "patchable-function-entry",
    "patchable-function-prefix",
    "fentry-call",
    "instrument-function-entry",
    "instrument-function-entry-inlined",
    "instrument-function-exit",
    "instrument-function-exit-inlined",
    "function-instrument",
    "xray-instruction-threshold",
    "no_caller_saved_registers",
];

/// Each asks for checks on indirect calls or on returns.
const MODULE_FLAGS: [&str; 3] = ["cf-protection-branch", "cf-protection-return", "kcfi"];

/// The values with which such an attribute or flag asks for nothing.
const OFF: [&str; 4] = ["0", "false", "skip", "xray-never"];

impl FunctionInfo<'_> {
    pub(super) fn check_function_demands(&self) -> Result<()> {
        let (header, module) = (self.header, self.context.module);
        self.refuse(|scope| *scope == Scope::All)?;
        let is_on = |value: Option<&str>| value.is_some_and(|value| !OFF.contains(&value));
        let mut attributes = FUNCTION_ATTRIBUTES.into_iter();
        if let Some(key) = attributes.find(|key| is_on(header.attribute(key))) {
            return Err(Fault::unsupported(format!("`{key}` on a function")));
        }
        if let Some(flag) = MODULE_FLAGS.into_iter().find(|it| is_on(module.flag(it))) {
            return Err(Fault::unsupported(format!("the module flag `{flag}`")));
        }
        let alignments = [
            header.attribute("alignstack"),
            module.flag("override-stack-alignment"),
        ];
        let mut alignments = alignments.into_iter().flatten().flat_map(str::parse::<u64>);
        if let Some(bytes) = alignments.find(|&it| it > self.context.target.stack_align()) {
            return Err(Fault::unsupported(format!(
                "a stack aligned to {bytes} bytes"
            )));
        }
        check_places(attributes_of(header))?;
        self.check_passing(header.ty.parameters.iter().chain([&header.ty.return_type]))
    }

    pub(super) fn check_instruction_demands(&self, instruction: &Instruction) -> Result<()> {
        use InstructionKind::*;
        let type_of = |operand| self.body.type_of(operand);
        let result = instruction.result.map(|id| &self.body.value(id).ty);
        // Each of these on floats is a call of the runtime, which follows the same ABI.
        match &instruction.kind {
            Call(call) | Invoke { call, .. } => self.check_call_demands(call),
            Binary { op, left, .. } if is_float_operation(*op) => {
                self.check_floats([type_of(left)])
            }
            FCmp { left, .. } => self.check_floats([type_of(left)]),
            Cast { op, value } if *op != CastOp::Bitcast => {
                self.check_floats(result.into_iter().chain([type_of(value)]))
            }
            AtomicRmw { .. } => self.check_floats(result),
            _ => Ok(()),
        }
    }

    fn check_call_demands(&self, call: &Call) -> Result<()> {
        let types = call.ty.parameters.iter().chain([&call.ty.return_type]);
        if intrinsic_name(self.context, call).is_some() {
            return self.check_floats(types);
        }
        if let Some(tag) = &call.bundle {
            let tag = tag.escape_debug();
            return Err(Fault::unsupported(format!("the operand bundle `{tag}`")));
        }
        let declared = declaration(self.context, call);
        if declared.is_some_and(|callee| callee.attribute("dontcall-error").is_some()) {
            return Err(Fault::unsupported("a call of a `dontcall-error` function"));
        }
        let at_call = call.arguments.iter().map(|argument| &argument.attributes);
        check_places(at_call.chain(declared.into_iter().flat_map(attributes_of)))?;
        self.check_passing(types)
    }

    fn check_passing<'t>(&self, types: impl Iterator<Item = &'t Type> + Clone) -> Result<()> {
        let is_vector = |ty: &Type| matches!(ty, Type::Vector { .. });
        let holds_vector = |ty| holds(self.context.module, ty, &is_vector);
        self.refuse(|scope| *scope == Scope::PassingVectors && types.clone().any(holds_vector))?;
        self.check_floats(types)
    }

    fn check_floats<'t>(&self, types: impl IntoIterator<Item = &'t Type> + Clone) -> Result<()> {
        self.refuse(|scope| {
            let Scope::WithFloats(floats) = scope else {
                return false;
            };
            let is_listed = |ty: &Type| {
                value_type(self.context, ty.scalar()).is_ok_and(|it| floats.contains(&it))
            };
            types
                .clone()
                .into_iter()
                .any(|ty| holds(self.context.module, ty, &is_listed))
        })
    }

    fn refuse(&self, applies: impl Fn(&Scope) -> bool) -> Result<()> {
        self.context
            .target
            .refusal(applies)
            .map_or(Ok(()), |it| Err(it.fault()))
    }
}

fn attributes_of(function: &Function) -> impl Iterator<Item = &Attributes> {
    function.parameters.iter().map(|it| &it.attributes)
}

fn check_places<'t>(mut attributes: impl Iterator<Item = &'t Attributes>) -> Result<()> {
    match attributes.find_map(|attributes| attributes.special_place) {
        Some(word) => Err(Fault::unsupported(format!("`{word}` on an argument"))),
        None => Ok(()),
    }
}

fn is_float_operation(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, FAdd | FSub | FMul | FDiv | FRem)
}

/// Whether a type, or any member of it, passes a test.
pub(super) fn holds<'t>(module: &'t Module, ty: &'t Type, test: &dyn Fn(&Type) -> bool) -> bool {
    // Named structs can share their members many times over, so each is looked at once.
    let mut seen = FxHashSet::default();
    let mut waiting = vec![ty];
    while let Some(ty) = waiting.pop() {
        if test(ty) {
            return true;
        }
        match (ty, module.struct_type(ty)) {
            (Type::Array { element, .. }, _) => waiting.push(element),
            (_, Some(body)) if seen.insert(std::ptr::from_ref(body)) => {
                waiting.extend(&body.fields)
            }
            _ => {}
        }
    }
    false
}
