//! What a module needs from the harness: a way to call each function, and what it only declares.

use std::collections::BTreeMap;

use dagdbg_check::Reference;
use dagdbg_ir::{
    Attributes, Call, Callee, Function, FunctionId, GlobalId, GlobalKind, InstructionKind, Module,
};

use crate::machine::Machine;
use crate::signature::{Shape, Signature};

/// The signature of every function that can be called or stood in for, or what is in the way.
pub(crate) struct Interface {
    pub(crate) signatures: BTreeMap<GlobalId, Result<Signature, String>>,
    /// The functions that hold inline assembly. It could do anything, so they are not compiled.
    pub(crate) with_assembly: Vec<FunctionId>,
}

/// A call, and the function that makes it.
type Site<'m> = (Call, &'m Function);

impl Interface {
    pub(crate) fn new(module: &Module, machine: &Machine) -> Result<Self, String> {
        let mut sites: BTreeMap<GlobalId, Vec<Site<'_>>> = BTreeMap::new();
        let mut with_assembly = Vec::new();
        for (id, function) in module.definitions() {
            let body = module.body(id).map_err(crate::unreadable)?;
            let instructions = body.blocks().flat_map(|(_, block)| &block.instructions);
            let mut has_assembly = ["prefix", "prologue"]
                .iter()
                .any(|it| function.attribute(it).is_some());
            for call in instructions.filter_map(|it| call_of(&it.kind)) {
                has_assembly |= matches!(call.callee, Callee::InlineAsm(_));
                if let Some(callee) = call.direct_callee().filter(|it| needs_stub(module, *it)) {
                    sites
                        .entry(callee)
                        .or_default()
                        .push((call.clone(), function));
                }
            }
            with_assembly.extend(has_assembly.then_some(id));
        }

        let mut signatures = BTreeMap::new();
        for (_, function) in module.functions() {
            let signature = match sites.get(&function.global) {
                Some(sites) => as_called(function, sites, module, machine),
                None if function.is_definition() || needs_stub(module, function.global) => {
                    Signature::new(&Shape::of(function), module, machine)
                }
                None => continue,
            };
            signatures.insert(function.global, signature);
        }
        Ok(Self {
            signatures,
            with_assembly,
        })
    }
}

pub(crate) fn call_of(kind: &InstructionKind) -> Option<&Call> {
    match kind {
        InstructionKind::Call(call)
        | InstructionKind::Invoke { call, .. }
        | InstructionKind::CallBr { call, .. } => Some(call),
        _ => None,
    }
}

/// Whether calls to a global are recorded and answered, rather than run.
pub(crate) fn needs_stub(module: &Module, id: GlobalId) -> bool {
    let global = module.global(id);
    let GlobalKind::Function(function) = global.kind else {
        return false;
    };
    let is_ordinary = |name: &str| {
        !name.starts_with("llvm.") && !Reference::is_library(name) && !crate::helpers::has(name)
    };
    !module.function(function).is_definition() && global.name.text().is_some_and(is_ordinary)
}

/// A call's own attributes count as much as those of the declaration.
fn as_called(
    callee: &Function,
    sites: &[Site<'_>],
    module: &Module,
    machine: &Machine,
) -> Result<Signature, String> {
    let words = variadic_words(callee, sites, machine);
    let mut signatures = sites.iter().map(|(call, caller)| {
        let mut shape = Shape::of(callee);
        shape.context = caller;
        merge(&mut shape.result.1, &call.return_attributes);
        for ((_, attributes), argument) in shape.parameters.iter_mut().zip(&call.arguments) {
            merge(attributes, &argument.attributes);
        }
        shape.variadic = shape.variadic.map(|_| words);
        Signature::new(&shape, module, machine)
    });
    let first = signatures.next().expect("there is a call")?;
    let is_as_declared = |(call, _): &Site<'_>| call.ty == callee.ty;
    let all_agree = signatures.all(|other| other.is_ok_and(|it| it.agrees_with(&first)));
    match all_agree && sites.iter().all(is_as_declared) {
        true => Ok(first),
        false => Err("calls that pass their values in different ways".to_owned()),
    }
}

/// How many variadic arguments a stub takes. It takes them as more parameters, which lie in the
/// same places as long as each is one word.
fn variadic_words(callee: &Function, sites: &[Site<'_>], machine: &Machine) -> usize {
    let variadic = sites
        .iter()
        .filter_map(|(call, _)| call.arguments.get(callee.parameters.len()..));
    let is_special =
        |it: &Attributes| it.byval.is_some() || it.inreg || it.sret || it.special_place.is_some();
    match !machine.passes_variadic_words_plainly()
        || variadic
            .clone()
            .flatten()
            .any(|it| is_special(&it.attributes))
    {
        true => 0,
        false => variadic.map(<[_]>::len).max().unwrap_or(0),
    }
}

fn merge(declared: &mut Attributes, written: &Attributes) {
    declared.zeroext |= written.zeroext && !declared.signext;
    declared.signext |= written.signext && !declared.zeroext;
    declared.inreg |= written.inreg;
    declared.sret |= written.sret;
    declared.returned |= written.returned;
    declared.special_place = declared.special_place.or(written.special_place);
    declared.byval = written.byval.clone().or(declared.byval.take());
    declared.align = written.align.or(declared.align);
}
