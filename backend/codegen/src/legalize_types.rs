//! Type legalization: rewrites each node that makes or uses a type which no register holds.
//!
//! LLVM keeps the new values in tables until the end. Here a promoted node is replaced by a
//! `truncate` of the wide value, and an expanded one by a `build_pair` of its halves. Users look
//! through these bridges when their turn comes, and each bridge dies with its last user. So the DAG
//! is whole after every step. A softened float is bridged by a `bitcast`, and a vector by the nodes
//! that put one together.

mod expand;
mod expand_arithmetic;
mod soften;
mod vector;

use dagdbg_trace::{Name, NodeId, TypeAction, ValueType};

use crate::dag::{Dag, Growth, Phase, replacing};
use crate::description::{Action, Subtarget};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::legalize::{self, Results, promote};
use crate::opcode::Opcode::*;
use crate::rules;
use crate::text::text;
use crate::types::bits_of;

pub(crate) fn run(dag: &mut Dag<'_>) -> Result<()> {
    dag.phase = Phase::LegalTypes;
    let is_legal = |ty: &ValueType| dag.context.target.is_legal(*ty);
    if dag
        .live_nodes()
        .all(|node| dag[node].types.iter().all(is_legal) && !soften::is_asked_for(dag, node))
    {
        return Ok(());
    }
    dag.rewrite_operands_first(Growth::Finite, |dag, node| {
        let Some(ty) = illegal_type(dag, node) else {
            return match soften::is_asked_for(dag, node) {
                true => legalize_node(dag, node),
                false => Ok(()),
            };
        };
        legalize_node(dag, node)?;
        let target = dag.context.target;
        if let Some(step) = dag.step_about(node) {
            step.notes = Vec::from_iter(action_note(target, ty));
        }
        Ok(())
    })
}

/// A constant counts as legal, since each of its users resizes it.
fn illegal_type(dag: &Dag<'_>, node: NodeId) -> Option<ValueType> {
    if dag[node].operands.is_empty() {
        return None;
    }
    types_of(dag, node).find(|ty| !dag.context.target.is_legal(*ty))
}

/// Tells a trace why the type cannot stay. No line sets a type action; it follows from the classes.
fn action_note(target: &Subtarget<'_>, ty: ValueType) -> Option<Name> {
    let (legal, _) = target.register_parts(ty);
    let class = &target.registers[target.registers.class_for(legal)?];
    let (action, name, location) = (target.type_action(ty), &class.name, &class.location);
    let nearest = format_args!("the nearest type in a register class is {legal}");
    Some(text!(
        "the type {ty} is {action}: {nearest}, in {name} at {location}"
    ))
}

/// Those of its results, then those of the operands that are values.
fn types_of(dag: &Dag<'_>, node: NodeId) -> impl Iterator<Item = ValueType> {
    let values = dag[node]
        .operands
        .iter()
        .filter(|it| !dag.opcode(**it).is_operand_only());
    dag[node]
        .types
        .iter()
        .copied()
        .chain(values.map(|value| dag.ty(*value)))
}

fn action(dag: &Dag<'_>, ty: ValueType) -> TypeAction {
    dag.context.target.type_action(ty)
}

fn legalize_node(dag: &mut Dag<'_>, node: NodeId) -> Result<()> {
    if is_bridge(dag, node) {
        for part in dag[node].operands.clone() {
            dag.link_outside_steps(node, part.node);
        }
        return Ok(());
    }
    if is_lowered_now(dag, node) && rules::lower(dag, node)? {
        return Ok(());
    }
    if let Target(_) = dag[node].opcode {
        return Err(Fault::target(format!(
            "no register holds a type here, and no Lower matches: {}",
            dag.show(node)
        )));
    }
    let vector = types_of(dag, node).find(|ty| ty.is_fixed_vector());
    let float = types_of(dag, node).find(|ty| ty.is_float());
    match (vector, float) {
        (Some(ty), _) => vector::legalize(dag, node, ty),
        (_, Some(ty)) if soften::is_needed(dag, node) => soften::legalize(dag, node, ty),
        _ => legalize_integers(dag, node),
    }
}

/// A node that is `Custom` for a legal type waits until its other types are legal too, unless it converts.
fn is_lowered_now(dag: &Dag<'_>, node: NodeId) -> bool {
    let (opcode, ty) = (dag[node].opcode, legalize::action_type(dag, node));
    let is_due = || opcode.is_float_conversion() || !dag.context.target.is_legal(ty);
    matches!(opcode, Target(_)) || (dag.context.action(opcode, ty) == Action::Custom && is_due())
}

fn legalize_integers(dag: &mut Dag<'_>, node: NodeId) -> Result<()> {
    let is_illegal = |ty: &ValueType| action(dag, *ty) != TypeAction::Legal;
    let result = dag[node].types.iter().copied().find(is_illegal);
    let operand = dag[node]
        .operands
        .iter()
        .map(|operand| dag.ty(*operand))
        .find(is_illegal);
    if result.is_some()
        && is_spelled_out_first(dag, node)
        && legalize::expand::rewrite(dag, node, None)
    {
        return Ok(());
    }
    let is_resize = dag[node].opcode == Truncate || dag[node].opcode.extension().is_some();
    match (result, operand) {
        (None, None) => Ok(()),
        (Some(ty), None) => legalize_result(dag, node, ty),
        (Some(ty), Some(from)) if !is_resize || is_widening_of_halves(dag, node, from) => {
            legalize_result(dag, node, ty)
        }
        (_, Some(ty)) => legalize_operand(dag, node, ty),
    }
}

fn is_bridge(dag: &Dag<'_>, node: NodeId) -> bool {
    match (dag[node].opcode, action(dag, dag[node].types[0])) {
        (Truncate, TypeAction::Promote(wide)) => dag.ty(dag[node].operands[0]) == wide,
        (Bitcast, TypeAction::Soften(integer)) => dag.ty(dag[node].operands[0]) == integer,
        (opcode, _) => matches!(
            opcode,
            BuildPair | BuildVector | ConcatVectors | ExtractSubvector
        ),
    }
}

/// An extension of a value that is itself in halves needs nothing done to its operand.
fn is_widening_of_halves(dag: &Dag<'_>, node: NodeId, from: ValueType) -> bool {
    dag[node].opcode != Truncate && matches!(action(dag, from), TypeAction::Expand(_))
}

/// Whether the node is best rewritten in simple operations, which are then legalized.
fn is_spelled_out_first(dag: &Dag<'_>, node: NodeId) -> bool {
    match dag[node].opcode {
        SAddO | UAddO | SSubO | USubO | SMulO | UMulO | SAddSat | UAddSat | SSubSat | USubSat => {
            true
        }
        Fshl | Fshr | Rotl | Rotr | CtlzZeroUndef | CttzZeroUndef | SShlSat | UShlSat => true,
        SMulLoHi | UMulLoHi | SDivRem | UDivRem => true,
        SMin | SMax | UMin | UMax | Abs | MulHs | MulHu => {
            matches!(action(dag, dag[node].types[0]), TypeAction::Expand(_))
        }
        _ => false,
    }
}

fn legalize_result(dag: &mut Dag<'_>, node: NodeId, ty: ValueType) -> Result<()> {
    let (rule, values) = match action(dag, ty) {
        TypeAction::Promote(wide) => ("promote-result", promote::results(dag, node, wide)),
        _ if needs_libcall(dag, node) => return legalize::call_helper(dag, node),
        _ => ("expand-result", expand::results(dag, node)),
    };
    commit(dag, node, values, rule, ty)
}

fn needs_libcall(dag: &Dag<'_>, node: NodeId) -> bool {
    let (opcode, ty) = (dag[node].opcode, dag[node].types[0]);
    let has_libcall = dag.context.target.abi.libcall(opcode, ty).is_some();
    let half = ValueType::Integer(bits_of(ty) / 2);
    match opcode {
        SDiv | UDiv | SRem | URem => true,
        Mul => has_libcall && !dag.context.has_instruction_for(MulHu, half),
        Shl | Srl | Sra => has_libcall && dag.as_constant(dag[node].operands[1]).is_none(),
        _ => false,
    }
}

fn legalize_operand(dag: &mut Dag<'_>, node: NodeId, ty: ValueType) -> Result<()> {
    let (rule, value) = match action(dag, ty) {
        TypeAction::Promote(wide) => ("promote-operand", promote::operand(dag, node, wide)),
        _ => ("expand-operand", expand::operand(dag, node)),
    };
    commit(
        dag,
        node,
        value.map(|value| Results::from_elem(value, 1)),
        rule,
        ty,
    )
}

fn commit(
    dag: &mut Dag<'_>,
    node: NodeId,
    values: Option<Results>,
    rule: &'static str,
    ty: ValueType,
) -> Result<()> {
    let Some(values) = values else {
        return Err(Fault::bug(format!(
            "no rule legalizes the type {ty} in {}",
            dag.show(node)
        )));
    };
    dag.commit(node, &replacing(node, &values), |dag| {
        Why::new(
            rule,
            text!("no register holds {ty}, so it is {}", action(dag, ty)),
        )
    });
    Ok(())
}
