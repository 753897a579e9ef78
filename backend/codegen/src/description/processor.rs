//! The facts that a simulator needs of a description.

use dagdbg_trace::{Processor, RegisterId, RegisterInfo, Term};

use super::{Description, PhysReg, Properties};
use crate::types::bits_of;

fn id(register: PhysReg) -> RegisterId {
    RegisterId(register.index())
}

impl Description {
    /// `None` if nothing tells where a call leaves the address to return to.
    pub(crate) fn processor(&self) -> Option<Processor> {
        let link_register = match self.hooks.return_address_size() {
            0 => Some(id(self.link_register()?)),
            _ => None,
        };
        let relocations = self.architecture.relocations.iter().filter_map(|it| {
            let operator = self.hooks.relocation(it.target_flags)?;
            Some((operator.trim_start_matches('%').into(), it.part))
        });
        Some(Processor {
            instructions: self.instruction_infos.clone(),
            architecture: self.architecture.clone(),
            registers: self
                .registers
                .all()
                .map(|it| self.register_info(it))
                .collect(),
            widths: self.registers.widths(),
            relocations: relocations.collect(),
            stack_pointer: id(self.abi.stack_pointer),
            stack_align: self.stack_align(),
            link_register,
            flags: self.flags_register().map(id),
            saved_registers: self.abi.callee_saved.iter().copied().map(id).collect(),
            saved_registers_source: self.abi.callee_saved_source.clone(),
            arguments_source: (
                self.abi.arguments.name.clone(),
                self.abi.arguments.location.clone(),
            ),
        })
    }

    fn link_register(&self) -> Option<PhysReg> {
        let calls = self
            .instructions
            .iter()
            .filter(|(_, it)| it.is(Properties::CALL));
        let mut written = calls.flat_map(|(_, call)| call.implicit_defs.iter().copied());
        let stated = || written.find(|it| *it != self.abi.stack_pointer);
        self.hooks.link_register().or_else(stated)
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
