//! Facts about a machine instruction, or about the line of assembly that it is printed as.

use dagdbg_trace::{FunctionTrace, Instruction, Item, MachineOperand, Object};

use super::{Fact, Section, allocation, definition, edges};
use crate::phrase::{Phrase, Role};
use crate::questions::frame;
use crate::questions::notation::{self, Length};
use crate::tui::explorer::{Explorer, Machine};

pub(super) fn facts(explorer: &Explorer, item: Item) -> Option<Vec<Fact<'_>>> {
    let (trace, frame) = (explorer.timeline().trace(), &explorer.view().frame);
    let (machine, id) = explorer.machine_with(item)?;
    let instruction = machine.snapshot.instruction(id)?;

    let mut facts = Vec::from_iter(instruction.operands.iter().filter_map(generic_result));
    facts.extend(edges::operands(explorer, machine, instruction));
    facts.extend(edges::uses(explorer, machine, id));
    facts.extend(allocation::facts(explorer, machine, instruction));
    facts.extend(globals(trace, instruction));
    facts.extend(stack_object(explorer, machine, instruction));
    if let Some(movement) = frame.movement(item) {
        let text = Phrase::of(Role::Changed, format_args!("moved {movement}"));
        facts.push(Section::Results.fact(text));
    }
    let old = frame.before().and_then(|it| it.instruction(id));
    if let Some(old) = old.filter(|old| *old != instruction) {
        facts.push(Section::Before.fact(notation::instruction(old, Length::Full)));
    }
    facts.extend(definition(trace, &instruction.opcode));
    let text = notation::instruction(instruction, Length::Full);
    facts.push(Section::Text.fact(text.recast(Role::Dim)));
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

/// The size of each variable that an operand points at.
fn globals(trace: &FunctionTrace, instruction: &Instruction) -> Vec<Fact<'static>> {
    let fact = |operand: &MachineOperand| {
        let MachineOperand::Address(address) = operand else {
            return None;
        };
        let mut globals = trace.globals.iter().flatten();
        let global = globals
            .find(|it| matches!(&address.object, Object::Global(name) if *name == it.name))?;
        let kind = if global.is_constant {
            "constant"
        } else {
            "variable"
        };
        let (size, align, line) = (global.size, global.align, global.line);
        Some(pointee(
            &address.object,
            format!("size={size}, align={align}, a {kind} from line {line}"),
        ))
    };
    instruction.operands.iter().filter_map(fact).collect()
}

/// The size and the place of the object of the frame that it touches.
fn stack_object(
    explorer: &Explorer,
    machine: Machine<'_>,
    instruction: &Instruction,
) -> Option<Fact<'static>> {
    let (access, index) = machine.flow.slot_access(instruction.id)?;
    let object = machine.code.stack_objects().find(|it| it.index == index)?;
    let object = frame::as_known(explorer.analysis(), machine.stage, object);
    Some(pointee(
        machine.flow.place(access.place).object.as_ref()?,
        object.to_string(),
    ))
}

fn pointee(object: &Object, text: String) -> Fact<'static> {
    let name = Phrase::of(Role::Symbol, object).with(Role::Dim, ": ");
    Section::Memory.fact(name.with(Role::Text, text))
}
