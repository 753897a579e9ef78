//! Puts a number in a physical register, by the patterns that select constants.

use super::Expansion;
use crate::description::{Output, OutputInstruction, Pattern, PhysReg, Predicate, Test};
use crate::fault::Result;
use crate::int::Int;
use crate::machine::Instruction;
use crate::opcode::Opcode;
use crate::opcode::Request;
use crate::types::bits_of;

impl Expansion<'_, '_> {
    pub(super) fn constant(&mut self, to: PhysReg, value: i64) -> Result<()> {
        let context = self.function.context;
        let int = Int::from_signed(bits_of(context.target.pointer_type), value.into());
        let patterns = context.target.patterns.for_root(Opcode::Constant).iter();
        let is_for_words = |it: &Pattern| {
            it.tree
                .source
                .ty
                .is_none_or(|ty| ty == context.target.pointer_type)
        };
        for pattern in patterns
            .filter(|it| context.meets(it.requirement) && is_for_words(it) && accepts(it, int))
        {
            let mut code = Vec::new();
            match &pattern.result {
                Output::Register(register, _) => return self.ask(Instruction::copy(to, *register)),
                Output::Instruction(made)
                    if in_one_register(made, to, int, &mut code).is_some() =>
                {
                    self.code.extend(code);
                    return Ok(());
                }
                _ => {}
            }
        }
        Err(self.unanswered(&Instruction::request(Request::LoadConstant)))
    }
}

fn accepts(pattern: &Pattern, int: Int) -> bool {
    let facts = |fact: crate::description::Fact, _| fact.of_constant(int);
    let holds = |it: &Predicate| matches!(it, Predicate::Immediate { expression, .. } if expression.holds(&facts));
    let has_shape = match &pattern.tree.source.test {
        Test::Literal(literal) => int == Int::from_signed(int.bits(), (*literal).into()),
        Test::Node(node) => node.predicates.iter().all(holds),
        _ => false,
    };
    has_shape
        && pattern
            .tree
            .condition
            .as_ref()
            .is_none_or(|(_, it)| it.holds(&facts))
}

/// `None` if it needs two values at once.
fn in_one_register(
    made: &OutputInstruction,
    to: PhysReg,
    int: Int,
    code: &mut Vec<Instruction>,
) -> Option<()> {
    let mut instruction = Instruction::new(made.opcode).def(to);
    let mut is_taken = false;
    for operand in &made.operands {
        instruction = match operand {
            Output::Register(register, _) => instruction.read(*register),
            Output::Immediate(number, ty) => {
                let number = number.evaluate(&|fact, _| fact.of_constant(int))?;
                instruction.imm(Int::from_signed(bits_of(*ty), number.into()).signed() as i64)
            }
            Output::Instruction(inner) if !std::mem::replace(&mut is_taken, true) => {
                in_one_register(inner, to, int, code)?;
                instruction.read(to)
            }
            _ => return None,
        };
    }
    code.push(instruction);
    Some(())
}
