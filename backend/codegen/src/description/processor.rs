//! The facts that a simulator needs of a description.

use dagdbg_trace::{Processor, RegisterId, RegisterInfo, Term};

use super::{PhysReg, Subtarget};
use crate::types::bits_of;

fn id(register: PhysReg) -> RegisterId {
    RegisterId(register.index())
}

impl Subtarget<'_> {
    /// `Err` is what the description lacks for it.
    pub(crate) fn processor(&self) -> Result<Processor, &'static str> {
        let (abi, options) = (&self.abi, &self.options);
        let stack_pointer = abi
            .stack_pointer
            .ok_or("the description has no `StackPointer`")?;
        if options.link_register.is_none() && !options.pushes_return_address {
            return Err("the description has neither `LinkRegister` nor `PushesReturnAddress`");
        }
        let relocations = self
            .relocations
            .parts()
            .map(|(name, it)| (name.clone(), it.part));

        Ok(Processor {
            instructions: self.instruction_infos.clone(),
            architecture: self.architecture.clone(),
            registers: self
                .registers
                .all()
                .map(|it| self.register_info(it))
                .collect(),
            widths: self.registers.widths(),
            relocations: relocations.collect(),
            stack_pointer: id(stack_pointer),
            stack_align: self.stack_align(),
            link_register: options.link_register.map(id),
            flags: self.flags_register().map(id),
            saved_registers: self.callee_saved.iter().copied().map(id).collect(),
            saved_registers_source: self.abi.callee_saved_source.clone(),
            arguments_source: (
                self.abi.arguments.name.clone(),
                self.abi.arguments.location.clone(),
            ),
        })
    }

    /// A register that is in no class is taken to be as wide as an address.
    fn register_info(&self, register: PhysReg) -> RegisterInfo {
        let mut classes = self.registers.classes();
        let class = classes.find(|class| class.members.contains(&register));
        let described = &self.registers[register];
        RegisterInfo {
            name: described.name.clone(),
            assembly_name: described.assembly_name.clone(),
            width: bits_of(class.map_or(self.pointer_type, |class| class.ty())),
            whole: id(described.whole),
            is_constant: described.is_constant,
            is_reserved: self.registers.is_reserved(register),
        }
    }

    /// What the instructions that compare say that they write.
    fn flags_register(&self) -> Option<PhysReg> {
        let is_named =
            |term: &Term, name: &str| matches!(term, Term::Node { opcode, .. } if opcode == name);
        let compares = |term: &Term| {
            let mut nodes = self.architecture.nodes.iter();
            let node = nodes.find(|it| is_named(term, &it.opcode));
            is_named(node.map_or(term, |it| &it.meaning), "set_flags")
        };
        let mut instructions = self.instructions.iter().zip(&*self.instruction_infos);
        instructions.find_map(|((_, definition), info)| {
            info.semantics
                .as_ref()?
                .effects
                .iter()
                .find(|it| compares(it))?;
            definition.implicit_defs.first().copied()
        })
    }
}
