//! Replaces the pseudos that had to stay whole until registers were allocated.

use dagdbg_trace::InstructionId;

use crate::description::{Template, TemplateOperand};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{Form, Instruction, MachineFunction, Operand, RegOperand};
use crate::opcode::MachineOpcode;
use crate::text::text;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    for id in function.all_instructions().collect::<Vec<_>>() {
        function.begin(id);
        match function[id].opcode {
            MachineOpcode::COPY => expand_copy(function, id)?,
            MachineOpcode::IMPLICIT_DEF => {
                function.remove(id);
                function.commit(id, |_| {
                    Why::new("undefined", "whatever the register holds will do")
                });
            }
            _ => expand_by_description(function, id),
        }
    }
    function.form = Form::Expanded;
    Ok(())
}

fn expand_copy(function: &mut MachineFunction<'_>, id: InstructionId) -> Result<()> {
    let target = function.context.target;
    let physical = |position| function[id].register(position)?.as_physical();
    let copy = physical(0).zip(physical(1)).and_then(|(to, from)| {
        Some(
            function
                .hooks
                .copy(target.registers.class_of(to)?, to, from),
        )
    });
    let unknown = || Fault::target(format!("no instruction does {}", function.show(id)));
    let copy = copy.ok_or_else(|| unknown().at_instruction(id))?;
    function.replace(id, vec![copy]);
    function.commit(id, |_| {
        Why::new(
            "expand-copy",
            "the target says which instruction moves a register",
        )
    });
    Ok(())
}

fn expand_by_description(function: &mut MachineFunction<'_>, id: InstructionId) {
    let target = function.context.target;
    let templates = target.templates.expansion(function[id].opcode);
    if templates.is_empty() {
        return;
    }
    let pseudo = &function[id];
    let definition = &target.instructions[pseudo.opcode];
    let mut expansion: Vec<_> = templates
        .iter()
        .map(|template| fill(function, template, pseudo))
        .collect();
    if let Some(last) = expansion.last_mut() {
        last.operands
            .extend(pseudo.operands[definition.operands.len()..].iter().cloned());
        last.memory = pseudo.memory.clone();
    }
    function.replace(id, expansion);
    function.commit(id, |_| {
        let names: Vec<_> = templates
            .iter()
            .map(|made| &*target.instructions[made.opcode].name)
            .collect();
        let reason = text!("{} stands for {}", definition.name, names.join(", "));
        Why::new("expand-pseudo", reason).at(&definition.location)
    });
}

fn fill(function: &MachineFunction<'_>, template: &Template, pseudo: &Instruction) -> Instruction {
    let results = function.context.target.instructions[template.opcode].results;
    let operands = template
        .operands
        .iter()
        .enumerate()
        .map(|(position, operand)| {
            let mut operand = match *operand {
                TemplateOperand::Register(register) => {
                    Operand::Register(RegOperand::read(register))
                }
                TemplateOperand::Immediate(value) => Operand::Immediate(value),
                TemplateOperand::Copied(source) => pseudo.operands[source].clone(),
            };
            if let Operand::Register(register) = &mut operand {
                register.is_def = position < results;
            }
            operand
        });
    operands.fold(Instruction::new(template.opcode), Instruction::with)
}
