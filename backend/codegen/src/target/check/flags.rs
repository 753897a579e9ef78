//! Instructions that lack a flag which a later pass relies on. The code is then wrong, without an error.

use super::TargetWarning;
use crate::dag::Opcode;
use crate::target::instructions::Definition;
use crate::target::{Output, Properties, Target};

pub(super) fn warnings(target: &Target) -> Vec<TargetWarning> {
    let abi = &target.abi;
    let mut warnings = Vec::new();

    let all = target.instructions.iter().map(|(_, definition)| definition);
    for branch in all.filter(|it| it.is(Properties::BRANCH)) {
        let complaint = "has `isBranch` but not `isTerminator`, so copies may be put after it";
        warnings.extend(unless(branch, Properties::TERMINATOR, complaint));
    }

    let from_interrupt = abi.interrupts.as_ref().map(|it| it.ret);
    let exits = [Some(abi.ret), abi.tail_call, from_interrupt];
    for node in exits.into_iter().flatten() {
        for exit in selected_for(target, node) {
            let complaint = "leaves the function but lacks `isReturn`, so it gets no epilogue";
            warnings.extend(unless(exit, Properties::RETURN, complaint));
        }
    }

    for call in selected_for(target, abi.call) {
        let complaint = "calls but lacks `isCall`, so the callee may overwrite live registers";
        warnings.extend(unless(call, Properties::CALL, complaint));
    }
    warnings
}

fn selected_for(target: &Target, node: Opcode) -> impl Iterator<Item = &Definition> {
    let patterns = target.patterns.for_root(node).iter();
    patterns.filter_map(|pattern| match &pattern.result {
        Output::Instruction(output) => Some(&target.instructions[output.opcode]),
        _ => None,
    })
}

fn unless(definition: &Definition, flag: Properties, complaint: &str) -> Option<TargetWarning> {
    (!definition.is(flag)).then(|| TargetWarning {
        location: definition.location.clone(),
        message: format!("{} {complaint}", definition.name),
    })
}
