//! Running the compiler, which may refuse anything but must not blame itself, and then its code.

use std::sync::Arc;

use dagdbg_check::{Checker, Judgement, Miscompile, Reference, Simulator};
use dagdbg_codegen::{Compiler, Options, Target};
use dagdbg_ir::Module;
use dagdbg_trace::{DagId, FailureKind};

/// Compiles all that can be read of a module. Returns the first code that differs from its IR.
pub fn compile(module: &Arc<Module>, target: &Target, options: &Options) -> Option<Miscompile> {
    let compiler = Compiler::new(module, target, options);
    let _ = compiler.data();
    let reference = Reference::new(module.clone(), target.layout().clone(), None).ok();

    module.definitions().find_map(|(id, _)| {
        let trace = compiler.explained_trace(id, &module.body(id).ok()?);
        if let Some(failure) = &trace.failure {
            assert_ne!(failure.kind, FailureKind::Bug, "{}", failure.message);
            return None;
        }
        let checker = Checker::new(&trace);
        for dag in 0..trace.dags.len() as u32 {
            checker.block(DagId(dag));
        }
        let machine = compiler.machine(id);
        match Simulator::new(reference.as_ref()?, &machine.processor().ok()?, &machine).judge(
            id,
            &trace,
            &|| false,
        ) {
            Judgement::Wrong(miscompile) => Some(*miscompile),
            _ => None,
        }
    })
}
