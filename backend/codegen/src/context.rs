//! What stays the same while one function is compiled.

use dagdbg_ir::{GlobalKind, Module};
use dagdbg_trace::{Name, ValueType};

use crate::description::{Action, Fact, PhysReg, Requirement, Subtarget};
use crate::fault::{Fault, Result};
use crate::opcode::{Extension, Opcode};
use crate::symbol::{Symbol, SymbolName};

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) module: &'a Module,
    pub(crate) target: &'a Subtarget<'a>,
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
        registers.is_reserved(register) || self.target.reserved.contains(&registers[register].whole)
    }

    pub(crate) fn is_disabled(&self, rule: &str) -> bool {
        self.disabled_rules.iter().any(|name| name == rule)
    }

    pub(crate) fn action(&self, opcode: Opcode, ty: ValueType) -> Action {
        let setting = self
            .target
            .actions
            .operation((opcode, ty), self.target.features);
        match setting {
            Some(setting) => setting.action,
            None if opcode.is_rare_on_floats() => Action::Expand,
            None => Action::Legal,
        }
    }

    pub(crate) fn meets(&self, requirement: Requirement) -> bool {
        requirement.holds(self.target.features)
    }

    /// Whether one instruction does this operation, alone or beside another.
    pub(crate) fn has_instruction_for(&self, opcode: Opcode, ty: ValueType) -> bool {
        let pair = opcode.with_two_results();
        self.is_legal(opcode, ty) || pair.is_some_and(|(pair, _)| self.is_legal(pair, ty))
    }

    /// Whether the target has this type, and selects this operation on it as it is.
    pub(crate) fn is_legal(&self, opcode: Opcode, ty: ValueType) -> bool {
        self.target.is_legal(ty) && self.action(opcode, ty) == Action::Legal
    }

    /// What is not a variable has the size zero.
    pub(crate) fn fact_of_symbol(&self, fact: Fact, symbol: &Symbol) -> Option<i64> {
        let global = match symbol.name {
            SymbolName::Global(id) => Some(self.module.global(id)),
            _ => None,
        };
        let variable = global.filter(|it| matches!(it.kind, GlobalKind::Variable(_)));
        let size = || {
            variable.map_or(0, |it| {
                self.target.layout.alloc_size(self.module, &it.value_type)
            })
        };
        match fact {
            Fact::Offset => Some(symbol.offset),
            Fact::Size => size().try_into().ok(),
            Fact::IsLocal => Some(symbol.is_local(self.module).into()),
            Fact::IsConstant | Fact::IsFrameIndex => Some(0),
            _ => None,
        }
    }

    pub(crate) fn has_extending_load(&self, extension: Extension, from: ValueType) -> bool {
        let key = (extension.conversion(), from);
        let setting = self
            .target
            .actions
            .extending_load(key, self.target.features);
        setting.is_none_or(|setting| setting.action == Action::Legal)
    }
}
