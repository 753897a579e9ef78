//! The examples show everything that a DAG can be made of, and every way to legalize a type.

use std::collections::BTreeSet;
use std::path::Path;

use dagdbg_codegen::{BuiltinTarget, Options};
use dagdbg_ir::Module;
use dagdbg_trace::{Change, FunctionTrace};

use crate::traces_with;

/// Each on the target of its triple.
fn example_traces() -> Vec<FunctionTrace> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let traces = |entry: std::io::Result<std::fs::DirEntry>| {
        let ir = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let module = Module::parse(ir.as_str().into()).unwrap();
        let target = BuiltinTarget::for_triple(module.triple().unwrap()).unwrap();
        traces_with(&target.load().unwrap(), &Options::default(), &ir)
    };
    folder.read_dir().unwrap().flat_map(traces).collect()
}

fn assert_has_all(found: &BTreeSet<String>, wanted: impl Iterator<Item = String>) {
    let missing: Vec<_> = wanted.filter(|name| !found.contains(name)).collect();
    assert!(missing.is_empty(), "no example has {missing:?}");
}

#[test]
fn every_kind_of_helper_and_leaf_is_in_some_example() {
    let mut opcodes = BTreeSet::new();
    let traces = example_traces();
    let steps = traces
        .iter()
        .flat_map(|trace| &trace.stages)
        .flat_map(|stage| &stage.steps);
    for change in steps.flat_map(|step| &step.changes) {
        if let Change::Node {
            after: Some(node), ..
        } = change
        {
            opcodes.insert(node.opcode.to_string());
        }
    }
    let plain = "EntryToken TokenFactor merge_values BasicBlock ValueType seteq setolt Register \
                 RegisterMask undef";
    let twinned = "Constant ConstantFP ConstantPool GlobalAddress GlobalTLSAddress FrameIndex \
                   JumpTable ExternalSymbol BlockAddress";
    let twins = twinned
        .split(' ')
        .flat_map(|name| [name.to_owned(), format!("Target{name}")]);
    assert_has_all(&opcodes, plain.split(' ').map(str::to_owned).chain(twins));
}

#[test]
fn every_type_action_is_a_named_step_of_some_example() {
    let traces = example_traces();
    let steps = traces
        .iter()
        .flat_map(|trace| &trace.stages)
        .flat_map(|stage| &stage.steps);
    let rules = steps
        .filter_map(|step| Some(step.rule.as_ref()?.to_string()))
        .collect();
    let wanted = "promote-result expand-result soften-float soften-libcall soften-bits \
                  widen-vector split-vector scalarize-vector bit-loop jump-table";
    assert_has_all(&rules, wanted.split(' ').map(str::to_owned));
}
