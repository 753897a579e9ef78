//! Which of LLVM's functions a piece of work is named after.

use cpp_demangle::{DemangleOptions, Symbol};
use dagdbg_trace::{Name, Stack, StackFrame, Step};

pub(crate) const UNNAMED: StackFrame = StackFrame {
    function: None,
    location: None,
};

/// How the functions begin that only do as they are told. They are left off the top of a stack.
const HELPERS: [&str; 30] = [
    "SelectionDAG::",
    "SDNode::",
    "DAGCombiner::CombineTo",
    "DAGCombiner::CommitTargetLoweringOpt",
    "TargetLowering::DAGCombinerInfo::",
    "SelectionDAGLegalize::ReplaceNode",
    "DAGTypeLegalizer::ReplaceValueWith",
    "DAGTypeLegalizer::AnalyzeNew",
    "SelectionDAGISel::Replace",
    "SelectionDAGISel::MorphNode",
    "SelectionDAGISel::UpdateChains",
    "SelectionDAGISel::SelectCodeCommon",
    "BuildMI",
    "MachineFunction::",
    "MachineInstr::",
    "MachineInstrBuilder::",
    "MachineIRBuilder::",
    "CSEMIRBuilder::",
    // These are on the stack of a crash.
    "abort",
    "raise",
    "gsignal",
    "pthread_kill",
    "__",
    "report_fatal_",
    "reportFatal",
    "llvm_unreachable_internal",
    "sys::",
    "LLVMContext::diagnose",
    "SelectionDAGISel::CannotYetSelect",
    "operator",
];

/// The loops of the stages. They are no helpers, but say no more than the stage's name does.
const DRIVERS: [&str; 6] = [
    "SelectionDAG::Combine",
    "SelectionDAG::Legalize",
    "SelectionDAG::LegalizeTypes",
    "SelectionDAG::LegalizeVectors",
    "SelectionDAG::LegalizeOp",
    "SelectionDAGISel::DoInstructionSelection",
];

/// A stack ends before the first of these.
const MANAGERS: [&str; 6] = [
    "SelectionDAGISel::SelectAllBasicBlocks",
    "SelectionDAGISel::CodeGenAndEmitDAG",
    "SelectionDAGISel::SelectBasicBlock",
    "MachineFunctionPass::runOnFunction",
    "FPPassManager::runOnFunction",
    "main",
];

/// These only carry a call to a lambda.
const WRAPPERS: [&str; 3] = ["std::", "function_ref::", "operator"];

/// A name with fewer letters, such as `Select`, says little without its class.
const SHORT_NAME: usize = 8;

/// A symbol as a person would say it: without `llvm::`, parameters and template arguments. A lambda
/// goes by the function that it is written in.
pub(crate) fn readable(symbol: &str) -> Name {
    // The linker's `--wrap` puts this before a name that is mangled already.
    if let Some(wrapped) = symbol.strip_prefix("__wrap_") {
        return format!("__wrap_{}", readable(wrapped)).into();
    }
    let options = DemangleOptions::new().no_return_type().no_params();
    let parsed = Symbol::new(symbol)
        .ok()
        .filter(|_| symbol.starts_with("_Z"));
    let whole = parsed.and_then(|it| it.demangle_with_options(&options).ok());
    let whole = whole
        .as_deref()
        .unwrap_or(symbol)
        .replace("(anonymous namespace)::", "");
    let mut depth = 0_usize;
    let is_outside = |letter: &char| {
        let before = depth;
        match letter {
            '<' | '(' | '[' => depth += 1,
            '>' | ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        before == 0 && depth == 0
    };
    let bare = String::from_iter(whole.chars().filter(is_outside));
    let parts = bare.split("::").skip_while(|it| *it == "llvm");
    let parts = parts.take_while(|it| !it.starts_with(['$', '{', '\'']));
    let words = parts.filter_map(|it| it.split([' ', '.']).next());
    Vec::from_iter(words).join("::").into()
}

fn is_among(frame: &StackFrame, starts: &[&str]) -> bool {
    let name = frame.function.as_deref().unwrap_or_default();
    starts.iter().any(|start| name.starts_with(start))
}

fn is_driver(frame: &StackFrame) -> bool {
    frame
        .function
        .as_deref()
        .is_some_and(|it| DRIVERS.contains(&it))
}

fn is_helper(frame: &StackFrame) -> bool {
    // With only line tables, a function that was inlined from a header is named without its class.
    let is_bare = frame.function.as_ref().is_some_and(|it| !it.contains("::"));
    let is_in_header = frame
        .location
        .as_ref()
        .is_some_and(|it| it.file.contains("/include/"));
    (is_among(frame, &HELPERS) && !is_driver(frame)) || (is_bare && is_in_header)
}

/// The frames that tell who did the work.
pub(crate) fn trimmed(frames: impl Iterator<Item = StackFrame>) -> Stack {
    let is_manager = |it: &StackFrame| {
        it.function
            .as_deref()
            .is_some_and(|it| MANAGERS.contains(&it))
    };
    let mut frames = Vec::from_iter(frames.take_while(|it| !is_manager(it)));
    frames.retain(|it| !is_among(it, &WRAPPERS));
    // A frame without a symbol is taken for a helper if a helper called it.
    let top = frames
        .iter()
        .take_while(|it| is_helper(it) || it.function.is_none());
    let helpers = Vec::from_iter(top).into_iter().rposition(is_helper);
    frames.drain(..helpers.map_or(0, |last| last + 1));
    frames.dedup_by(|outer, inner| {
        outer.function == inner.function && (inner.location.is_none() || inner.function.is_none())
    });
    Stack { frames }
}

/// Names a step after the innermost function that was running for all that it made.
pub(crate) fn name_step(step: &mut Step) {
    let Some((first, others)) = step.makers.split_first() else {
        return;
    };
    let named = first.stack.frames.iter().take_while(|it| !is_driver(it));
    let mut named = named.filter_map(|it| Some((it.function.as_ref()?, it)));
    let shared = named
        .clone()
        .find(|(name, _)| others.iter().all(|it| it.stack.has(name)));
    // A whole pass is one step too, whose instructions need have no more in common than the pass.
    let chosen = match step.dag.is_some() || step.subject.is_some() {
        true => shared.or_else(|| named.next()),
        false => shared.filter(|(name, _)| !name.contains("::runOn")),
    };
    if let Some((name, frame)) = chosen {
        step.rule.get_or_insert_with(|| short(name));
        step.location = frame.location.clone();
    }
}

fn short(name: &Name) -> Name {
    match name.rsplit_once("::") {
        Some((_, own)) if own.len() >= SHORT_NAME && !own.starts_with("runOn") => own.into(),
        _ => name.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_reads_as_a_person_would_say_it() {
        for (symbol, name) in [
            (
                "_ZN12_GLOBAL__N_111DAGCombiner8visitADDEPN4llvm6SDNodeE",
                "DAGCombiner::visitADD",
            ),
            (
                "_ZN12_GLOBAL__N_111DAGCombiner8visitADDEPN4llvm6SDNodeE.cold",
                "DAGCombiner::visitADD",
            ),
            ("_ZZN4llvm5Outer3runEiENK3$_0clEv", "Outer::run"),
            ("_ZN4llvm3Box4takeIiEEvT_", "Box::take"),
            ("__wrap__ZN4llvm3Box4openEv", "__wrap_Box::open"),
            ("f", "f"),
        ] {
            assert_eq!(readable(symbol), name);
        }
    }

    #[test]
    fn helpers_and_the_pass_manager_are_trimmed() {
        let frame = |name: &&str| StackFrame {
            function: (!name.is_empty()).then(|| (*name).into()),
            location: None,
        };
        let all = [
            "",
            "SelectionDAG::getNode",
            "TargetLowering::BuildUDIV",
            "",
            "",
            "SelectionDAG::Combine",
            "main",
        ];
        let kept = ["TargetLowering::BuildUDIV", "", "SelectionDAG::Combine"];
        assert_eq!(
            trimmed(all.iter().map(frame)).frames,
            Vec::from_iter(kept.iter().map(frame))
        );
    }
}
