//! Facts about a machine instruction.
//!
//! Only virtual registers are followed: a trace does not say which physical ones overlap, nor
//! which a call clobbers.

use dagdbg_trace::{
    FunctionTrace, Instruction, InstructionId, Item, MachineFunction, MachineOperand, Mark, Object,
    Register, State,
};

use super::{Fact, Section, definition, numbered};
use crate::phrase::{Phrase, Role};
use crate::questions::notation;
use crate::tui::explorer::Explorer;

pub(super) fn facts(explorer: &Explorer, id: InstructionId) -> Option<Vec<Fact<'_>>> {
    let frame = &explorer.view().frame;
    let item = Item::Instruction(id);
    let snapshot = frame.holding(item);
    let State::Machine(code) = snapshot.state() else {
        return None;
    };
    let instruction = snapshot.instruction(id)?;
    let spot = |other: &Instruction| explorer.spot_of(Item::Instruction(other.id));

    let mut facts = Vec::from_iter(instruction.operands.iter().filter_map(generic_result));
    for (index, operand) in instruction.operands.iter().enumerate() {
        let mut text = numbered(index).then(notation::machine_operand(operand));
        let source = source(code, id, operand);
        if let (Some(source), MachineOperand::Register(_)) = (source, operand) {
            text = text
                .with(Role::Dim, " from ")
                .then(notation::instruction_name(source));
        }
        facts.push(Section::Operands.link(text, source.map(spot)));
        if let MachineOperand::Address(address) = operand {
            facts.extend(pointee(explorer.timeline().trace(), code, &address.object));
        }
    }
    for user in users(code, instruction) {
        facts.push(Section::Uses.lazy_link(|| notation::instruction(user), spot(user)));
    }
    if frame.mark(item) == Some(Mark::Changed) {
        let old = frame.before()?.instruction(id)?;
        facts.push(Section::Before.fact(notation::instruction(old)));
    }
    facts.extend(definition(explorer.timeline().trace(), &instruction.opcode));
    facts.push(Section::Text.fact(notation::instruction(instruction).recast(Role::Dim)));
    Some(facts)
}

/// The type and the bank of a result in GlobalISel's generic code.
fn generic_result(operand: &MachineOperand) -> Option<Fact<'static>> {
    let MachineOperand::Register(result) = operand else {
        return None;
    };
    let (ty, bank) = result.generic().filter(|_| result.is_definition)?;
    let text = Phrase::of(Role::Text, &result.register)
        .with(Role::Dim, " of type ")
        .with(Role::Type, ty);
    Some(Section::Results.fact(match bank {
        Some(bank) => text.with(Role::Dim, " in ").with(Role::Text, bank),
        None => text.with(Role::Dim, ", with no bank yet"),
    }))
}

/// The size and the place of what an operand points at.
fn pointee(
    trace: &FunctionTrace,
    code: &MachineFunction,
    object: &Object,
) -> Option<Fact<'static>> {
    let text = match object {
        Object::Global(name) => {
            let global = trace.globals.iter().flatten().find(|it| it.name == *name)?;
            let kind = if global.is_constant {
                "constant"
            } else {
                "variable"
            };
            format!(
                "size={}, align={}, a {kind} from line {}",
                global.size, global.align, global.line
            )
        }
        _ => code.stack_object(object)?.to_string(),
    };
    let name = Phrase::of(Role::Symbol, object).with(Role::Dim, ": ");
    Some(Section::Memory.fact(name.with(Role::Text, text)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
}

fn registers(instruction: &Instruction, access: Access) -> impl Iterator<Item = u32> {
    let operands = instruction.operands.iter();
    operands.filter_map(move |operand| virtual_register(operand, access))
}

fn virtual_register(operand: &MachineOperand, access: Access) -> Option<u32> {
    let MachineOperand::Register(operand) = operand else {
        return None;
    };
    match operand.register {
        Register::Virtual(number) if operand.is_definition == (access == Access::Write) => {
            Some(number)
        }
        _ => None,
    }
}

fn users<'a>(code: &'a MachineFunction, instruction: &Instruction) -> Vec<&'a Instruction> {
    let results: Vec<_> = registers(instruction, Access::Write).collect();
    if results.is_empty() {
        return Vec::new();
    }
    let reads = |user: &&Instruction| registers(user, Access::Read).any(|it| results.contains(&it));
    let all = code.instructions().map(|(_, instruction)| &**instruction);
    all.filter(reads).collect()
}

/// The instruction that an operand leads to: the start of a block, or a register's definition.
/// Of several definitions, it is the last one above the user, or else the first.
fn source<'a>(
    code: &'a MachineFunction,
    user: InstructionId,
    operand: &MachineOperand,
) -> Option<&'a Instruction> {
    if let MachineOperand::Block(number) = operand {
        let block = code
            .blocks
            .iter()
            .find(|block| block.header.number == *number)?;
        return block.instructions.first().map(AsRef::as_ref);
    }
    let register = virtual_register(operand, Access::Read)?;
    let instructions = code.blocks.iter().flat_map(|block| &block.instructions);
    let all = instructions.map(AsRef::as_ref);
    let defines = |other: &&Instruction| registers(other, Access::Write).any(|it| it == register);
    let mut above = all
        .clone()
        .rev()
        .skip_while(|other| other.id != user)
        .skip(1);
    above.find(defines).or_else(|| all.clone().find(defines))
}
