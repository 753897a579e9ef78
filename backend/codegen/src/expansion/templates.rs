//! Tests the operands of an instruction for a rule, and fills the rule's instructions with them.

use dagdbg_trace::BlockNumber;

use crate::description::{Fact, Heading, OperandTest, Template, TemplateOperand, Tests};
use crate::fault::Fault;
use crate::int::Int;
use crate::machine::{Form, Instruction, MachineFunction, Operand, Reg, RegOperand};
use crate::types::bits_of;

pub(crate) fn passes(function: &MachineFunction<'_>, tests: &Tests, operands: &[Operand]) -> bool {
    let register = |at: usize| Some(operands.get(at)?.as_register()?.register);
    let passes = |(at, test): &(usize, OperandTest)| match test {
        OperandTest::Register(wanted) => register(*at) == Some(Reg::Physical(*wanted)),
        OperandTest::Class(class) => {
            register(*at).is_some_and(|it| function.is_in_class(it, *class))
        }
        OperandTest::Within(range) => operands
            .get(*at)
            .and_then(Operand::as_immediate)
            .is_some_and(|it| range.contains(&it)),
        OperandTest::Leaf(expression) => {
            expression.holds(&|fact, _| fact_of(function, fact, operands.get(*at)?))
        }
        OperandTest::SameAs(other) => match register(*at) {
            Some(own) => register(*other) == Some(own),
            None => operands.get(*at) == operands.get(*other),
        },
    };
    let facts = |fact, at: usize| fact_of(function, fact, operands.get(at)?);
    tests.operands.iter().all(passes) && tests.condition.as_ref().is_none_or(|it| it.holds(&facts))
}

/// Fills one instruction of a rule. If it cannot be right, the fault is that rule's.
pub(crate) fn instantiate(
    function: &MachineFunction<'_>,
    rule: &Heading,
    template: &Template,
    matched: &[Operand],
    blocks: &[BlockNumber],
) -> Result<Instruction, Fault> {
    let mistake = |what: &str| Fault::target(format!("{rule} {what}"));
    let made = fill(function, template, matched, blocks).map_err(mistake)?;
    let is_untied = function.form >= Form::Tied && function.breaks_a_tie(&made);
    let untied =
        || is_untied.then(|| "its result must be the register of its tied input".to_owned());
    match function.unfit_operand(&made).or_else(untied) {
        Some(problem) => {
            let name = &function.context.target.instructions[made.opcode].name;
            Err(mistake(&format!("makes a wrong {name}: {problem}")))
        }
        None => Ok(made),
    }
}

/// The error is what the rule does wrong, as the rest of a sentence.
pub(crate) fn fill(
    function: &MachineFunction<'_>,
    template: &Template,
    matched: &[Operand],
    blocks: &[BlockNumber],
) -> Result<Instruction, &'static str> {
    let results = function.context.target.instructions[template.opcode].results;
    let mut instruction = Instruction::new(template.opcode);
    for (position, operand) in template.operands.iter().enumerate() {
        let mut operand = make(function, operand, matched, blocks)?;
        if let Operand::Register(register) = &mut operand {
            register.is_def = position < results;
        }
        instruction.operands.push(operand);
    }
    Ok(instruction)
}

fn make(
    function: &MachineFunction<'_>,
    operand: &TemplateOperand,
    matched: &[Operand],
    blocks: &[BlockNumber],
) -> Result<Operand, &'static str> {
    Ok(match operand {
        TemplateOperand::Register(register) => Operand::Register(RegOperand::read(*register)),
        TemplateOperand::Copied(at) => matched[*at].clone(),
        TemplateOperand::Block(block) => Operand::Block(blocks[*block]),
        TemplateOperand::Number(number) => {
            let number = number.evaluate(&|fact, at| fact_of(function, fact, matched.get(at)?));
            Operand::Immediate(number.ok_or("computes with an operand that is not a number here")?)
        }
        TemplateOperand::Relocated(flags, at) => match matched[*at].clone() {
            Operand::Symbol(mut symbol) => {
                symbol.target_flags = *flags;
                Operand::Symbol(symbol)
            }
            _ => return Err("relocates an operand that is not a symbol here"),
        },
        TemplateOperand::Part(index, at) => {
            const LACKING: &str = "asks for a part that the operand does not have";
            let whole = matched[*at].as_register().ok_or(LACKING)?;
            Operand::Register(match whole.register {
                Reg::Virtual(_) => RegOperand {
                    part: Some(*index),
                    ..whole
                },
                Reg::Physical(it) => RegOperand::read(
                    function
                        .context
                        .target
                        .registers
                        .sub_register(it, *index)
                        .ok_or(LACKING)?,
                ),
            })
        }
    })
}

fn fact_of(function: &MachineFunction<'_>, fact: Fact, operand: &Operand) -> Option<i64> {
    match (fact, operand) {
        (Fact::Signed, Operand::Immediate(number)) => Some(*number),
        (_, Operand::Immediate(number)) => fact.of_constant(Int::from_signed(
            bits_of(function.context.target.pointer_type),
            (*number).into(),
        )),
        (_, Operand::Symbol(symbol)) => function.context.fact_of_symbol(fact, symbol),
        (Fact::IsConstant, _) => Some(0),
        (Fact::IsFrameIndex, _) => Some(matches!(operand, Operand::Frame(_)).into()),
        _ => None,
    }
}
