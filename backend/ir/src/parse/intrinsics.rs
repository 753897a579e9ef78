//! Intrinsics that are called without a declaration, which LLVM 19 and later allow.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::global::Qualifiers;
use super::outline::Item;
use crate::text::{Span, find_tokens};
use crate::{
    Attributes, Call, CallingConvention, Function, FunctionId, FunctionType, GlobalId, GlobalKind,
    InstructionKind, Module, Name, Parameter, Type,
};

/// Each mention of an `@llvm.` name that no item declares, in order.
pub(super) fn find_undeclared(text: &str, items: &[Item]) -> Vec<Span> {
    let names = items.iter().filter_map(|item| item.global_name);
    let declared: FxHashSet<&str> = names.map(|token| &text[token.span.range()]).collect();
    find_tokens(text, "@llvm.", |name| !declared.contains(name)).collect()
}

/// Declares each name, with the type of its first call.
pub(super) fn declare(module: &mut Module, mentions: &[Span]) {
    let first_new = module.globals.len();
    let mut callers = Vec::new();
    for &mention in mentions {
        let index = module
            .functions
            .partition_point(|function| function.source.end <= mention.start);
        callers.push(FunctionId(index as u32));
    }
    callers.dedup();
    for &mention in mentions {
        let name = Name::Text(module.text[mention.range()][1..].into());
        if !module.global_ids.contains_key(&name) {
            add_declaration(module, name, mention);
        }
    }
    // Going backwards, the first call has the last word. A body with an error reports it when
    // it is asked for.
    for &caller in callers.iter().rev() {
        let Ok(body) = module.body(caller) else {
            continue;
        };
        let instructions = body.blocks.iter().flat_map(|block| &block.instructions);
        for instruction in instructions.rev() {
            if let InstructionKind::Call(call) | InstructionKind::Invoke { call, .. } =
                &instruction.kind
                && let Some(callee) = call.direct_callee()
                && callee.index() >= first_new
            {
                adopt_signature(module, callee, call, instruction.line);
            }
        }
    }
}

/// Declares `name` as `void ()` until a call says more.
fn add_declaration(module: &mut Module, name: Name, mention: Span) {
    let ty = Arc::new(FunctionType {
        return_type: Type::Void,
        parameters: Vec::new(),
        varargs: false,
    });
    let value_type = Type::Function(ty.clone());
    let pointer_type = module.pointer_to(&value_type, 0);
    let id = GlobalId(module.globals.len() as u32);
    let kind = GlobalKind::Function(FunctionId(module.functions.len() as u32));
    module
        .globals
        .push(Qualifiers::NONE.global(name.clone(), 1, value_type, pointer_type, kind));
    module.global_ids.insert(name.clone(), id);
    module.functions.push(Function {
        personality: None,
        global: id,
        name,
        line: 1,
        convention: CallingConvention::C,
        ty,
        return_attributes: Attributes::default(),
        parameters: Vec::new(),
        attributes: Vec::new(),
        source: Span {
            end: mention.start,
            ..mention
        },
        body_start: None,
        taken_labels: Vec::new(),
    });
}

fn adopt_signature(module: &mut Module, id: GlobalId, call: &Call, line: u32) {
    let global = &mut module.globals[id.index()];
    global.value_type = Type::Function(call.ty.clone());
    global.line = line;
    if let GlobalKind::Function(function) = global.kind {
        let function = &mut module.functions[function.index()];
        let parameters = (0..)
            .zip(&call.ty.parameters)
            .map(|(number, ty)| Parameter {
                name: Name::Number(number),
                ty: ty.clone(),
                attributes: Attributes::default(),
            });
        function.parameters = parameters.collect();
        function.ty = call.ty.clone();
        function.line = line;
    }
}
