//! Running the compiler, which may refuse anything but must not blame itself.

use dagdbg_codegen::{Compiler, Options, Target};
use dagdbg_ir::Module;
use dagdbg_trace::FailureKind;

/// Compiles all that can be read of a module.
pub fn compile(module: &Module, target: &Target, options: &Options) {
    let compiler = Compiler::new(module, target, options);
    for (id, _) in module.definitions() {
        let Ok(body) = module.body(id) else {
            continue;
        };
        if let Some(failure) = compiler.explained_trace(id, &body).failure {
            assert_ne!(failure.kind, FailureKind::Bug, "{}", failure.message);
        }
    }
    let _ = compiler.data();
}
