//! The hooks of riscv32 and myriscvx.

mod frame;
mod lowering;

use dagdbg_tablegen::Error;
use dagdbg_trace::{BlockNumber, InstructionId, NodeId};

use crate::dag::{Condition, Dag, Opcode, Value};
use crate::fault::{Fault, Result};
use crate::journal::Why;
use crate::machine::{FrameIndex, FrameLayout, Instruction, MachineFunction, Operand, Reg};
use crate::target::{ClassId, Hooks, Lookup, Lowered, MachineOpcode, PhysReg};

pub(super) struct RiscV {
    stack_pointer: PhysReg,
    /// Reserved for offsets and jumps that do not fit an instruction.
    scratch: PhysReg,
    select_node: Opcode,
    hi_node: Opcode,
    add_lo_node: Opcode,
    add: MachineOpcode,
    addi: MachineOpcode,
    lui: MachineOpcode,
    lw: MachineOpcode,
    sw: MachineOpcode,
    jump: MachineOpcode,
    far_jump: MachineOpcode,
    select: MachineOpcode,
    /// In the order of [`BRANCHES`].
    branches: Vec<MachineOpcode>,
}

/// The conditions that have a branch, each next to its opposite. `SELECT_CC` numbers them.
const BRANCHES: [(Condition, &str); 6] = [
    (Condition::Eq, "BEQ"),
    (Condition::Ne, "BNE"),
    (Condition::Lt, "BLT"),
    (Condition::Ge, "BGE"),
    (Condition::Ult, "BLTU"),
    (Condition::Uge, "BGEU"),
];

/// The target flags of symbols, numbered as in LLVM.
mod flags {
    pub(super) const CALL: u8 = 1;
    pub(super) const PLT: u8 = 2;
    pub(super) const LO: u8 = 3;
    pub(super) const HI: u8 = 4;
}

fn fits_immediate(value: i128) -> bool {
    (-2048..2048).contains(&value)
}

impl RiscV {
    pub(super) fn new(lookup: &Lookup<'_>) -> std::result::Result<Self, Error> {
        let branches = BRANCHES.iter().map(|(_, name)| lookup.instruction(name, 3));
        Ok(Self {
            stack_pointer: lookup.reserved_register("sp")?,
            scratch: lookup.reserved_register("t6")?,
            select_node: lookup.node("riscv_selectcc")?,
            hi_node: lookup.node("riscv_hi")?,
            add_lo_node: lookup.node("riscv_add_lo")?,
            add: lookup.instruction("ADD", 3)?,
            addi: lookup.instruction("ADDI", 3)?,
            lui: lookup.instruction("LUI", 2)?,
            lw: lookup.instruction("LW", 3)?,
            sw: lookup.instruction("SW", 3)?,
            jump: lookup.instruction("PseudoBR", 1)?,
            far_jump: lookup.instruction("PseudoJump", 2)?,
            select: lookup.instruction("Select_GPR_Using_CC_GPR", 6)?,
            branches: branches.collect::<std::result::Result<_, _>>()?,
        })
    }
}

impl Hooks for RiscV {
    fn lower(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered> {
        match dag[node].opcode {
            Opcode::GlobalAddress => Some(self.lower_global(dag, node)),
            Opcode::Select => self.lower_select(dag, node),
            _ => None,
        }
    }

    fn callee_flags(&self, is_local: bool) -> u8 {
        if is_local { flags::CALL } else { flags::PLT }
    }

    fn address_selector(&self) -> &'static str {
        "SelectAddrRegImm"
    }

    fn select_address(&self, dag: &mut Dag<'_>, address: Value) -> [Value; 2] {
        if let Some(parts) = dag.matches(address, self.add_lo_node) {
            return parts;
        }
        let (base, offset) = match dag.matches_constant(address, Opcode::Add) {
            Some((base, offset)) if fits_immediate(offset.signed()) => (base, offset.signed()),
            _ => (address, 0),
        };
        let base = if dag.opcode(base) == Opcode::FrameIndex {
            dag.target_twin(base, 0)
        } else {
            base
        };
        [base, dag.target_constant(dag.ty(address), offset)]
    }

    fn insert_custom(&self, function: &mut MachineFunction<'_>, id: InstructionId) -> Option<Why> {
        let pseudo = Some(&function[id]).filter(|pseudo| pseudo.opcode == self.select)?;
        let branch = *self
            .branches
            .get(usize::try_from(pseudo.immediate(3)?).ok()?)?;
        let branch = Instruction::new(branch)
            .read(pseudo.register(1)?)
            .read(pseudo.register(2)?);
        let choice = [
            pseudo.register(0)?,
            pseudo.register(4)?,
            pseudo.register(5)?,
        ];
        Some(super::select::insert(function, id, choice, |join| {
            branch.block(join)
        }))
    }

    fn copy(&self, _: ClassId, to: PhysReg, from: PhysReg) -> Instruction {
        Instruction::new(self.addi).def(to).read(from).imm(0)
    }

    fn spill(&self, _: ClassId, register: Reg, slot: FrameIndex) -> Instruction {
        Instruction::new(self.sw).read(register).stack_object(slot)
    }

    fn reload(&self, _: ClassId, register: Reg, slot: FrameIndex) -> Instruction {
        Instruction::new(self.lw).def(register).stack_object(slot)
    }

    fn return_address_size(&self) -> u64 {
        0
    }

    fn prologue(&self, frame: &FrameLayout) -> Vec<Instruction> {
        self.open_frame(frame)
    }

    fn epilogue(&self, frame: &FrameLayout) -> Vec<Instruction> {
        self.close_frame(frame)
    }

    fn reach_stack(&self, offset: i64) -> (Vec<Instruction>, PhysReg, i64) {
        self.stack_address(offset)
    }

    fn invert_branch(&self, branch: &Instruction) -> Result<Instruction> {
        let position = self
            .branches
            .iter()
            .position(|known| *known == branch.opcode);
        let position =
            position.ok_or_else(|| Fault::target("the hooks cannot invert this branch"))?;
        Ok(Instruction {
            opcode: self.branches[position ^ 1],
            ..branch.clone()
        })
    }

    fn jump(&self, target: BlockNumber) -> Instruction {
        Instruction::new(self.jump).block(target)
    }

    fn far_jump(&self, target: BlockNumber) -> Instruction {
        Instruction::new(self.far_jump)
            .def(self.scratch)
            .block(target)
    }

    fn relocation(&self, target_flags: u8) -> Option<&'static str> {
        match target_flags {
            flags::LO => Some("%lo"),
            flags::HI => Some("%hi"),
            _ => None,
        }
    }

    fn print_operand(
        &self,
        _: &str,
        _: &[Operand],
        _: &dyn Fn(&Operand) -> Option<String>,
    ) -> Option<String> {
        None
    }
}
