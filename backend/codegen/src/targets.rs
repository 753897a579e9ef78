//! The hooks of the built-in targets, which any description can borrow.

mod msp430;
mod riscv;
mod select;

use std::sync::Arc;

use dagdbg_tablegen::Error;

use crate::dag::DagHooks;
use crate::description::{Hooks, Lookup};
use crate::machine::MachineHooks;

pub(crate) trait AllHooks: Hooks + DagHooks + MachineHooks {}

impl<T: Hooks + DagHooks + MachineHooks> AllHooks for T {}

/// The hooks of the built-in target `name`, bound to the description that borrows them.
pub(crate) fn hooks(name: &str, lookup: &Lookup<'_>) -> Result<Arc<dyn AllHooks>, Error> {
    match name {
        "riscv32" | "myriscvx" => Ok(Arc::new(riscv::RiscV::new(lookup, 32)?)),
        "riscv64" => Ok(Arc::new(riscv::RiscV::new(lookup, 64)?)),
        "msp430" => Ok(Arc::new(msp430::Msp430::new(lookup)?)),
        _ => Err(lookup.error(format!(
            "`Hooks` is {name:?}, but must be one of riscv32, riscv64, myriscvx, msp430"
        ))),
    }
}
