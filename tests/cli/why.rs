//! `dagdbg explain` and `--disable-rule`.

use crate::Workspace;
use crate::lines::assert_has_lines;

#[test]
fn a_node_is_explained_both_ways_by_any_of_its_ids() {
    let here = Workspace::new();
    let explanation = here.output("explain scale.ll t11");
    let wanted = [
        "✓ SLLI (shl GPR:$rs1, uimm5:$imm) complexity 7 RVIM.td:…",
        "ir › %times = mul i32 %n, 8",
        "build › t4 mul",
        "combine1 › t11 shl",
        "mul-pow2: …",
        "isel › t11 SLLI",
        "asm › slli a0, a0, 3",
    ];
    assert_has_lines(&explanation, &wanted);
    assert_has_lines(
        &here.output("explain scale.ll t4 -f scale -b entry"),
        &wanted,
    );
}

#[test]
fn an_example_takes_the_place_of_the_file() {
    let here = Workspace::new();
    assert!(
        here.output("explain --example libcall t0")
            .contains("t0 EntryToken")
    );
    here.refuses(
        "explain --example libcall scale.ll t0",
        &["FILE or an --example"],
    );
}

#[test]
fn a_node_that_is_not_there_is_refused() {
    let here = Workspace::new();
    here.refuses("explain scale.ll t999", &["there is no node t999"]);
    here.refuses("explain scale.ll mul", &["`mul` is not a node", "t14"]);
    here.refuses("explain scale.ll", &["name a NODE"]);
    here.refuses("explain scale.ll t4 -b exit", &["no block `exit`"]);
}

#[test]
fn rules_can_be_disabled_together() {
    let here = Workspace::new();
    assert_has_lines(
        &here.output("asm scale.ll --disable-rule mul-pow2"),
        &["mul …"],
    );
    let both = here.run("dump scale.ll -s asm --disable-rule mul-pow2 --disable-rule MUL");
    assert_eq!(both.status, Some(3));
    assert_has_lines(
        &both.stderr,
        &[
            "…Cannot select: t4: i32 = mul …",
            "…t4 was made in build by build-mul: …",
            "MUL (mul GPR:$rs1, GPR:$rs2) at RVIM.td:…",
            "it matches, but is switched off",
            "The usual fixes:",
        ],
    );
}

#[test]
fn a_rule_that_cannot_be_disabled_is_refused() {
    let here = Workspace::new();
    here.refuses(
        "asm scale.ll --disable-rule mulpow2",
        &["`mulpow2`", "names are mul-pow2,"],
    );
    here.write(
        "llc.log",
        include_str!("../../backend/llc/tests/logs/scale.log"),
    );
    here.refuses(
        "dump llc.log --disable-rule ADDI",
        &["cannot be run again without a rule"],
    );
}

#[test]
fn a_value_of_the_ir_is_explained_by_its_name() {
    let here = Workspace::new();
    here.write(
        "f.ll",
        "define i32 @f(i32 %x) {\nfirst:\n  %sum2 = xor i32 %x, 3\n  br label %next\n\
         next:\n  %sum = add i32 %sum2, 5\n  ret i32 %sum\n}\n",
    );
    let wanted = [
        "=== %sum in f, bb.1 next",
        "✓ ADDI …",
        "ir › %sum = add i32 %sum2, 5",
    ];
    assert_has_lines(&here.output("explain f.ll %sum"), &wanted);
    here.refuses("explain f.ll %sum -b first", &["%sum"]);
    here.refuses("explain f.ll %nope", &["no instruction defines %nope"]);
}
