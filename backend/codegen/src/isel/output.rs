//! Makes the machine nodes of a pattern that has matched.

use dagdbg_trace::{NodeId, ValueType};
use smallvec::{SmallVec, smallvec};

use crate::dag::{Dag, ENTRY, Node, Payload, Replacements, Value, replacing, result};
use crate::description::{OperandKind, Output, OutputInstruction};
use crate::opcode::Opcode;
use crate::rules::Match;

struct Selection<'s, 'a> {
    dag: &'s mut Dag<'a>,
    matched: &'s Match,
}

/// The matched node keeps its id if it becomes one instruction. Returns what else is replaced.
pub(super) fn select(
    dag: &mut Dag<'_>,
    output: &Output,
    matched: &Match,
    node: NodeId,
) -> Replacements {
    let mut selection = Selection { dag, matched };
    match output.instructions().split_last() {
        Some((_, earlier)) if earlier.iter().any(|it| selection.result_count(it) > 0) => {
            selection.share_results(output.instructions(), node)
        }
        Some((last, earlier)) => selection.become_instruction(earlier, last, node),
        None => {
            let ty = selection.dag[node].types[0];
            let operands = [ENTRY, selection.operand(output, ty, &mut None)];
            let copy = dag.node(Opcode::CopyFromReg, &[ty, ValueType::Chain], &operands);
            replacing(node, &[result(copy, 0)])
        }
    }
}

impl Selection<'_, '_> {
    fn result_count(&self, made: &OutputInstruction) -> usize {
        self.dag.context.target.instructions[made.opcode].results
    }

    /// A machine node has its values first, then any further operands, the chain and the glue.
    /// Returns the chain of a folded load, which it takes over.
    fn become_instruction(
        &mut self,
        earlier: &[OutputInstruction],
        made: &OutputInstruction,
        node: NodeId,
    ) -> Replacements {
        let (matched, ty) = (self.matched, self.dag[node].types[0]);
        let mut glue = self.dag.glue_operand(node);
        for instruction in earlier {
            self.glued(instruction, ty, &mut glue);
        }
        let mut operands = self.operands(made, ty, &mut glue);
        let (dag, accessing) = (&mut *self.dag, matched.load.unwrap_or(node));
        operands.extend_from_slice(&matched.further_operands);
        operands.extend(dag.chain_operand(accessing).into_iter().chain(glue));

        let mut selected = Node::new(Opcode::Machine(made.opcode), &dag[node].types, &operands);
        let own_chain = result(node, selected.types.len() as u32);
        selected
            .types
            .extend(matched.load.map(|_| ValueType::Chain));
        selected.payload = dag[accessing]
            .access()
            .cloned()
            .map_or(Payload::None, Payload::Memory);
        dag.morph(node, selected);
        for &swallowed in &matched.swallowed {
            dag.link(swallowed, node);
        }
        matched.load.map_or_else(Replacements::new, |load| {
            smallvec![(result(load, 1), own_chain)]
        })
    }

    /// Each instruction gives some of the node's results. A later one whose results nothing uses is left out.
    fn share_results(&mut self, all: &[OutputInstruction], node: NodeId) -> Replacements {
        let (mut replacements, mut glue, mut next) = (Replacements::new(), None, 0);
        for (position, made) in all.iter().enumerate() {
            let old = next..next + self.result_count(made) as u32;
            next = old.end;
            let is_used = old
                .clone()
                .any(|index| self.dag.is_used(result(node, index)));
            if position == 0 || old.is_empty() || is_used {
                let new = self.glued(made, self.dag[node].types[0], &mut glue);
                replacements.extend(
                    old.zip(0..)
                        .map(|(old, index)| (result(node, old), result(new, index))),
                );
            }
        }
        replacements
    }

    /// Makes an instruction that follows `glue` at once, and leaves its own there.
    fn glued(
        &mut self,
        made: &OutputInstruction,
        ty: ValueType,
        glue: &mut Option<Value>,
    ) -> NodeId {
        let mut operands = self.operands(made, ty, glue);
        operands.extend(*glue);
        let results = self.result_count(made);
        let mut types: SmallVec<[_; 3]> = smallvec![made.ty.unwrap_or(ty); results];
        types.push(ValueType::Glue);
        let node = self
            .dag
            .node(Opcode::Machine(made.opcode), &types, &operands);
        *glue = Some(result(node, results as u32));
        node
    }

    /// `glue` is what the instruction must follow at once. An operand may add itself to that.
    fn operands(
        &mut self,
        made: &OutputInstruction,
        ty: ValueType,
        glue: &mut Option<Value>,
    ) -> SmallVec<[Value; 4]> {
        let ty = made.ty.unwrap_or(ty);
        made.operands
            .iter()
            .map(|output| self.operand(output, ty, glue))
            .collect()
    }

    /// `ty` is the type of an instruction that does not state its own.
    fn operand(&mut self, output: &Output, ty: ValueType, glue: &mut Option<Value>) -> Value {
        let (dag, matched) = (&mut *self.dag, self.matched);
        match output {
            Output::Variable(variable) => matched.value(*variable),
            Output::Twin(variable, flags) => relocated(dag, matched.value(*variable), *flags),
            Output::Immediate(number, ty) => {
                dag.target_constant(*ty, matched.number(dag, number).unwrap_or(0).into())
            }
            Output::Register(register, ty) => dag.register((*register).into(), *ty),
            Output::Instruction(made) if has_confined_result(dag, made) => {
                result(self.glued(made, ty, glue), 0)
            }
            Output::Instruction(made) => self.inner(&[], made, ty),
            Output::Glued(all) => {
                let (last, earlier) = all
                    .split_last()
                    .expect("a description glues at least one instruction");
                self.inner(earlier, last, ty)
            }
        }
    }

    fn inner(
        &mut self,
        earlier: &[OutputInstruction],
        made: &OutputInstruction,
        ty: ValueType,
    ) -> Value {
        let mut glue = None;
        for instruction in earlier {
            self.glued(instruction, ty, &mut glue);
        }
        let mut operands = self.operands(made, ty, &mut glue);
        operands.extend(glue);
        self.dag.unfolded(
            Opcode::Machine(made.opcode),
            made.ty.unwrap_or(ty),
            &operands,
        )
    }
}

/// A symbol that is an operand already can still get another relocation.
fn relocated(dag: &mut Dag<'_>, leaf: Value, flags: u8) -> Value {
    let twin = dag.target_twin(leaf, flags);
    match dag[twin.node].payload.clone() {
        Payload::Symbol(mut symbol) if flags != 0 => {
            symbol.target_flags = flags;
            dag.leaf(dag.opcode(twin), dag.ty(twin), Payload::Symbol(symbol))
        }
        _ => twin,
    }
}

/// Such a value cannot be spilled, so nothing may come between it and its user.
fn has_confined_result(dag: &Dag<'_>, made: &OutputInstruction) -> bool {
    let target = dag.context.target;
    let result = target.instructions[made.opcode].operands.first();
    matches!(result.map(|it| &it.kind), Some(OperandKind::Register(class)) if target.confined.contains(class))
}
