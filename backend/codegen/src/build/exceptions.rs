//! `invoke`, `landingpad` and `resume`.

use dagdbg_ir::{BlockId, Call, Callee, Constant, ConstantKind, Operand, Type};

use super::call::intrinsic_name;
use super::function_info::new_register;
use super::types::member_types;
use super::{Builder, Values};
use crate::calls::result_registers;
use crate::dag::ENTRY;
use crate::fault::{Fault, Result};
use crate::machine::{CLEANUP, Instruction};
use crate::opcode::Extension;

impl Builder<'_, '_> {
    /// If the call throws, nothing after it runs. So the values that other blocks need are copied
    /// out before it.
    pub(super) fn prepare_invoke(&mut self, call: &Call, pad: BlockId) -> Result<()> {
        if matches!(call.callee, Callee::InlineAsm(_)) {
            return Err(Fault::unsupported("an `invoke` of inline assembly"));
        }
        self.export_phi_inputs()?;
        self.control_root();
        if intrinsic_name(self.dag.context, call).is_none() {
            self.function
                .set_landing_pad(self.block, self.info.block(pad));
        }
        Ok(())
    }

    /// Returns the exception's address and its selector, which the unwinder leaves in registers.
    pub(super) fn landing_pad(
        &mut self,
        ty: &Type,
        clauses: &[Constant],
        cleans_up: bool,
    ) -> Result<Values> {
        let context = self.dag.context;
        let types: Vec<_> = member_types(context, ty)?.collect();
        let word = context.target.pointer_type;
        let registers = match &context.target.options.exception_registers[..] {
            [] => result_registers(context.target, word, types.len())?,
            stated => stated.iter().copied().take(types.len()).collect(),
        };
        if registers.len() < types.len() || !types.iter().all(|ty| ty.is_scalar_integer()) {
            return Err(Fault::unsupported(format!("a landing pad of type `{ty}`")));
        }
        self.note_clauses(clauses, cleans_up)?;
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

    fn note_clauses(&mut self, clauses: &[Constant], cleans_up: bool) -> Result<()> {
        let handlers = &mut self.function.handlers;
        let mut selectors = Vec::new();
        for clause in clauses {
            selectors.push(match (&clause.kind, &clause.ty) {
                (ConstantKind::Aggregate(allowed), _) => handlers.filter_selector(allowed),
                (_, Type::Array { length: 0, .. }) => handlers.filter_selector(&[]),
                (_, Type::Array { .. }) => {
                    return Err(Fault::unsupported("a filter that lists no types"));
                }
                _ => handlers.type_selector(clause),
            });
        }
        selectors.extend(cleans_up.then_some(CLEANUP));
        handlers.pads.insert(self.block, selectors);
        Ok(())
    }

    pub(super) fn resume(&mut self, exception: &Operand) -> Result<()> {
        let mut address = self.values_of(exception)?;
        address.truncate(1);
        self.call_runtime("_Unwind_Resume", &address, None)
            .map(drop)
    }
}
