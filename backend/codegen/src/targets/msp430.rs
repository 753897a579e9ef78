//! The hooks of msp430.

mod lowering;
mod shift_loop;

use dagdbg_tablegen::Error;
use dagdbg_trace::{BlockNumber, InstructionId, NodeId};

use crate::dag::{Dag, DagHooks, Lowered, Value, result};
use crate::description::{ClassId, Hooks, Lookup, PhysReg};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{
    FrameIndex, FrameLayout, Instruction, MachineFunction, MachineHooks, Operand, Reg,
};
use crate::opcode::{Condition, MachineOpcode, Opcode};

pub(super) struct Msp430 {
    stack_pointer: PhysReg,
    frame_pointer: Option<PhysReg>,
    /// As the base of an address, it makes the address absolute.
    status: PhysReg,
    nodes: Nodes,
    byte: Width,
    word: Width,
    clear_carry: MachineOpcode,
    push: MachineOpcode,
    pop: MachineOpcode,
    branch: MachineOpcode,
    jump: MachineOpcode,
    far_jump: MachineOpcode,
}

/// The opcodes of `MSP430ISD`.
struct Nodes {
    wrapper: Opcode,
    rla: Opcode,
    rra: Opcode,
    rrc: Opcode,
    shl: Opcode,
    sra: Opcode,
    srl: Opcode,
    compare: Opcode,
    branch: Opcode,
    select: Opcode,
}

/// The instructions that come for bytes and for words, in one of those sizes.
struct Width {
    class: ClassId,
    copy: MachineOpcode,
    load: MachineOpcode,
    store: MachineOpcode,
    add: MachineOpcode,
    add_immediate: MachineOpcode,
    subtract_immediate: MachineOpcode,
    compare_immediate: MachineOpcode,
    rra: MachineOpcode,
    rrc: MachineOpcode,
    shl_loop: MachineOpcode,
    sra_loop: MachineOpcode,
    srl_loop: MachineOpcode,
    select: MachineOpcode,
}

/// The conditions that a jump can test, each next to its opposite, numbered as in LLVM.
const CONDITIONS: [(Condition, &str); 6] = [
    (Condition::Eq, "eq"),
    (Condition::Ne, "ne"),
    (Condition::Uge, "hs"),
    (Condition::Ult, "lo"),
    (Condition::Ge, "ge"),
    (Condition::Lt, "l"),
];

/// The number of a condition that is not reversed.
fn condition_number(condition: Condition) -> i64 {
    let position = CONDITIONS.iter().position(|(known, _)| *known == condition);
    position.expect("a jump can test every condition that is not reversed") as i64
}

impl Msp430 {
    pub(super) fn new(lookup: &Lookup<'_>) -> std::result::Result<Self, Error> {
        let node = |name: &str| lookup.node(&format!("MSP430{name}"));
        Ok(Self {
            stack_pointer: lookup.reserved_register("r1")?,
            frame_pointer: lookup.register("r4"),
            status: lookup.reserved_register("r2")?,
            nodes: Nodes {
                wrapper: node("Wrapper")?,
                rla: node("rla")?,
                rra: node("rra")?,
                rrc: node("rrc")?,
                shl: node("shl")?,
                sra: node("sra")?,
                srl: node("srl")?,
                compare: node("cmp")?,
                branch: node("brcc")?,
                select: node("selectcc")?,
            },
            byte: Width::new(lookup, 8)?,
            word: Width::new(lookup, 16)?,
            clear_carry: lookup.instruction("CLRC", 0)?,
            push: lookup.instruction("PUSH16r", 1)?,
            pop: lookup.instruction("POP16r", 1)?,
            branch: lookup.instruction("JCC", 2)?,
            jump: lookup.instruction("JMP", 1)?,
            far_jump: lookup.instruction("Bi", 1)?,
        })
    }

    fn sized(&self, class: ClassId) -> &Width {
        if class == self.byte.class {
            &self.byte
        } else {
            &self.word
        }
    }

    fn copy_word(&self, to: PhysReg, from: PhysReg) -> Instruction {
        self.copy(self.word.class, to, from)
    }

    fn is_absolute(&self, base: &Operand) -> bool {
        base.as_register()
            .is_some_and(|base| base.register == Reg::Physical(self.status))
    }

    fn print_address(
        &self,
        base: &Operand,
        offset: &Operand,
        plain: &dyn Fn(&Operand) -> Option<String>,
    ) -> Option<String> {
        let offset = plain(offset)?;
        if self.is_absolute(base) {
            return Some(format!("&{offset}"));
        }
        // At the start of an operand, the assembler would take such a symbol for the register.
        let guard = if starts_with_register_name(&offset) {
            "0+"
        } else {
            ""
        };
        Some(format!("{guard}{offset}({})", plain(base)?))
    }
}

fn starts_with_register_name(expression: &str) -> bool {
    let name = expression
        .split(['+', '-'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let is_numbered = name
        .strip_prefix('r')
        .is_some_and(|number| number.parse::<u8>().is_ok());
    is_numbered || ["pc", "sp", "sr", "cg", "fp"].contains(&name.as_str())
}

impl Width {
    fn new(lookup: &Lookup<'_>, bits: u32) -> std::result::Result<Self, Error> {
        let sized = |stem: &str, form: &str, operands| {
            lookup.instruction(&format!("{stem}{bits}{form}"), operands)
        };
        Ok(Self {
            class: lookup.class(&format!("GR{bits}"))?,
            copy: sized("MOV", "rr", 2)?,
            load: sized("MOV", "rm", 3)?,
            store: sized("MOV", "mr", 3)?,
            add: sized("ADD", "rr", 3)?,
            add_immediate: sized("ADD", "ri", 3)?,
            subtract_immediate: sized("SUB", "ri", 3)?,
            compare_immediate: sized("CMP", "ri", 2)?,
            rra: sized("RRA", "r", 2)?,
            rrc: sized("RRC", "r", 2)?,
            shl_loop: sized("Shl", "", 3)?,
            sra_loop: sized("Sra", "", 3)?,
            srl_loop: sized("Srl", "", 3)?,
            select: sized("Select", "", 4)?,
        })
    }
}

impl Hooks for Msp430 {
    fn architectures(&self) -> &'static [&'static str] {
        &["msp430"]
    }

    fn immediate_prefix(&self) -> &'static str {
        "#"
    }

    fn callee_flags(&self, _: bool) -> u8 {
        0
    }

    fn address_selector(&self) -> &'static str {
        "SelectAddr"
    }

    fn return_address_size(&self) -> u64 {
        2
    }

    fn frame_pointer(&self) -> Option<PhysReg> {
        self.frame_pointer
    }

    fn relocation(&self, _: u8) -> Option<&'static str> {
        None
    }
}

impl DagHooks for Msp430 {
    fn lower(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered> {
        match dag[node].opcode {
            Opcode::GlobalAddress => self.lower_global(dag, node),
            Opcode::BlockAddress | Opcode::JumpTable => Some(self.wrap(dag, result(node, 0))),
            Opcode::Shl | Opcode::Sra | Opcode::Srl => Some(self.lower_shift(dag, node)),
            Opcode::BrCC => Some(self.lower_branch(dag, node)),
            Opcode::SelectCC => Some(self.lower_select(dag, node)),
            _ => None,
        }
    }

    fn select_address(&self, dag: &mut Dag<'_>, address: Value) -> [Value; 2] {
        self.split_address(dag, address)
    }
}

impl MachineHooks for Msp430 {
    fn insert_custom(&self, function: &mut MachineFunction<'_>, id: InstructionId) -> Option<Why> {
        let pseudo = &function[id];
        if ![self.byte.select, self.word.select].contains(&pseudo.opcode) {
            return self.insert_shift_loop(function, id);
        }
        let choice = [
            pseudo.register(0)?,
            pseudo.register(1)?,
            pseudo.register(2)?,
        ];
        let condition = pseudo.immediate(3)?;
        let branch = |join| Instruction::new(self.branch).block(join).imm(condition);
        Some(super::select::insert(function, id, choice, branch))
    }

    fn copy(&self, class: ClassId, to: PhysReg, from: PhysReg) -> Instruction {
        Instruction::new(self.sized(class).copy).def(to).read(from)
    }

    fn spill(&self, class: ClassId, register: Reg, slot: FrameIndex) -> Instruction {
        Instruction::new(self.sized(class).store)
            .stack_object(slot)
            .read(register)
    }

    fn reload(&self, class: ClassId, register: Reg, slot: FrameIndex) -> Instruction {
        Instruction::new(self.sized(class).load)
            .def(register)
            .stack_object(slot)
    }

    /// The frame pointer marks the bottom of the frame. From anywhere else the epilogue would have
    /// to move the stack pointer up and down again, and an interrupt could come between.
    fn prologue(&self, frame: &FrameLayout) -> Vec<Instruction> {
        let pushes = frame
            .saved
            .iter()
            .map(|saved| Instruction::new(self.push).read(*saved));
        let room = self.move_stack(-frame.local_bytes.cast_signed());
        let mark = frame
            .pointer
            .map(|pointer| self.copy_word(pointer, self.stack_pointer));
        pushes.chain(room).chain(mark).collect()
    }

    fn epilogue(&self, frame: &FrameLayout) -> Vec<Instruction> {
        let reset = frame
            .pointer
            .map(|pointer| self.copy_word(self.stack_pointer, pointer));
        let release = self.move_stack(frame.local_bytes.cast_signed());
        let pops = frame
            .saved
            .iter()
            .rev()
            .map(|saved| Instruction::new(self.pop).def(*saved));
        reset.into_iter().chain(release).chain(pops).collect()
    }

    fn move_stack(&self, bytes: i64) -> Vec<Instruction> {
        let opcode = match bytes {
            0 => return Vec::new(),
            1.. => self.word.add_immediate,
            _ => self.word.subtract_immediate,
        };
        let instruction = Instruction::new(opcode).def(self.stack_pointer);
        vec![
            instruction
                .read(self.stack_pointer)
                .imm(bytes.wrapping_abs()),
        ]
    }

    fn reach_frame(&self, frame: &FrameLayout, offset: i64) -> (Vec<Instruction>, PhysReg, i64) {
        // Addresses wrap at 16 bits, so every offset fits.
        let base = frame.pointer.unwrap_or(self.stack_pointer);
        (Vec::new(), base, (offset as i16).into())
    }

    fn invert_branch(&self, branch: &Instruction) -> Result<Instruction> {
        let condition = branch.immediate(1).filter(|_| branch.opcode == self.branch);
        let condition =
            condition.ok_or_else(|| Fault::target("the hooks cannot invert this branch"))?;
        let mut inverted = branch.clone();
        inverted.operands[1] = Operand::Immediate(condition ^ 1);
        Ok(inverted)
    }

    fn jump(&self, target: BlockNumber) -> Instruction {
        Instruction::new(self.jump).block(target)
    }

    fn far_jump(&self, target: BlockNumber) -> Instruction {
        Instruction::new(self.far_jump).block(target)
    }

    fn print_operand(
        &self,
        method: &str,
        operands: &[Operand],
        plain: &dyn Fn(&Operand) -> Option<String>,
    ) -> Option<String> {
        match (method, operands) {
            ("printCCOperand", [Operand::Immediate(number), ..]) => {
                Some(CONDITIONS.get(usize::try_from(*number).ok()?)?.1.to_owned())
            }
            ("printSrcMemOperand", [base, Operand::Immediate(0), ..])
                if !self.is_absolute(base) =>
            {
                Some(format!("@{}", plain(base)?))
            }
            ("printMemOperand" | "printSrcMemOperand", [base, offset, ..]) => {
                self.print_address(base, offset, plain)
            }
            _ => None,
        }
    }
}
