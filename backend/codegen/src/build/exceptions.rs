//! Landing pads are compiled so that they can be looked at, but no tables are written that would
//! lead an unwinder to them.

use dagdbg_ir::{Operand, Type};

use super::function_info::new_register;
use super::types::member_types;
use super::{Builder, Values};
use crate::calls::result_registers;
use crate::dag::ENTRY;
use crate::fault::{Fault, Result};
use crate::machine::Instruction;
use crate::opcode::Extension;

impl Builder<'_, '_> {
    /// The exception's address and the number of its type arrive as if they had been returned.
    pub(super) fn landing_pad(&mut self, ty: &Type) -> Result<Values> {
        let context = self.dag.context;
        let types: Vec<_> = member_types(context, ty)?.collect();
        if !types.iter().all(|ty| ty.is_scalar_integer()) {
            return Err(Fault::unsupported(format!("a landing pad of type `{ty}`")));
        }
        let word = context.target.pointer_type;
        let registers = result_registers(context.target, word, types.len())?;
        self.function.line = self.dag.line;
        self.function.set_live_ins(self.block, registers.clone());
        let mut values = Values::new();
        for (physical, ty) in registers.into_iter().zip(types) {
            let register = new_register(self.function, word)?;
            self.function
                .append(self.block, Instruction::copy(register, physical));
            let value = self.dag.copy_from_register(ENTRY, register.into(), word);
            values.push(self.dag.resize(Extension::Zero, value, ty));
        }
        Ok(values)
    }

    pub(super) fn resume(&mut self, exception: &Operand) -> Result<()> {
        let mut address = self.values_of(exception)?;
        address.truncate(1);
        self.call_runtime("_Unwind_Resume", &address, None)
            .map(drop)
    }
}
