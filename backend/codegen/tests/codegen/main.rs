//! The backend through its public interface. Whether its code runs is for `tests/oracle` to say.

mod allocation;
mod demands;
mod descriptions;
mod exceptions;
mod explanations;
mod failures;
mod first_dag;
mod large;
mod linking;
mod lowering;
mod node_kinds;
#[path = "../../../../tests/oracle/random_ir/mod.rs"]
mod random_ir;
mod released;
mod traces;

use std::path::Path;

use dagdbg_codegen::{BuiltinTarget, Compiler, Options, Target};
use dagdbg_ir::Module;
use dagdbg_trace::{FunctionTrace, StageName, State};

fn builtin(name: &str) -> Target {
    BuiltinTarget::named(name).unwrap().load().unwrap()
}

fn example(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn traces_with(target: &Target, options: &Options, ir: &str) -> Vec<FunctionTrace> {
    let module = Module::parse(ir.into()).unwrap();
    let compiler = Compiler::new(&module, target, options);
    let trace = |(id, _)| compiler.explained_trace(id, &module.body(id).unwrap());
    module.definitions().map(trace).collect()
}

/// The trace of the first function.
fn trace(target: &Target, ir: &str) -> FunctionTrace {
    traces_with(target, &Options::default(), ir).remove(0)
}

/// The state after a stage, as text.
fn text(trace: &FunctionTrace, stage: &StageName) -> String {
    let Some(stage) = trace.stage(stage) else {
        panic!("{stage} did not run: {:?}", trace.failure);
    };
    match &stage.state {
        State::Ir(listing) => listing.lines.join("\n"),
        State::Dags(dags) => dags.iter().map(|state| state.graph.to_string()).collect(),
        State::Machine(function) => function.to_string(),
        State::Assembly(lines) => lines.iter().flat_map(|line| [&line.text, "\n"]).collect(),
    }
}

/// The instructions of the assembly, without labels and directives.
fn instructions(trace: &FunctionTrace) -> Vec<String> {
    let assembly = text(trace, &StageName::ASM);
    let indented = assembly.lines().filter_map(|line| line.strip_prefix('\t'));
    indented
        .filter(|line| !line.starts_with('.'))
        .map(|line| line.replace('\t', " "))
        .collect()
}
