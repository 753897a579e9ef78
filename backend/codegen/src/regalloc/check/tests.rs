//! One right allocation, and the faults that are planted in it.

use dagdbg_ir::Module;
use dagdbg_trace::{BlockNumber, InstructionId, Name, ValueType};

use super::Original;
use crate::context::Context;
use crate::description::SubRegIndex;
use crate::machine::{FrameIndex, Instruction, MachineFunction, Operand, Reg, RegOperand, VirtReg};
use crate::{BuiltinTarget, Target};

/// Each line is `before | after`, and one with both is one instruction. The middle block is a loop.
/// `%0` is a byte, and the other virtual registers are words.
const RIGHT: &str = "
    %1 = COPY r12          | r10 = COPY r12
    %2 = COPY r13          |
                           | MOV16mr word 0 r13
    %3 = MOV16ri 7         |
    %0 = COPY %1.low       |
    %4 = COPY %1           | r9 = COPY r10
    MOV16mr own 0 %1       | MOV16mr own 0 r10
    ---
    CALLi 0 mask           | CALLi 0 mask
                           | r12 = MOV16rm word 0
    %5 = COPY %4           |
    %5 = ADD16rr %5 %2     | r9 = ADD16rr r9 r12
    %4 = COPY %5           |
                           | r13 = MOV16ri 7
    CMP16rr %4 %3          | CMP16rr r9 r13
    ---
                           | r11b = COPY r10b
    %6.low = COPY %0       |
    %6 = SEXT16r %6        | r11 = SEXT16r r11
    r12 = COPY %1          | r12 = COPY r10
    RET r12                | RET r12
";

/// The checker's complaint, if it has one.
fn verdict(listing: &str) -> Option<String> {
    let Target { description } = BuiltinTarget::named("msp430").unwrap().load().unwrap();
    let module = Module::parse("".into()).unwrap();
    let wishes = crate::description::Wishes {
        module: &module,
        own: None,
        overrides: "",
    };
    let target = crate::description::Subtarget::new(&description, &wishes);
    let mut function = MachineFunction::new(Context {
        module: &module,
        target: &target,

        optimize: true,
        disabled_rules: &[],
        recording: false,
        explains: false,
        is_cancelled: &|| false,
    });
    for ty in [ValueType::Integer(8)]
        .into_iter()
        .chain([ValueType::Integer(16); 6])
    {
        function.new_register(target.registers.class_for(ty).unwrap());
    }
    let objects = [("word", 2), ("other", 2), ("byte", 1), ("own", 2)]
        .map(|(name, size)| (name, function.frame.new_local(Name::default(), size, size)));

    let mut lines = Vec::new();
    for (number, code) in (0u32..).zip(listing.split("---")) {
        let block = function.new_block(Name::default(), number.checked_sub(1).map(BlockNumber));
        for (before, after) in code.lines().filter_map(|line| line.split_once('|')) {
            let [before, after] = [before, after].map(|text| parse(&function, &objects, text));
            lines.push((
                block,
                before.map(|before| function.append(block, before)),
                after,
            ));
        }
    }
    function.set_successors(BlockNumber(0), &[BlockNumber(1)]);
    function.set_successors(BlockNumber(1), &[BlockNumber(1), BlockNumber(2)]);
    let original = Original::of(&function);
    rewrite(&mut function, lines);
    original.check(&function).err().map(|fault| fault.message)
}

fn rewrite(
    function: &mut MachineFunction<'_>,
    lines: Vec<(BlockNumber, Option<InstructionId>, Option<Instruction>)>,
) {
    let mut last = None;
    for (block, id, after) in lines {
        let previous = last.filter(|last| function.block_of(*last) == block);
        match (id, after) {
            (Some(id), Some(after)) => {
                let written = after.operands.len();
                function.update(id, |instruction| {
                    instruction.operands[..written].clone_from_slice(&after.operands)
                });
                last = Some(id);
            }
            (Some(id), None) => function.remove(id),
            (None, Some(after)) => {
                let position = previous.map_or(function.start_of(block), |id| function.after(id));
                last = Some(function.insert(position, after));
            }
            (None, None) => {}
        }
    }
}

fn parse(
    function: &MachineFunction<'_>,
    objects: &[(&str, FrameIndex)],
    text: &str,
) -> Option<Instruction> {
    let (result, rest) = text.split_once('=').unwrap_or(("", text));
    let mut words = rest.split_whitespace();
    let name = words.next()?;
    let mut definitions = function.context.target.instructions.iter();
    let (opcode, _) = definitions
        .find(|(_, definition)| definition.name == name)
        .unwrap();
    let result = result.split_whitespace().map(|word| {
        Operand::Register(RegOperand {
            is_def: true,
            ..register(function, word)
        })
    });
    let inputs = words.map(
        |word| match objects.iter().find(|(name, _)| *name == word) {
            Some((_, object)) => Operand::Frame(*object),
            None if word == "mask" => Operand::RegisterMask,
            None => word.parse().map_or_else(
                |_| Operand::Register(register(function, word)),
                Operand::Immediate,
            ),
        },
    );
    Some(
        result
            .chain(inputs)
            .fold(Instruction::new(opcode), Instruction::with),
    )
}

fn register(function: &MachineFunction<'_>, word: &str) -> RegOperand {
    let registers = &function.context.target.registers;
    let name = word.trim_end_matches(".low");
    let register: Reg = match name.strip_prefix('%') {
        Some(number) => VirtReg(number.parse().unwrap()).into(),
        None => {
            let classes = [0, 1].map(|number| &registers[function.class(VirtReg(number))]);
            let mut members = classes.iter().flat_map(|class| &class.members);
            (*members
                .find(|member| registers[**member].name == name)
                .unwrap())
            .into()
        }
    };
    RegOperand {
        part: (name != word).then_some(SubRegIndex(0)),
        ..RegOperand::read(register)
    }
}

/// Replaces text of the right allocation, and expects the complaint.
#[track_caller]
fn rejects(changes: &[(&str, &str)], complaint: &str) {
    let listing = changes
        .iter()
        .fold(RIGHT.to_owned(), |listing, (right, wrong)| {
            assert!(listing.contains(right), "there is no `{right}` to change");
            listing.replace(right, wrong)
        });
    let verdict = verdict(&listing).expect("the fault went unnoticed");
    assert!(verdict.contains(complaint), "{verdict}");
}

#[test]
fn the_right_allocation_passes() {
    assert_eq!(verdict(RIGHT), None);
}

#[test]
fn a_read_of_another_register() {
    rejects(
        &[("CMP16rr r9 r13", "CMP16rr r9 r12")],
        "$r12 does not hold %3",
    );
}

#[test]
fn a_wrong_result_in_a_fixed_register() {
    rejects(
        &[("r12 = COPY r10", "r12 = COPY r9")],
        "$r12 does not hold $r12",
    );
}

#[test]
fn a_value_that_a_call_overwrites() {
    rejects(&[("r9", "r15")], "$r15 does not hold %5");
}

#[test]
fn coalescing_two_values_that_are_both_live() {
    rejects(&[("| r9 = COPY r10", "|"), ("r9", "r10")], "does not hold");
}

#[test]
fn a_value_that_is_lost_only_on_the_way_round_the_loop() {
    let scribble = "| CMP16rr r9 r13\n | MOV16mr word 0 r9";
    rejects(&[("| CMP16rr r9 r13", scribble)], "$r12 does not hold %2");
}

#[test]
fn a_reload_without_a_spill() {
    rejects(&[("| MOV16mr word 0 r13", "|")], "$r12 does not hold %2");
}

#[test]
fn a_reload_from_another_slot() {
    rejects(
        &[("MOV16rm word", "MOV16rm other")],
        "$r12 does not hold %2",
    );
}

#[test]
fn a_spill_of_half_the_value() {
    rejects(
        &[("MOV16mr word 0 r13", "MOV8mr word 0 r13b")],
        "$r12 does not hold %2",
    );
}

#[test]
fn a_spill_slot_that_is_too_small_or_is_the_programs_own() {
    rejects(&[("word", "byte")], "no move");
    rejects(&[("word", "own")], "no move");
}

#[test]
fn rematerializing_another_constant() {
    rejects(
        &[("r13 = MOV16ri 7", "r13 = MOV16ri 8")],
        "$r13 does not hold %3",
    );
}

#[test]
fn a_copy_of_only_a_subregister() {
    rejects(
        &[("r9 = COPY r10", "r9b = COPY r10b")],
        "$r9 does not hold %5",
    );
}

#[test]
fn a_write_to_a_subregister_of_a_live_register() {
    rejects(
        &[("r11b = COPY r10b", "r11b = COPY r10b\n | r10b = COPY r11b")],
        "$r12 does not hold $r12",
    );
}

#[test]
fn tied_operands_in_two_registers() {
    rejects(
        &[("r11 = SEXT16r r11", "r14 = SEXT16r r11")],
        "tied operands",
    );
}

#[test]
fn a_register_that_is_reserved_or_of_another_class() {
    rejects(&[("r13 = MOV16ri 7", "sp = MOV16ri 7")], "no move");
    rejects(&[("CMP16rr r9 r13", "CMP16rr r9 sp")], "may not be");
    rejects(&[("CMP16rr r9 r13", "CMP16rr r9 r13b")], "may not be");
}

#[test]
fn an_instruction_that_is_dropped_or_changed() {
    rejects(&[("| MOV16mr own 0 r10", "|")], "no move");
    rejects(&[("own 0 r10", "own 2 r10")], "may not be");
}
