//! What stays the same while one function is compiled.

use dagdbg_ir::Module;
use dagdbg_trace::{Name, ValueType};

use crate::description::variant::Variant;
use crate::description::{Action, Description, Features, PhysReg};
use crate::fault::{Fault, Result};
use crate::opcode::{Extension, Opcode};

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) module: &'a Module,
    pub(crate) target: &'a Description,
    pub(crate) features: Features,
    pub(crate) variant: &'a Variant,
    pub(crate) optimize: bool,
    pub(crate) disabled_rules: &'a [Name],
    pub(crate) recording: bool,
    /// Whether the recording also says why each pattern lost, and which bits are known.
    pub(crate) explains: bool,
    pub(crate) is_cancelled: &'a dyn Fn() -> bool,
}

impl Context<'_> {
    /// Fails once nobody waits for the compile. Each loop that can run for long calls this.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        match (self.is_cancelled)() {
            true => Err(Fault::bug("the compile was cancelled")),
            false => Ok(()),
        }
    }

    /// Whether the target or the program keeps a register from being given out.
    pub(crate) fn is_reserved(&self, register: PhysReg) -> bool {
        let registers = &self.target.registers;
        registers.is_reserved(register)
            || self.variant.reserved.contains(&registers[register].whole)
    }

    pub(crate) fn is_disabled(&self, rule: &str) -> bool {
        self.disabled_rules.iter().any(|name| name == rule)
    }

    pub(crate) fn action(&self, opcode: Opcode, ty: ValueType) -> Action {
        let setting = self.target.actions.operation((opcode, ty), self.features);
        setting.map_or(Action::Legal, |setting| setting.action)
    }

    /// Whether the target has this type, and selects this operation on it as it is.
    pub(crate) fn is_legal(&self, opcode: Opcode, ty: ValueType) -> bool {
        self.target.is_legal(ty) && self.action(opcode, ty) == Action::Legal
    }

    pub(crate) fn has_extending_load(&self, extension: Extension, from: ValueType) -> bool {
        let key = (extension.conversion(), from);
        let setting = self.target.actions.extending_load(key, self.features);
        setting.is_none_or(|setting| setting.action == Action::Legal)
    }
}
