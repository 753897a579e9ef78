//! The hooks of riscv32, riscv64 and myriscvx.

mod frame;
mod lowering;
mod variant;

use std::ops::RangeInclusive;

use dagdbg_tablegen::Error;
use dagdbg_trace::{BlockNumber, InstructionId, NodeId, ValueType};

use crate::dag::{Dag, DagHooks, Lowered, Value};
use crate::description::variant::{Request, Variant};
use crate::description::{ClassId, Description, Hooks, Lookup, PhysReg};
use crate::fault::{Fault, Result};
use crate::int::Int;
use crate::journal::Why;
use crate::machine::{
    FrameIndex, FrameLayout, Instruction, MachineFunction, MachineHooks, Operand, Reg,
};
use crate::opcode::{Condition, MachineOpcode, Opcode};

pub(super) struct RiscV {
    /// The width of a register.
    xlen: u32,
    stack_pointer: PhysReg,
    frame_pointer: Option<PhysReg>,
    link_register: Option<PhysReg>,
    /// Reserved for offsets and jumps that do not fit an instruction.
    scratch: PhysReg,
    select_node: Opcode,
    hi_node: Opcode,
    add_lo_node: Opcode,
    /// A description need not have thread-local variables.
    add_tprel_node: Option<Opcode>,
    tls_offset_node: Option<Opcode>,
    /// What RV64 makes of an operation on `i32`.
    word_nodes: Vec<(Opcode, Opcode)>,
    add: MachineOpcode,
    addi: MachineOpcode,
    lui: MachineOpcode,
    /// Of a whole register.
    load: MachineOpcode,
    store: MachineOpcode,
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

const WORD_NODES: [(Opcode, &str); 6] = [
    (Opcode::Shl, "riscv_sllw"),
    (Opcode::Srl, "riscv_srlw"),
    (Opcode::Sra, "riscv_sraw"),
    (Opcode::SDiv, "riscv_divw"),
    (Opcode::UDiv, "riscv_divuw"),
    (Opcode::URem, "riscv_remuw"),
];

/// The target flags of symbols, numbered as in LLVM.
mod flags {
    pub(super) const CALL: u8 = 1;
    pub(super) const PLT: u8 = 2;
    pub(super) const LO: u8 = 3;
    pub(super) const HI: u8 = 4;
    pub(super) const TPREL_LO: u8 = 8;
    pub(super) const TPREL_HI: u8 = 9;
    pub(super) const TPREL_ADD: u8 = 10;
}

fn fits_immediate(value: i128) -> bool {
    (-2048..2048).contains(&value)
}

impl RiscV {
    pub(super) fn new(lookup: &Lookup<'_>, xlen: u32) -> std::result::Result<Self, Error> {
        let branches = BRANCHES.iter().map(|(_, name)| lookup.instruction(name, 3));
        let word_nodes = WORD_NODES.iter().filter(|_| xlen == 64);
        let word_nodes = word_nodes.map(|(generic, name)| Ok((*generic, lookup.node(name)?)));
        let [load, store] = if xlen == 64 {
            ["LD", "SD"]
        } else {
            ["LW", "SW"]
        };
        Ok(Self {
            xlen,
            stack_pointer: lookup.reserved_register("sp")?,
            frame_pointer: lookup.register("s0"),
            link_register: lookup.register("ra"),
            add_tprel_node: lookup.node("riscv_add_tprel").ok(),
            tls_offset_node: lookup.node("riscv_la_tls_ie").ok(),
            word_nodes: word_nodes.collect::<std::result::Result<_, Error>>()?,
            scratch: lookup.reserved_register("t6")?,
            select_node: lookup.node("riscv_selectcc")?,
            hi_node: lookup.node("riscv_hi")?,
            add_lo_node: lookup.node("riscv_add_lo")?,
            add: lookup.instruction("ADD", 3)?,
            addi: lookup.instruction("ADDI", 3)?,
            lui: lookup.instruction("LUI", 2)?,
            load: lookup.instruction(load, 3)?,
            store: lookup.instruction(store, 3)?,
            jump: lookup.instruction("PseudoBR", 1)?,
            far_jump: lookup.instruction("PseudoJump", 2)?,
            select: lookup.instruction("Select_GPR_Using_CC_GPR", 6)?,
            branches: branches.collect::<std::result::Result<_, _>>()?,
        })
    }
}

impl Hooks for RiscV {
    fn architectures(&self) -> &'static [&'static str] {
        match self.xlen {
            32 => &["riscv32", "myriscvx32", "myriscvx"],
            _ => &["riscv64"],
        }
    }

    fn variant(&self, request: &Request<'_>, target: &Description) -> Variant {
        variant::read(request, target)
    }

    fn prefers_sign_extension(&self, ty: ValueType) -> bool {
        self.xlen == 64 && ty == ValueType::Integer(32)
    }

    /// The others take three instructions at most.
    fn is_cheaper_to_load(&self, constant: Int) -> bool {
        let unshifted = constant
            .shift_right_signed(constant.trailing_zeros())
            .signed();
        let is_mask = (constant & (constant + constant.with(1))).is_zero();
        i32::try_from(unshifted).is_err() && !is_mask
    }

    fn immediate_constraint(&self, letter: char) -> Option<RangeInclusive<i128>> {
        match letter {
            'I' => Some(-2048..=2047),
            'J' => Some(0..=0),
            'K' => Some(0..=31),
            _ => None,
        }
    }

    /// Front ends write `x10`, whatever the description calls it.
    fn register_alias(&self, name: &str) -> Option<&'static str> {
        const NAMES: &str = "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 \
                             s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6";
        NAMES.split(' ').nth(name.strip_prefix('x')?.parse().ok()?)
    }

    fn callee_flags(&self, is_local: bool) -> u8 {
        if is_local { flags::CALL } else { flags::PLT }
    }

    fn address_selector(&self) -> &'static str {
        "SelectAddrRegImm"
    }

    fn return_address_size(&self) -> u64 {
        0
    }

    fn link_register(&self) -> Option<PhysReg> {
        self.link_register
    }

    fn frame_pointer(&self) -> Option<PhysReg> {
        self.frame_pointer
    }

    fn relocation(&self, target_flags: u8) -> Option<&'static str> {
        match target_flags {
            flags::LO => Some("%lo"),
            flags::HI => Some("%hi"),
            flags::TPREL_LO => Some("%tprel_lo"),
            flags::TPREL_HI => Some("%tprel_hi"),
            flags::TPREL_ADD => Some("%tprel_add"),
            _ => None,
        }
    }
}

impl DagHooks for RiscV {
    fn lower(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered> {
        match dag[node].opcode {
            Opcode::GlobalAddress
            | Opcode::BlockAddress
            | Opcode::JumpTable
            | Opcode::ConstantPool => Some(self.lower_global(dag, node)),
            Opcode::GlobalTLSAddress => self.lower_thread_local(dag, node),
            Opcode::Select => self.lower_select(dag, node),
            _ => None,
        }
    }

    fn lower_illegal_result(&self, dag: &mut Dag<'_>, node: NodeId) -> Option<Lowered> {
        self.lower_word_operation(dag, node)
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
}

impl MachineHooks for RiscV {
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
        Instruction::new(self.store)
            .read(register)
            .stack_object(slot)
    }

    fn reload(&self, _: ClassId, register: Reg, slot: FrameIndex) -> Instruction {
        Instruction::new(self.load).def(register).stack_object(slot)
    }

    fn prologue(&self, frame: &FrameLayout) -> Vec<Instruction> {
        self.open_frame(frame)
    }

    fn epilogue(&self, frame: &FrameLayout) -> Vec<Instruction> {
        self.close_frame(frame)
    }

    fn move_stack(&self, bytes: i64) -> Vec<Instruction> {
        self.add_offset(self.stack_pointer, self.stack_pointer, bytes)
    }

    fn reach_frame(&self, frame: &FrameLayout, offset: i64) -> (Vec<Instruction>, PhysReg, i64) {
        match frame.pointer {
            Some(pointer) => self.reach(
                pointer,
                offset.wrapping_sub(frame.size() - frame.vararg_bytes.cast_signed()),
            ),
            None => self.reach(self.stack_pointer, offset),
        }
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

    fn print_operand(
        &self,
        _: &str,
        _: &[Operand],
        _: &dyn Fn(&Operand) -> Option<String>,
    ) -> Option<String> {
        None
    }
}
