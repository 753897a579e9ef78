//! Operation legalization: rewrites each node that the target has no instruction for.

pub(crate) mod expand;
mod expand_bits;
mod expand_control;
mod memory;
pub(crate) mod promote;

use dagdbg_trace::{Location, Name, NodeId, ValueType};
use smallvec::SmallVec;

use crate::calls::{call_runtime, lower_libcall};
use crate::dag::{Dag, Growth, Phase, Value, replacing, result};
use crate::description::Action;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::opcode::Opcode;
use crate::text::text;
use crate::types::bits_of;

/// The new value of each result.
pub(crate) type Results = SmallVec<[Value; 2]>;

pub(crate) fn run(dag: &mut Dag<'_>) -> Result<()> {
    if !dag.live_nodes().all(|node| is_legal(dag, node)) {
        dag.rewrite_operands_first(Growth::MayLoop, legalize)?;
    }
    dag.phase = Phase::LegalOperations;
    Ok(())
}

/// Whether this stage would leave the node as it is.
pub(crate) fn is_legal(dag: &Dag<'_>, node: NodeId) -> bool {
    action(dag, node).0 == Action::Legal && memory::problem(dag, node).is_none()
}

/// The type under which a node's action is looked up.
pub(crate) fn action_type(dag: &Dag<'_>, node: NodeId) -> ValueType {
    match dag[node].opcode {
        Opcode::SetCC | Opcode::SelectCC => dag.ty(dag[node].operands[0]),
        Opcode::BrCC => dag.ty(dag[node].operands[2]),
        Opcode::SignExtendInReg => dag.narrow_type(node),
        _ => dag[node].types[0],
    }
}

/// An action, and the line of the description that sets it.
type Setting<'a> = (Action, Option<&'a Location>);

fn action<'a>(dag: &Dag<'a>, node: NodeId) -> Setting<'a> {
    let (opcode, ty) = (dag[node].opcode, action_type(dag, node));
    match dag
        .context
        .target
        .actions
        .operation((opcode, ty), dag.context.features)
    {
        Some(setting) => (setting.action, Some(&setting.location)),
        None if opcode == Opcode::SignExtendInReg && !ty.is_simple() => (Action::Expand, None),
        None if belongs_in_pool(dag, node) => (Action::Expand, None),
        None => (Action::Legal, None),
    }
}

fn belongs_in_pool(dag: &Dag<'_>, node: NodeId) -> bool {
    let constant = dag.as_constant(result(node, 0));
    dag.context.optimize
        && constant.is_some_and(|int| dag.context.target.hooks.is_cheaper_to_load(int))
}

fn legalize(dag: &mut Dag<'_>, node: NodeId) -> Result<()> {
    if let Some(problem) = memory::problem(dag, node) {
        memory::rewrite(dag, node, problem);
        return Ok(());
    }
    let setting = action(dag, node);
    let note = action_note(dag, node, setting);
    let details = || note.iter().map(Name::to_string).collect();
    act(dag, node, setting).map_err(|fault| fault.with_details(details()))?;
    if let Some((note, step)) = note.zip(dag.step_about(node)) {
        step.notes.push(note);
    }
    Ok(())
}

/// Tells a trace why the node cannot stay.
fn action_note(dag: &Dag<'_>, node: NodeId, (action, location): Setting<'_>) -> Option<Name> {
    let location = location.filter(|_| dag.context.recording && action != Action::Legal)?;
    let (name, ty) = (dag.opcode_name(node), action_type(dag, node));
    Some(text!(
        "the operation action of {name} on {ty} is {action:?}, set at {location}"
    ))
}

fn act(dag: &mut Dag<'_>, node: NodeId, setting: Setting<'_>) -> Result<()> {
    use Opcode::{BlockAddress, ConstantPool, GlobalAddress, JumpTable};
    let is_address = matches!(
        dag[node].opcode,
        GlobalAddress | BlockAddress | JumpTable | ConstantPool
    );
    match setting {
        (Action::Legal, _) => Ok(()),
        (Action::Custom, _) if is_address && dag.context.variant.has_relative_addresses => {
            Err(Fault::unsupported("addresses in the medium code model").at_node(node))
        }
        (Action::Custom, _) => {
            match dag.hooks.lower(dag, node) {
                Some(lowered) => {
                    dag.commit(node, &replacing(node, &[lowered.value]), |_| lowered.why)
                }
                None => dag.abandon(),
            }
            Ok(())
        }
        (Action::Promote, location) => promote_operation(dag, node, location),
        (Action::Expand, location) if expand::rewrite(dag, node, location) => Ok(()),
        (Action::Expand | Action::LibCall, _) => call_helper(dag, node),
    }
}

fn promote_operation(dag: &mut Dag<'_>, node: NodeId, location: Option<&Location>) -> Result<()> {
    let (name, ty) = (dag.opcode_name(node), action_type(dag, node));
    let wide = dag
        .context
        .target
        .wider_legal_type(bits_of(ty))
        .filter(|_| dag[node].types[..] == [ty]);
    let Some(value) = wide.and_then(|wide| promote::result(dag, node, wide)) else {
        return Err(Fault::target(format!(
            "{name} is marked Promote for {ty}, but cannot be done in a wider type"
        )));
    };
    dag.link(node, value.node);
    let (wide, narrow) = (dag.ty(value), dag.truncate(value, ty));
    dag.commit(node, &replacing(node, &[narrow]), |_| {
        Why::new(
            "promote-operation",
            text!("{name} on {ty} is done in {wide}"),
        )
        .at_any(location)
    });
    Ok(())
}

/// Replaces a node by a call into the runtime.
pub(crate) fn call_helper(dag: &mut Dag<'_>, node: NodeId) -> Result<()> {
    let (name, ty) = (dag.opcode_name(node), dag[node].types[0]);
    if dag[node].opcode == Opcode::Trap {
        let chain = call_runtime(dag, dag[node].operands[0], "abort", &[], None)?.chain;
        dag.commit(node, &replacing(node, &[chain]), |_| {
            Why::new("libcall", "without an instruction, a trap calls abort")
        });
        return Ok(());
    }
    let is_arithmetic = dag[node].types.len() == 1
        && dag[node]
            .operands
            .iter()
            .all(|operand| dag.ty(*operand).is_integer());
    let Some(libcall) = dag
        .context
        .target
        .abi
        .libcall(dag[node].opcode, ty)
        .filter(|_| is_arithmetic)
    else {
        let message =
            format!("{name} on {ty} has no expansion, and the target has no RuntimeLibcall for it");
        return Err(Fault::target(message));
    };
    let value = lower_libcall(dag, node, libcall)?;
    dag.commit(node, &replacing(node, &[value]), |_| {
        Why::new(
            "libcall",
            text!("{name} on {ty} is left to {}", libcall.name),
        )
        .at(&libcall.location)
    });
    Ok(())
}

/// The same node with other operands.
pub(crate) fn with_operands(dag: &mut Dag<'_>, node: NodeId, operands: &[Value]) -> Value {
    let (opcode, ty) = (dag[node].opcode, dag[node].types[0]);
    dag.op(opcode, ty, operands)
}
