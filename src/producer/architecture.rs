//! Finds what is true of the machine for a trace that does not say.

use dagdbg_codegen::{BuiltinTarget, architecture_of_namespace, architecture_of_triple};
use dagdbg_trace::{Architecture, FunctionTrace, OpcodeKind, StageName, State};

/// A run of llc names its triple, and a log only shows the namespace of its nodes.
pub(super) fn with_architecture(mut trace: FunctionTrace) -> FunctionTrace {
    if trace.target.architecture.is_none() {
        let found = match trace.target.instructions.is_empty() {
            true => architecture_of_triple(&trace.target.name).or_else(|| by_namespace(&trace)),
            false => of_saved_version_1(&trace),
        };
        trace.target.architecture = found.map(Into::into);
    }
    trace
}

fn by_namespace(trace: &FunctionTrace) -> Option<Architecture> {
    let mut architecture = architecture_of_namespace(namespace(trace)?)?;
    // An unknown triple of a known backend is most likely one for the other byte order.
    architecture
        .byte_order
        .take_if(|_| !trace.target.name.is_empty());
    Some(architecture)
}

fn namespace(trace: &FunctionTrace) -> Option<&str> {
    let State::Dags(dags) = &trace.stage(&StageName::BUILD)?.state else {
        return None;
    };
    let mut nodes = dags.iter().flat_map(|state| state.graph.nodes());
    let node = nodes.find(|node| node.kind == OpcodeKind::Target)?;
    Some(node.opcode.split_once("::")?.0)
}

/// The first format did not keep the architecture of a description. Each one then had the hooks of
/// MSP430, which need an instruction `ADDframe`, or else those of RISC-V.
fn of_saved_version_1(trace: &FunctionTrace) -> Option<Architecture> {
    let is_msp430 = trace
        .target
        .instructions
        .iter()
        .any(|it| it.name == "ADDframe");
    let model = BuiltinTarget::named(if is_msp430 { "msp430" } else { "riscv64" })?;
    let mut architecture = Architecture::clone(model.load().ok()?.architecture());
    let own = namespace(trace);
    for node in &mut architecture.nodes {
        if let (Some((_, name)), Some(own)) = (node.opcode.split_once("::"), own) {
            node.opcode = format!("{own}::{name}").into();
        }
    }
    Some(architecture)
}
