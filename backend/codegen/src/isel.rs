//! Instruction selection.
//!
//! Nodes are visited from the root up, so a pattern can swallow the operands of its node before
//! they are selected themselves. The node keeps its id and becomes the machine node.

mod advice;
mod candidates;
mod output;

use dagdbg_trace::NodeId;

use crate::dag::{Dag, Node, replacing, result};
use crate::description::Pattern;
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::opcode::{MachineOpcode, Opcode, Request};
use crate::rules::{Match, Ranks, has_shape};
use crate::text::text;

pub(crate) fn run(dag: &mut Dag<'_>) -> Result<()> {
    let mut ranks = Ranks::new(dag);
    for node in dag.topological_order().into_iter().rev() {
        if dag[node].is_alive && needs_selection(dag[node].opcode) {
            dag.context.check_cancelled()?;
            dag.credit_constant_to_user(node);
            dag.begin(node);
            if !select_without_pattern(dag, node) {
                select_by_pattern(dag, &mut ranks, node)?;
            }
        }
    }
    Ok(())
}

fn needs_selection(opcode: Opcode) -> bool {
    use Opcode::*;
    !opcode.is_operand_only()
        && !matches!(
            opcode,
            EntryToken | TokenFactor | CopyToReg | CopyFromReg | InlineAsm | Machine(_)
        )
}

/// Handles the nodes that mean the same on every target.
fn select_without_pattern(dag: &mut Dag<'_>, node: NodeId) -> bool {
    let (opcode, reason) = match dag[node].opcode {
        Opcode::AssertSext | Opcode::AssertZext => (None, "an assertion only informs the combiner"),
        Opcode::LifetimeStart | Opcode::LifetimeEnd => (
            None,
            "stack objects share no slots, so lifetimes do not matter",
        ),
        Opcode::Undef => (
            Some(MachineOpcode::IMPLICIT_DEF),
            "any register will do for an undefined value",
        ),
        Opcode::Freeze => (
            Some(MachineOpcode::COPY),
            "a value in a register is frozen already",
        ),
        _ => return false,
    };
    let why = |_: &Dag<'_>| Why::new("select-generic", reason);
    match opcode {
        Some(opcode) => {
            let Node {
                types, operands, ..
            } = &dag[node];
            dag.morph(node, Node::new(Opcode::Machine(opcode), types, operands));
            dag.commit(node, &[], why);
        }
        None => dag.commit(node, &replacing(node, &dag.operands::<1>(node)), why),
    }
    true
}

fn select_by_pattern(dag: &mut Dag<'_>, ranks: &mut Ranks, node: NodeId) -> Result<()> {
    let context = dag.context;
    let candidates = context.explains.then(|| candidates::all(dag, ranks, node));
    let patterns = context.target.patterns.for_root(dag[node].opcode);
    let is_usable = |pattern: &&Pattern| {
        context.meets(pattern.requirement) && !context.is_disabled(&pattern.name)
    };
    for pattern in patterns.iter().filter(is_usable) {
        if !has_shape(dag, &pattern.tree.source, result(node, 0)) {
            continue;
        }
        if let Ok(matched) = Match::find(dag, ranks, &pattern.tree, result(node, 0)) {
            matched.load.inspect(|load| ranks.note_folding(dag, *load));
            apply(dag, pattern, &matched, node);
            if let Some((candidates, step)) = candidates.zip(dag.step_about(node)) {
                step.candidates = candidates;
            }
            return Ok(());
        }
    }
    if select_as_request(dag, node) {
        return Ok(());
    }
    dag.abandon();
    let details = context
        .recording
        .then(|| advice::cannot_select(dag, ranks, node));
    let fault = Fault::target(format!("Cannot select: {}", dag.show(node)));
    Err(fault
        .at_node(node)
        .with_details(details.unwrap_or_default()))
}

fn apply(dag: &mut Dag<'_>, pattern: &Pattern, matched: &Match, node: NodeId) {
    let replacements = output::select(dag, &pattern.result, matched, node);
    dag.commit(node, &replacements, |_| {
        Why::new(pattern.name.clone(), pattern.reason.clone()).at(&pattern.location)
    });
    let modes = &dag.context.target.dag_rules.address_modes;
    if let Some(((function, position), step)) = matched.address_mode.zip(dag.step_about(node)) {
        let mode = &modes[function][position].heading;
        step.notes.push(text!(
            "the address has the mode {}, at {}",
            mode.name,
            mode.location
        ));
    }
}

/// The nodes that a description need not have patterns for.
fn select_as_request(dag: &mut Dag<'_>, node: NodeId) -> bool {
    let target = dag.context.target;
    let mut operands = dag[node].operands.clone();
    let (opcode, reason) = match dag[node].opcode {
        Opcode::FrameIndex => {
            operands.push(dag.target_twin(result(node, 0), 0));
            operands.push(dag.target_constant(target.pointer_type, 0));
            (
                Request::AddOffset.opcode(),
                "a stack object is at an offset from a register",
            )
        }
        opcode @ (Opcode::CallSeqStart | Opcode::CallSeqEnd) => {
            operands[..3].rotate_left(1);
            let abi = &target.abi;
            let is_start = opcode == Opcode::CallSeqStart;
            let marker = if is_start {
                abi.call_frame_setup
            } else {
                abi.call_frame_destroy
            };
            (
                marker,
                "it marks one end of a call until the frame is laid out",
            )
        }
        _ => return false,
    };
    dag.morph(
        node,
        Node::new(Opcode::Machine(opcode), &dag[node].types, &operands),
    );
    dag.commit(node, &[], |_| Why::new("select-generic", reason));
    true
}
