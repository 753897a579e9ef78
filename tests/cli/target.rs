//! `dagdbg target`.

use crate::Workspace;

#[test]
fn a_copy_of_each_listed_target_checks_and_compiles_alike() {
    let here = Workspace::new();
    let list = here.output("target list");
    let names: Vec<_> = list
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert!(
        ["riscv32", "myriscvx", "msp430"]
            .iter()
            .all(|name| names.contains(name)),
        "{list}"
    );
    for name in names {
        here.output(&format!("target new my_{name} --from {name}"));
        assert!(
            here.output(&format!("target check my_{name}.td"))
                .starts_with(&format!("my_{name}: "))
        );
        let assembly = |target| here.run(&format!("asm several.ll -t {target}")).stdout;
        assert!(assembly(name.to_owned()).contains("times8:"));
        assert_eq!(assembly(format!("my_{name}.td")), assembly(name.to_owned()));
    }
}

#[test]
fn new_never_overwrites() {
    let here = Workspace::new();
    here.write("mine.td", "precious");
    here.refuses("target new mine", &["mine.td already exists"]);
    assert_eq!(here.read("mine.td"), "precious");
}

#[test]
fn new_refuses_a_name_that_tablegen_would() {
    Workspace::new().refuses("target new my-cpu", &["`my-cpu` cannot name a target"]);
}

#[test]
fn new_lists_what_it_can_copy() {
    Workspace::new().refuses("target new mine --from z80", &["no target `z80`", "msp430"]);
}

#[test]
fn a_fault_in_an_included_file_is_quoted_from_that_file() {
    let here = Workspace::new();
    here.write("top.td", "include \"part.td\"\n");
    here.write("part.td", "// A comment.\r\ndef X : Missing;\r\n");
    here.refuses("target check top.td", &["part.td:2:9", "def X : Missing;"]);
}

#[test]
fn a_missing_include_is_located() {
    let here = Workspace::new();
    here.write("top.td", "include \"part.td\"\n");
    here.refuses("target check top.td", &["top.td:1:", "part.td"]);
}

#[test]
fn an_unreadable_include_is_not_replaced_by_the_built_in_one() {
    let here = Workspace::new();
    here.output("target new mine");
    here.write("Target.td", b"def \xff\n");
    here.refuses("target check mine.td", &["not UTF-8", "Target.td:1:5"]);
}
