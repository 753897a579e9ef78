//! The part of a target that is code: what LLVM, too, keeps out of TableGen.

use std::ops::RangeInclusive;

use dagdbg_tablegen::{Error, RecordId, Records};
use dagdbg_trace::ValueType;

use super::fields::{Def, Loaded};
use super::nodes::Nodes;
use super::{ClassId, Description, InstructionSet, PhysReg, Registers};
use crate::description::variant::{Request, Variant};
use crate::int::Int;
use crate::opcode::{MachineOpcode, Opcode};

/// What any stage may ask. The hooks that change a DAG or machine code are declared beside those.
pub(crate) trait Hooks: Send + Sync {
    /// How the triples begin whose IR suits this target.
    fn architectures(&self) -> &'static [&'static str];

    /// The ABI that a function in such IR asks for.
    fn variant(&self, _: &Request<'_>, _: &Description) -> Variant {
        Variant::default()
    }

    /// Whether a value of this illegal type is cheaper to extend with its sign than with zeros.
    fn prefers_sign_extension(&self, _: ValueType) -> bool {
        false
    }

    /// Whether a constant is best kept in a constant pool.
    fn is_cheaper_to_load(&self, _: Int) -> bool {
        false
    }

    /// The numbers that a letter of the target's own allows in inline assembly.
    fn immediate_constraint(&self, _: char) -> Option<RangeInclusive<i128>> {
        None
    }

    /// The assembly name of a register that a constraint calls something else.
    fn register_alias(&self, _: &str) -> Option<&'static str> {
        None
    }

    /// What stands before an immediate in assembly.
    fn immediate_prefix(&self) -> &'static str {
        ""
    }

    /// The target flags of a callee, which is local if the linker cannot replace it.
    fn callee_flags(&self, is_local: bool) -> u8;

    /// The `SelectFunc` that a `ComplexPattern` must name to get the hooks' addressing mode.
    fn address_selector(&self) -> &'static str;

    /// How many bytes a call pushes.
    fn return_address_size(&self) -> u64;

    /// Where a call leaves the return address, if it pushes nothing.
    fn link_register(&self) -> Option<PhysReg> {
        None
    }

    /// The register that is set aside where the stack pointer cannot reach the frame.
    fn frame_pointer(&self) -> Option<PhysReg>;

    /// The assembler's operator for a symbol's target flags, such as `%hi`.
    fn relocation(&self, target_flags: u8) -> Option<&'static str>;
}

/// The parts of a description that others refer to by name.
pub(crate) struct Lookup<'r> {
    records: &'r Records,
    pub(super) target: Def<'r>,
    pub(super) registers: &'r Registers,
    pub(super) nodes: &'r Nodes,
    pub(super) instructions: &'r InstructionSet,
}

impl<'r> Lookup<'r> {
    pub(super) fn new(
        records: &'r Records,
        target: Def<'r>,
        registers: &'r Registers,
        nodes: &'r Nodes,
        instructions: &'r InstructionSet,
    ) -> Self {
        Self {
            records,
            target,
            registers,
            nodes,
            instructions,
        }
    }

    pub(super) fn all(&self, class: &'r str) -> impl Iterator<Item = Def<'r>> + use<'r> {
        Def::all(self.records, class)
    }

    pub(super) fn def(&self, id: RecordId) -> Def<'r> {
        Def {
            records: self.records,
            id,
        }
    }

    /// The opcode of `instruction`, which `user` refers to.
    pub(super) fn instruction_in(
        &self,
        user: Def<'_>,
        instruction: Def<'_>,
    ) -> Loaded<MachineOpcode> {
        let wrong = || user.error(format!("`{}` is not an instruction", instruction.name()));
        self.instructions.opcode(instruction).ok_or_else(wrong)
    }

    /// An error on the line of the `Target`.
    pub(crate) fn error(&self, message: String) -> Error {
        self.target.error(message)
    }

    fn needed(&self, what: &str, name: &str) -> Error {
        self.error(format!(
            "the hooks that this target borrows need {what} `{name}`"
        ))
    }

    fn named(&self, class: &str, name: &str) -> Loaded<Def<'r>> {
        let def = self
            .records
            .get(name)
            .map(|id| self.def(id))
            .filter(|def| def.is_a(class));
        def.ok_or_else(|| self.needed(&format!("the {class}"), name))
    }

    /// An instruction that hooks make or read, and that must have this many operands for that.
    pub(crate) fn instruction(&self, name: &str, operands: usize) -> Loaded<MachineOpcode> {
        let def = self.named("Instruction", name)?;
        let opcode = self.instruction_in(def, def)?;
        if self.instructions[opcode].operands.len() == operands {
            Ok(opcode)
        } else {
            Err(def.error(format!(
                "the target's hooks need {name} to have {operands} operands"
            )))
        }
    }

    pub(crate) fn node(&self, name: &str) -> Loaded<Opcode> {
        self.nodes.opcode(self.named("SDNode", name)?)
    }

    pub(crate) fn class(&self, name: &str) -> Loaded<ClassId> {
        let class = self.registers.class(self.named("RegisterClass", name)?);
        class.ok_or_else(|| self.needed("the RegisterClass", name))
    }

    pub(crate) fn register(&self, assembly_name: &str) -> Option<PhysReg> {
        self.registers.with_assembly_name(assembly_name)
    }

    /// A register that hooks use without asking the allocator, by its assembly name.
    pub(crate) fn reserved_register(&self, name: &str) -> Loaded<PhysReg> {
        let register = self.registers.with_assembly_name(name);
        let register = register.filter(|register| self.registers.is_reserved(*register));
        register.ok_or_else(|| self.needed("a reserved register that is printed as", name))
    }
}
