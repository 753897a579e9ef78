//! Instruction selection.
//!
//! Nodes are visited from the root up, so a pattern can swallow the operands of its node before
//! they are selected themselves. The node keeps its id and becomes the machine node.

mod advice;
mod candidates;
mod matching;
mod mismatch;
mod ranks;

use dagdbg_trace::{NodeId, ValueType};
use smallvec::{SmallVec, smallvec};

use crate::dag::{Dag, ENTRY, Node, Payload, Replacements, Value, replacing, result};
use crate::description::{Number, Output, OutputInstruction, Pattern};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::opcode::{MachineOpcode, Opcode};

use matching::Match;
use ranks::Ranks;

pub(crate) fn run(dag: &mut Dag<'_>) -> Result<()> {
    let mut ranks = Ranks::new(dag);
    for node in dag.topological_order().into_iter().rev() {
        if dag[node].is_alive && needs_selection(dag[node].opcode) {
            dag.context.check_cancelled()?;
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
        pattern.requirement.holds(context.features) && !context.is_disabled(&pattern.name)
    };
    for pattern in patterns.iter().filter(is_usable) {
        if !matching::has_shape(dag, &pattern.source, result(node, 0)) {
            continue;
        }
        if let Ok(matched) = Match::find(dag, ranks, pattern, node) {
            matched.load.inspect(|load| ranks.note_folding(dag, *load));
            apply(dag, pattern, &matched, node);
            if let Some((candidates, step)) = candidates.zip(dag.step_about(node)) {
                step.candidates = candidates;
            }
            return Ok(());
        }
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
    let replacements = match &pattern.result {
        Output::Instruction(made) => become_instruction(dag, made, matched, node),
        register => {
            let ty = dag[node].types[0];
            let operands = [ENTRY, operand(dag, register, matched, ty)];
            let copy = dag.node(Opcode::CopyFromReg, &[ty, ValueType::Chain], &operands);
            replacing(node, &[result(copy, 0)])
        }
    };
    dag.commit(node, &replacements, |_| {
        Why::new(pattern.name.clone(), pattern.reason.clone()).at(&pattern.location)
    });
}

/// Returns the chain of a folded load, which the instruction takes over.
fn become_instruction(
    dag: &mut Dag<'_>,
    made: &OutputInstruction,
    matched: &Match,
    node: NodeId,
) -> Replacements {
    let selected = root_node(dag, made, matched, node);
    let own_chain = result(node, selected.types.len() as u32 - 1);
    dag.morph(node, selected);
    for &swallowed in &matched.swallowed {
        dag.link(swallowed, node);
    }
    match matched.load {
        Some(load) => smallvec![(result(load, 1), own_chain)],
        None => Replacements::new(),
    }
}

/// A machine node has its values first, then any further operands, the chain and the glue.
fn root_node(dag: &mut Dag<'_>, made: &OutputInstruction, matched: &Match, node: NodeId) -> Node {
    let mut operands = operands(dag, made, matched, dag[node].types[0]);
    let accessing = matched.load.unwrap_or(node);
    let ordering = [dag.chain_operand(accessing), dag.glue_operand(node)];
    for &operand in matched
        .further_operands
        .iter()
        .chain(ordering.iter().flatten())
    {
        operands.push(operand);
    }
    let mut selected = Node::new(Opcode::Machine(made.opcode), &dag[node].types, &operands);
    if matched.load.is_some() {
        selected.types.push(ValueType::Chain);
    }
    selected.payload = dag[accessing]
        .access()
        .cloned()
        .map_or(Payload::None, Payload::Memory);
    selected
}

fn operands(
    dag: &mut Dag<'_>,
    made: &OutputInstruction,
    matched: &Match,
    ty: ValueType,
) -> SmallVec<[Value; 4]> {
    made.operands
        .iter()
        .map(|output| operand(dag, output, matched, made.ty.unwrap_or(ty)))
        .collect()
}

/// `ty` is the type of an instruction that does not state its own.
fn operand(dag: &mut Dag<'_>, output: &Output, matched: &Match, ty: ValueType) -> Value {
    match output {
        Output::Variable(variable) => matched.value(*variable),
        Output::StackObject(variable) => dag.target_twin(matched.value(*variable), 0),
        Output::Immediate(number, ty) => {
            dag.target_constant(*ty, evaluate(dag, number, matched).into())
        }
        Output::Register(register, ty) => dag.register((*register).into(), *ty),
        Output::Instruction(made) => {
            let operands = operands(dag, made, matched, ty);
            dag.unfolded(
                Opcode::Machine(made.opcode),
                made.ty.unwrap_or(ty),
                &operands,
            )
        }
    }
}

fn evaluate(dag: &Dag<'_>, number: &Number, matched: &Match) -> i64 {
    match number {
        Number::Literal(value) => *value,
        Number::Variable(variable) => {
            matching::immediate(dag, matched.value(*variable)).map_or(0, |int| int.signed() as i64)
        }
        Number::Transformed(expression, number) => {
            expression.evaluate(evaluate(dag, number, matched))
        }
    }
}
