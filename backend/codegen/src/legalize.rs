//! Operation legalization: rewrites each node that the target has no instruction for.

pub(crate) mod expand;
mod expand_bits;
mod expand_control;
mod memory;
pub(crate) mod promote;

use dagdbg_trace::{Location, Name, NodeId, ValueType};
use smallvec::SmallVec;

use crate::calls::{call_runtime, libgcc_name, lower_libcall};
use crate::dag::{Dag, Growth, Phase, Value, replacing};
use crate::description::Action;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::opcode::Opcode;
use crate::rules;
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
        _ => match (dag[node].types[0], dag[node].operands.first()) {
            (ValueType::Integer(_), Some(&first)) if dag.ty(first).is_float() => dag.ty(first),
            (ty, _) => ty,
        },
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
        .operation((opcode, ty), dag.context.target.features)
    {
        Some(setting) => (setting.action, Some(&setting.location)),
        None if opcode == Opcode::SignExtendInReg && !ty.is_simple() => (Action::Expand, None),
        None => match opcode {
            Opcode::Constant => pooled_integer(dag, node),
            Opcode::ConstantFP if !has_pattern(dag, node) => (Action::Expand, None),
            // Lowering is what a target's own nodes are for, if they have a rule.
            Opcode::Target(_)
                if !dag
                    .context
                    .target
                    .dag_rules
                    .lowerings
                    .get(opcode)
                    .is_empty() =>
            {
                (Action::Custom, None)
            }
            _ => (Action::Legal, None),
        },
    }
}

fn pooled_integer<'a>(dag: &Dag<'a>, node: NodeId) -> Setting<'a> {
    let mut pooled = dag.context.target.dag_rules.pooled.iter();
    match pooled.find(|(tree, _)| dag.context.optimize && rules::is_leaf_of(dag, tree, node)) {
        Some((_, location)) => (Action::Expand, Some(location)),
        None => (Action::Legal, None),
    }
}

fn has_pattern(dag: &Dag<'_>, leaf: NodeId) -> bool {
    let mut patterns = dag
        .context
        .target
        .patterns
        .for_root(dag[leaf].opcode)
        .iter();
    patterns.any(|it| dag.context.meets(it.requirement) && rules::is_leaf_of(dag, &it.tree, leaf))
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
    match setting {
        (Action::Legal, _) => Ok(()),
        (Action::Custom, _) => rules::lower(dag, node).map(drop),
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
    let (opcode, abi) = (dag[node].opcode, &dag.context.target.abi);
    let stated = abi.libcall(opcode, ty);
    let helper = stated
        .map(|it| it.name.clone())
        .or_else(|| libgcc_name(dag, opcode, ty));
    let Some(helper) = helper.filter(|_| is_arithmetic) else {
        let message =
            format!("{name} on {ty} has no expansion, and the target has no RuntimeLibcall for it");
        return Err(Fault::target(message));
    };
    let value = lower_libcall(
        dag,
        node,
        &helper,
        stated.and_then(|it| it.arguments.as_ref()),
    )?;
    dag.commit(node, &replacing(node, &[value]), |_| {
        Why::new("libcall", text!("{name} on {ty} is left to {helper}"))
            .at_any(stated.map(|it| &it.location))
    });
    Ok(())
}

/// The same node with other operands.
pub(crate) fn with_operands(dag: &mut Dag<'_>, node: NodeId, operands: &[Value]) -> Value {
    let (opcode, ty) = (dag[node].opcode, dag[node].types[0]);
    dag.op(opcode, ty, operands)
}
