//! `dagdbg man`.

use crate::Workspace;

#[test]
fn each_command_has_a_page() {
    let here = Workspace::new();
    here.output("man man/man1");
    assert!(here.read("man/man1/dagdbg.1").contains(r"\-\-no\-watch"));
    assert!(
        here.read("man/man1/dagdbg-target-new.1")
            .contains(r"\-\-from")
    );
    here.refuses("man add-one.ll", &["cannot write add-one.ll"]);
}
