//! The flags that later passes rely on. Without one, the code would be wrong with no other sign.

use dagdbg_tablegen::Records;

use super::fields::{Def, Loaded};
use super::instructions::Definition;
use super::{Description, Properties};
use crate::opcode::Opcode;

pub(super) fn check(target: &Description, records: &Records) -> Loaded<()> {
    let require = |definition: &Definition, flag, complaint: &str| match definition.is(flag) {
        true => Ok(()),
        false => {
            let mut defs = Def::all(records, "Instruction");
            let def = defs.find(|def| definition.name == def.name());
            let def = def.expect("only a description's own instructions branch, return or call");
            Err(def.error(format!("{} {complaint}", definition.name)))
        }
    };

    let all = target.instructions.iter().map(|(_, definition)| definition);
    let jumps = [Opcode::Br, Opcode::BrCond, Opcode::BrCC, Opcode::BrInd];
    let selected = jumps.into_iter().flat_map(|it| selected_for(target, it));
    for branch in all.filter(|it| it.is(Properties::BRANCH)).chain(selected) {
        let complaint = "branches but lacks `isTerminator`, so copies may be put after it";
        require(branch, Properties::TERMINATOR, complaint)?;
    }

    let abi = &target.abi;
    let from_interrupt = abi.interrupts.as_ref().map(|it| it.ret);
    let exits = [Some(abi.ret), abi.tail_call, from_interrupt].into_iter();
    for exit in exits.flatten().flat_map(|it| selected_for(target, it)) {
        let complaint = "leaves the function but lacks `isReturn`, so it gets no epilogue";
        require(exit, Properties::RETURN, complaint)?;
    }

    for call in selected_for(target, abi.call) {
        let complaint = "calls but lacks `isCall`, so the callee may overwrite live registers";
        require(call, Properties::CALL, complaint)?;
    }
    Ok(())
}

fn selected_for(target: &Description, node: Opcode) -> impl Iterator<Item = &Definition> {
    let patterns = target.patterns.for_root(node).iter();
    let last = patterns.filter_map(|pattern| pattern.result.instructions().last());
    last.map(|made| &target.instructions[made.opcode])
}
