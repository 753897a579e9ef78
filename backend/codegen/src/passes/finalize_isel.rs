//! Runs the target's custom inserters, which make the control flow that a DAG cannot hold.

use crate::description::Properties;
use crate::fault::{Fault, Result};
use crate::machine::MachineFunction;

pub(crate) fn run(function: &mut MachineFunction<'_>) -> Result<()> {
    let hooks = function.hooks;
    let pseudos = function.find_all(|id| function.is(id, Properties::CUSTOM_INSERTER));
    // An inserter moves the rest of its block. From the end, that is only as far as the next one.
    for pseudo in pseudos.into_iter().rev() {
        function.begin(pseudo);
        let Some(why) = hooks.insert_custom(function, pseudo) else {
            let name = function.opcode_name(pseudo);
            let message =
                format!("{name} uses a custom inserter, but the target's hooks have none for it");
            return Err(Fault::target(message).at_instruction(pseudo));
        };
        function.remove(pseudo);
        function.commit(pseudo, |_| why);
    }
    Ok(())
}
