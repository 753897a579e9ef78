//! Calls to functions that the IR need not declare: those of libgcc and of the C library.

use dagdbg_trace::{Name, NodeId, ValueType};

use super::{Call, LoweredCall, Parameter, Tail, lower_call};
use crate::dag::{Dag, ENTRY, Value};
use crate::description::Convention;
use crate::fault::{Fault, Result};
use crate::opcode::{Extension, Opcode};
use crate::symbol::SymbolName;
use crate::text::text;

/// A call to the function that usually has this name, with at most one result.
pub(crate) fn runtime_call<'a>(
    dag: &mut Dag<'a>,
    chain: Value,
    usual_name: &str,
    arguments: &[Value],
    result: Option<ValueType>,
) -> Call<'a> {
    let renamed = dag.context.target.abi.renamed_libcall(usual_name);
    let name = renamed.map_or_else(|| usual_name.into(), |libcall| libcall.name.clone());
    let argument = |value: &Value| (*value, as_in_c(dag.ty(*value)));
    Call {
        chain,
        arguments: arguments.iter().map(argument).collect(),
        callee: dag.symbol(Opcode::ExternalSymbol, SymbolName::External(name)),
        results: result.map(Parameter::plain).into_iter().collect(),
        is_variadic: false,
        tail: Tail::Never,
        convention: renamed.and_then(|libcall| libcall.arguments.as_ref()),
    }
}

pub(crate) fn call_runtime(
    dag: &mut Dag<'_>,
    chain: Value,
    usual_name: &str,
    arguments: &[Value],
    result: Option<ValueType>,
) -> Result<LoweredCall> {
    let call = runtime_call(dag, chain, usual_name, arguments, result);
    lower_call(dag, &call)
}

/// The runtime's narrow integers are unsigned. RV64 copies the top bit of any of 32 bits.
fn as_in_c(ty: ValueType) -> Parameter {
    let extension = match ty {
        ValueType::Integer(32) => Extension::Sign,
        ValueType::Integer(..32) => Extension::Zero,
        _ => Extension::Any,
    };
    Parameter {
        extension,
        ..Parameter::plain(ty)
    }
}

/// Such as `__mulsi3`. Only a machine of 64 bits has those for 128.
pub(crate) fn libgcc_name(dag: &Dag<'_>, opcode: Opcode, ty: ValueType) -> Option<Name> {
    let stem = match opcode {
        Opcode::Mul => "mul",
        Opcode::SDiv => "div",
        Opcode::UDiv => "udiv",
        Opcode::SRem => "mod",
        Opcode::URem => "umod",
        Opcode::Shl => "ashl",
        Opcode::Sra => "ashr",
        Opcode::Srl => "lshr",
        _ => return None,
    };
    let mode = match ty {
        ValueType::Integer(8) => "qi",
        ValueType::Integer(16) => "hi",
        ValueType::Integer(32) => "si",
        ValueType::Integer(64) => "di",
        ValueType::Integer(128) if dag.context.target.pointer_bytes() == 8 => "ti",
        _ => return None,
    };
    Some(text!("__{stem}{mode}3"))
}

/// Does the work of `node` by a call. A helper touches no memory, so the call hangs off the entry.
pub(crate) fn lower_libcall(
    dag: &mut Dag<'_>,
    node: NodeId,
    name: &str,
    convention: Option<&Convention>,
) -> Result<Value> {
    let mut arguments = dag[node].operands.clone();
    if dag[node].opcode.is_shift() {
        arguments[1] = dag.resize(
            Extension::Zero,
            arguments[1],
            dag.context.target.pointer_type,
        );
    }
    let call = Call {
        convention,
        ..runtime_call(dag, ENTRY, name, &arguments, Some(dag[node].types[0]))
    };
    let lowered = lower_call(dag, &call)?;
    dag.link(node, lowered.node);
    lowered.value()
}

impl LoweredCall {
    /// The one result of a call into the runtime.
    pub(crate) fn value(&self) -> Result<Value> {
        let first = self.results.iter().flatten().next();
        first
            .copied()
            .ok_or_else(|| Fault::bug("a libcall has no result"))
    }
}
