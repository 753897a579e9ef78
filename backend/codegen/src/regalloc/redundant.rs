//! Removes the copies and constants whose register has the value already.

use dagdbg_trace::{BlockNumber, InstructionId};

use super::constants;
use super::loops::{Flow, index};
use crate::description::PhysReg;
use crate::journal::Why;
use crate::machine::{MachineFunction, Operand, Reg, RegOperand};

/// What is known of a whole register.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Unknown,
    /// What this instruction gives, wherever it runs.
    Constant(InstructionId),
    /// What this copy last moved.
    Copied(InstructionId),
}

pub(super) fn run(function: &mut MachineFunction<'_>, flow: &Flow) {
    let target = function.context.target;
    let count = target.registers.count();
    let mut survives_calls = vec![false; count];
    for saved in &target.preserved {
        survives_calls[saved.index()] = true;
    }
    // A block that has not been visited knows nothing, so nothing is carried round a loop.
    let mut at_ends = vec![Content::Unknown; count * function.block_count()];
    let mut contents = vec![Content::Unknown; count];
    let mut needless = Vec::new();
    for &block in &flow.order {
        let at_end = |block: &BlockNumber| &at_ends[index(*block) * count..][..count];
        // A landing pad is not entered from the ends of its predecessors.
        let predecessors = match function.is_landing_pad(block) {
            true => &[],
            false => flow.predecessors(block),
        };
        meet(function, &mut contents, predecessors.iter().map(at_end));
        let mut registers = RegisterFile {
            function,
            contents: &mut contents,
            survives_calls: &survives_calls,
        };
        needless.extend(
            function
                .instructions(block)
                .filter(|id| !registers.is_changed_by(*id)),
        );
        at_ends[index(block) * count..][..count].copy_from_slice(&contents);
    }
    for id in needless {
        function.remove(id);
        function.commit(id, |_| {
            Why::new(
                "already-there",
                "on every path here, the register has this value",
            )
        });
    }
}

/// Sets `contents` to what all the predecessors agree on.
fn meet<'c>(
    function: &MachineFunction<'_>,
    contents: &mut [Content],
    mut predecessors: impl Iterator<Item = &'c [Content]>,
) {
    match predecessors.next() {
        Some(first) => contents.copy_from_slice(first),
        None => contents.fill(Content::Unknown),
    }
    for others in predecessors {
        for (content, other) in contents.iter_mut().zip(others) {
            if !are_same(function, *content, *other) {
                *content = Content::Unknown;
            }
        }
    }
}

fn are_same(function: &MachineFunction<'_>, a: Content, b: Content) -> bool {
    match (a, b) {
        (Content::Constant(a), Content::Constant(b)) if a != b => {
            let (a, b) = (&function[a], &function[b]);
            a.opcode == b.opcode && a.operands[1..] == b.operands[1..]
        }
        _ => a == b && a != Content::Unknown,
    }
}

struct RegisterFile<'r, 'a> {
    function: &'r MachineFunction<'a>,
    contents: &'r mut [Content],
    survives_calls: &'r [bool],
}

impl RegisterFile<'_, '_> {
    /// Notes what the instruction does, and says whether that may be anything at all.
    fn is_changed_by(&mut self, id: InstructionId) -> bool {
        let instruction = &self.function[id];
        let registers = &self.function.context.target.registers;
        if let Some((to, new)) = self.known_result(id) {
            let old = std::mem::replace(&mut self.contents[to.index()], new);
            return !are_same(self.function, old, new);
        }
        for operand in &instruction.operands {
            match operand {
                Operand::Register(RegOperand {
                    register,
                    is_def: true,
                    ..
                }) => {
                    if let Some(register) = register.as_physical() {
                        self.contents[registers[register].whole.index()] = Content::Unknown;
                    }
                }
                Operand::RegisterMask => {
                    let all = self.contents.iter_mut().zip(self.survives_calls);
                    all.filter(|(_, survives)| !**survives)
                        .for_each(|(content, _)| *content = Content::Unknown);
                }
                _ => {}
            }
        }
        true
    }

    /// The register that a copy or a constant fills, and with what.
    fn known_result(&mut self, id: InstructionId) -> Option<(PhysReg, Content)> {
        let registers = &self.function.context.target.registers;
        // A reserved register can change unseen, and a part says nothing of its whole.
        let tracked = |register: Reg| {
            let register = register.as_physical()?;
            (registers[register].whole == register && !self.function.is_reserved(register))
                .then_some(register)
        };
        if let Some(to) = constants::result(self.function, id) {
            return Some((tracked(to)?, Content::Constant(id)));
        }
        let [to, from] = self.function[id].as_copy()?;
        let (to, from) = (tracked(to.register)?, tracked(from.register)?);
        let content = &mut self.contents[from.index()];
        if *content == Content::Unknown {
            *content = Content::Copied(id);
        }
        Some((to, *content))
    }
}
