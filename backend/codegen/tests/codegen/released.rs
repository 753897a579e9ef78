//! Descriptions that users made with an earlier release keep working.

use dagdbg_codegen::{Options, SourceFile, Target};
use dagdbg_trace::FailureKind;

use crate::{example, instructions, traces_with};

/// What `target new` wrote, and a description that includes the built-in instruction set.
const DESCRIPTIONS: [&str; 3] = [
    include_str!("../data/release-0.1/toy.td"),
    include_str!("../data/release-0.1/toy16.td"),
    include_str!("../data/release-0.1/includer.td"),
];

fn load(text: &str) -> Target {
    let file = SourceFile {
        name: "old.td".into(),
        text: text.into(),
    };
    Target::load(file, &mut |path, _| Err(format!("no {path}"))).unwrap()
}

#[test]
fn they_compile_what_they_did_and_gain_floats_and_vectors() {
    let names = "chain-and-glue combine expand libcall loop promote return select shift-loop spill \
                 switch soften vector aggregate divide inline-assembly";
    for target in DESCRIPTIONS.map(load) {
        assert_eq!(target.warnings().len(), 0);
        for name in names.split(' ') {
            let ir = example(&format!("{name}.ll"));
            for trace in traces_with(&target, &Options::default(), &ir) {
                assert_eq!(trace.failure, None, "{name} on {}", target.name());
            }
        }
    }
}

#[test]
fn a_copy_gets_no_jump_table_that_it_could_not_select() {
    let traces = traces_with(
        &load(DESCRIPTIONS[0]),
        &Options::default(),
        &example("switch.ll"),
    );
    let mut code = traces.iter().flat_map(instructions);
    assert!(code.all(|instruction| !instruction.starts_with("jr")));
}

#[test]
fn a_copy_is_told_that_it_lacks_thread_local_variables() {
    let traces = traces_with(
        &load(DESCRIPTIONS[0]),
        &Options::default(),
        &example("addresses.ll"),
    );
    let failure = traces[0].failure.as_ref().unwrap();
    assert_eq!(failure.kind, FailureKind::Target);
    assert!(failure.message.contains("GlobalTLSAddress"), "{failure:?}");
}
